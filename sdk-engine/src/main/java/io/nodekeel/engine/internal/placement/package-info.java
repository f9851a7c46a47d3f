/** The one routine that fits pods onto nodes, for scale-up and scale-down alike. */
@NullMarked
package io.nodekeel.engine.internal.placement;

import org.jspecify.annotations.NullMarked;
