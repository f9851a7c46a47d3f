/** The engine's logger, and making other people's text safe for it. */
@NullMarked
package io.nodekeel.engine.internal.log;

import org.jspecify.annotations.NullMarked;
