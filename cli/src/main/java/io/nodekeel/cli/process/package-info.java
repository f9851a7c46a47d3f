/** The life of a command that runs until it is told to stop. */
@NullMarked
package io.nodekeel.cli.process;

import org.jspecify.annotations.NullMarked;
