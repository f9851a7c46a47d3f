package io.nodekeel.scheduling.client;

import static com.google.common.base.Strings.nullToEmpty;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.nodekeel.scheduling.constants.KaiLabels;
import io.nodekeel.scheduling.internal.Fields;
import io.nodekeel.scheduling.model.binding.BindRequest;
import io.nodekeel.scheduling.model.podgroup.PodGroup;
import io.nodekeel.scheduling.model.queue.Queue;
import io.nodekeel.scheduling.model.shard.SchedulingShard;
import io.nodekeel.scheduling.model.topology.Topology;
import io.nodekeel.scheduling.model.topology.TopologyLevel;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A way to find cached objects by something other than their name; see {@link Lister#byIndex}. Make
 * each index once and keep it in a constant. Immutable.
 *
 * @param <T> the objects that it files
 */
public final class Index<T> {
  /** Any object by its node-pool label; the empty string finds those without one. */
  public static final Index<HasMetadata> BY_NODE_POOL =
      single("node-pool", object -> Fields.labels(object).get(KaiLabels.NODE_POOL));

  /** Queues by the name of their parent; the empty string finds the roots. */
  public static final Index<Queue> QUEUES_BY_PARENT =
      single("parent", queue -> queue.specOrEmpty().getParentQueue());

  /** PodGroups by the name of their queue. */
  public static final Index<PodGroup> POD_GROUPS_BY_QUEUE =
      single("queue", group -> group.specOrEmpty().getQueue());

  /** BindRequests by {@code namespace/name} of their pod. */
  public static final Index<BindRequest> BIND_REQUESTS_BY_POD =
      single(
          "pod",
          request ->
              Fields.namespace(request) + "/" + nullToEmpty(request.specOrEmpty().getPodName()));

  /** BindRequests by the name of their node. */
  public static final Index<BindRequest> BIND_REQUESTS_BY_NODE =
      single("node", request -> request.specOrEmpty().getSelectedNode());

  /** Topologies by each of their node labels. */
  public static final Index<Topology> TOPOLOGIES_BY_NODE_LABEL =
      of(
          "node-label",
          topology ->
              Lists.transform(topology.specOrEmpty().getLevels(), TopologyLevel::getNodeLabel));

  /**
   * SchedulingShards by the node pool that they serve; the empty string finds the default shard.
   */
  public static final Index<SchedulingShard> SHARDS_BY_PARTITION =
      single("partition", shard -> shard.specOrEmpty().getPartitionLabelValue());

  private final String name;
  private final Function<? super T, ? extends Collection<String>> keys;

  private Index(String name, Function<? super T, ? extends Collection<String>> keys) {
    this.name = name;
    this.keys = keys;
  }

  /**
   * An index of one's own.
   *
   * @param keys gives the keys of an object. It must be quick and depend on the object alone. If it
   *     throws, that object is left out of the index.
   */
  public static <T> Index<T> of(
      String name, Function<? super T, ? extends Collection<String>> keys) {
    return new Index<>(requireNonNull(name), requireNonNull(keys));
  }

  /** The name, which is unique among the indexes of a lister. */
  public String name() {
    return name;
  }

  List<String> keysOf(T object) {
    return List.copyOf(keys.apply(object));
  }

  private static <T> Index<T> single(String name, Function<T, @Nullable String> key) {
    return of(name, object -> List.of(nullToEmpty(key.apply(object))));
  }
}
