/** {@code nodekeel replay}: a workload in simulated time. */
@NullMarked
package io.nodekeel.cli.replay;

import org.jspecify.annotations.NullMarked;
