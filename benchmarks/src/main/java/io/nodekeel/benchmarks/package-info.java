/** The command that runs the benchmarks. */
@NullMarked
package io.nodekeel.benchmarks;

import org.jspecify.annotations.NullMarked;
