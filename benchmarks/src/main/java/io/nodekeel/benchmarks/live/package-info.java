/** Whole autoscalers, each in a process of its own, against a real control plane. */
@NullMarked
package io.nodekeel.benchmarks.live;

import org.jspecify.annotations.NullMarked;
