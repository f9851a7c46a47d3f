/** {@code nodekeel serve-externalgrpc}: a provider for a stock Cluster Autoscaler. */
@NullMarked
package io.nodekeel.cli.serve;

import org.jspecify.annotations.NullMarked;
