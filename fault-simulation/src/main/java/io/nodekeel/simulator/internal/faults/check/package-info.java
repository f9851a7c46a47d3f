/**
 * Checks the safety promises against the simulated world and the autoscaler's calls to it. Nothing
 * here reads the engine's state.
 */
@NullMarked
package io.nodekeel.simulator.internal.faults.check;

import org.jspecify.annotations.NullMarked;
