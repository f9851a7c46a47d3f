/** Jobs, groups and queues, and the files that describe them. */
@NullMarked
package io.nodekeel.simulator.internal.workload;

import org.jspecify.annotations.NullMarked;
