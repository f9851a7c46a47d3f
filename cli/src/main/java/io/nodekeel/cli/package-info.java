/** The {@code nodekeel} command. */
@NullMarked
package io.nodekeel.cli;

import org.jspecify.annotations.NullMarked;
