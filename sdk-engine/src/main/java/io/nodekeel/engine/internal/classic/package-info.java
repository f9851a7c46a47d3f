/** The {@code classic} and {@code classic-price} policies: Cluster Autoscaler, as baselines. */
@NullMarked
package io.nodekeel.engine.internal.classic;

import org.jspecify.annotations.NullMarked;
