/** {@code nodekeel record}: a live cluster's pods as a workload. */
@NullMarked
package io.nodekeel.cli.record;

import org.jspecify.annotations.NullMarked;
