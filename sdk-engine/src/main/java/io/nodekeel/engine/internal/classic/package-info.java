/** The {@code classic} policy: Cluster Autoscaler's documented defaults, as a baseline. */
@NullMarked
package io.nodekeel.engine.internal.classic;

import org.jspecify.annotations.NullMarked;
