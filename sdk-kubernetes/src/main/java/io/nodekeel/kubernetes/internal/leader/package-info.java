/** Which replica leads, and the engine that it runs while it does. */
@NullMarked
package io.nodekeel.kubernetes.internal.leader;

import org.jspecify.annotations.NullMarked;
