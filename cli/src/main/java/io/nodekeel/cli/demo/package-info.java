/** {@code nodekeel demo}: a made-up day under each policy. */
@NullMarked
package io.nodekeel.cli.demo;

import org.jspecify.annotations.NullMarked;
