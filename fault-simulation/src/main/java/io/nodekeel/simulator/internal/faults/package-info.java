/** Runs the real autoscaler in a simulated world, under faults drawn from a seed. */
@NullMarked
package io.nodekeel.simulator.internal.faults;

import org.jspecify.annotations.NullMarked;
