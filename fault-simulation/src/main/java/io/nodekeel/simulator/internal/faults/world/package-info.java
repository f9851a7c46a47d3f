/** The true state of the simulated world: a cloud, a cluster and its workloads. */
@NullMarked
package io.nodekeel.simulator.internal.faults.world;

import org.jspecify.annotations.NullMarked;
