/** Text, tables and JSON, as the commands print them. */
@NullMarked
package io.nodekeel.cli.output;

import org.jspecify.annotations.NullMarked;
