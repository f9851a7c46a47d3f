/** {@code nodekeel demo}: a made-up day under both policies. */
@NullMarked
package io.nodekeel.cli.demo;

import org.jspecify.annotations.NullMarked;
