/** Serves a provider to a stock Cluster Autoscaler. */
@NullMarked
package io.nodekeel.externalgrpc;

import org.jspecify.annotations.NullMarked;
