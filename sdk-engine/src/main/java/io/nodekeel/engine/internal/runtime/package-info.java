/** Time and threads: the loop, and blocking calls that it never waits for. */
@NullMarked
package io.nodekeel.engine.internal.runtime;

import org.jspecify.annotations.NullMarked;
