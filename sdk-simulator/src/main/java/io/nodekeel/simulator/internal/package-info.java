/** The parts of the simulator. Nothing here or below is API; it may change in any release. */
@NullMarked
package io.nodekeel.simulator.internal;

import org.jspecify.annotations.NullMarked;
