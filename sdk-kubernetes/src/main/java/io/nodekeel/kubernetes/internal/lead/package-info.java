/** Which replica leads, and the engine that it runs while it does. */
@NullMarked
package io.nodekeel.kubernetes.internal.lead;

import org.jspecify.annotations.NullMarked;
