/** Typed settings, read from layers of text values and checked before any I/O. */
@NullMarked
package io.nodekeel.api.config;

import org.jspecify.annotations.NullMarked;
