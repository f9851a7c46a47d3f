package io.nodekeel.kubernetes.internal.kai;

import com.google.common.collect.ImmutableList;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.kind.KindParser;
import io.nodekeel.kubernetes.internal.source.Binding;
import io.nodekeel.scheduling.model.binding.BindRequest;
import io.nodekeel.scheduling.model.podgroup.PodGroup;
import io.nodekeel.scheduling.model.queue.Queue;
import io.nodekeel.scheduling.model.topology.Topology;

/** The kinds of KAI that are watched. */
public final class KaiKinds {
  public static final Kind<KaiObjects.PodGroupInfo> POD_GROUP =
      Kind.optional(PodGroup.class, "the pods of PodGroups are neither bought for nor moved");
  public static final Kind<KaiObjects.KaiQueueInfo> QUEUE =
      Kind.optional(Queue.class, "the pods in KAI's queues are neither bought for nor moved");
  public static final Kind<KaiObjects.TopologyInfo> TOPOLOGY =
      Kind.optional(
          Topology.class,
          "the pods of PodGroups that name a Topology are neither bought for nor moved");
  public static final Kind<Binding> BIND_REQUEST =
      Kind.optional(
          BindRequest.class,
          "nothing is bought for KAI's pending pods, and the nodes that could take one stay");

  static final ImmutableList<KindParser<?>> PARSERS =
      ImmutableList.of(
          KindParser.of(POD_GROUP, PodGroup.class, KaiObjects.PodGroupInfo::read)
              .withFallback(KaiObjects.PodGroupInfo::unreadable),
          KindParser.of(QUEUE, Queue.class, KaiObjects.KaiQueueInfo::read),
          KindParser.of(TOPOLOGY, Topology.class, KaiObjects.TopologyInfo::read),
          KindParser.of(BIND_REQUEST, BindRequest.class, KaiObjects::readBinding));

  private KaiKinds() {}
}
