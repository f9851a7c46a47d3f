/** The options that several commands share. */
@NullMarked
package io.nodekeel.cli.options;

import org.jspecify.annotations.NullMarked;
