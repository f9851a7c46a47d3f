/** The engine's settings, declared once. */
@NullMarked
package io.nodekeel.engine.internal.config;

import org.jspecify.annotations.NullMarked;
