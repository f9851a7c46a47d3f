/** The command {@code nodekeel validate}, and the reading of manifest files. */
@NullMarked
package io.nodekeel.cli.validate;

import org.jspecify.annotations.NullMarked;
