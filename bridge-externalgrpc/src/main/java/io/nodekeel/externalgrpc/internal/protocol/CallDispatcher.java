package io.nodekeel.externalgrpc.internal.protocol;

import com.google.common.collect.ImmutableSet;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallExecutorSupplier;
import io.nodekeel.externalgrpc.internal.wire.CloudProviderGrpc;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Moves the calls that wait for the cloud off the network's threads. The rest are answered right
 * there, since Cluster Autoscaler makes thousands of them in a loop, one after another.
 */
public record CallDispatcher(Executor workers) implements ServerCallExecutorSupplier {
  private static final ImmutableSet<String> WAITING =
      ImmutableSet.of(
          CloudProviderGrpc.getRefreshMethod().getFullMethodName(),
          CloudProviderGrpc.getNodeGroupIncreaseSizeMethod().getFullMethodName(),
          CloudProviderGrpc.getNodeGroupDecreaseTargetSizeMethod().getFullMethodName(),
          CloudProviderGrpc.getNodeGroupDeleteNodesMethod().getFullMethodName());

  @Override
  public <Q, A> @Nullable Executor getExecutor(ServerCall<Q, A> call, Metadata headers) {
    return WAITING.contains(call.getMethodDescriptor().getFullMethodName()) ? workers : null;
  }
}
