/** The world of a fault simulation as it really is: a cloud, a cluster and their work. */
@NullMarked
package io.nodekeel.simulator.internal.faults.world;

import org.jspecify.annotations.NullMarked;
