/** The log of the commands that run until they are stopped. */
@NullMarked
package io.nodekeel.cli.logging;

import org.jspecify.annotations.NullMarked;
