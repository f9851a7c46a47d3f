/** What the engine keeps across restarts, and its stored form. */
@NullMarked
package io.nodekeel.engine.internal.state;

import org.jspecify.annotations.NullMarked;
