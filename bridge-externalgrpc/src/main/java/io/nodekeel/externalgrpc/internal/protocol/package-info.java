/** Cluster Autoscaler's gRPC methods and messages. */
@NullMarked
package io.nodekeel.externalgrpc.internal.protocol;

import org.jspecify.annotations.NullMarked;
