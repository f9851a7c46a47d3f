/** The command that tests the safety promises under simulated faults. */
@NullMarked
package io.nodekeel.cli.simulate;

import org.jspecify.annotations.NullMarked;
