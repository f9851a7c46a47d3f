/**
 * Tests the promises against the simulated world, and against what crossed its edge. Nothing here
 * looks into the engine.
 */
@NullMarked
package io.nodekeel.simulator.internal.faults.check;

import org.jspecify.annotations.NullMarked;
