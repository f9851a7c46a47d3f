/** The parts of the engine. Nothing here or below is API; it may change in any release. */
@NullMarked
package io.nodekeel.engine.internal;

import org.jspecify.annotations.NullMarked;
