/** The planner and the engine's pass, timed in one JVM with no cluster. */
@NullMarked
package io.nodekeel.benchmarks.speed;

import org.jspecify.annotations.NullMarked;
