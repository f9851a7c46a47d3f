/** Following nodes through their life, and closing, draining and deleting them. */
@NullMarked
package io.nodekeel.engine.internal.node;

import org.jspecify.annotations.NullMarked;
