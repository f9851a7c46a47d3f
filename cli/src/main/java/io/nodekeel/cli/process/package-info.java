/** Signal handling for commands that run until they are told to stop. */
@NullMarked
package io.nodekeel.cli.process;

import org.jspecify.annotations.NullMarked;
