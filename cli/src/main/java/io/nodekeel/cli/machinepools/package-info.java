/** The command {@code nodekeel run-machine-pools}. */
@NullMarked
package io.nodekeel.cli.machinepools;

import org.jspecify.annotations.NullMarked;
