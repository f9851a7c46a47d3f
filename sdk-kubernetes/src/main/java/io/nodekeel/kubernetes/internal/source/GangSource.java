package io.nodekeel.kubernetes.internal.source;

import com.google.common.collect.ImmutableList;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.kubernetes.internal.constraints.PodConstraints;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.kind.KindParser;
import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import io.nodekeel.kubernetes.internal.objects.GangAnnotations;
import io.nodekeel.kubernetes.internal.objects.GroupMembership;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * A scheduler, or a labelling convention, that puts pods into gangs and queues. Implementations are
 * immutable and do no I/O.
 *
 * <p>A source only declares its kinds and interprets objects. Discovery, watching, dumps, caching
 * and invalidation are done for it, and so is holding the affected pods while a kind cannot be
 * read. A source that goes by pod labels alone implements just the abstract methods.
 */
public interface GangSource {
  /** The settings that a source reads, and how to create it from them. */
  record Factory(ImmutableList<Setting<?>> settings, Function<Settings, GangSource> create) {}

  /** What a pod is for. */
  enum PodRole {
    WORKLOAD,
    /**
     * Holds a GPU for the pods that share it. It ends with its node, and its GPU is not counted.
     */
    GPU_RESERVATION,
    /** Exists only to make another autoscaler buy a node, and is ignored. */
    PLACEHOLDER
  }

  /** The objects of a dump. */
  interface DumpContents {
    <F extends ObjectInfo> boolean any(Kind<F> kind, Predicate<F> condition);
  }

  /** Unique among the sources, and shown to users. */
  String name();

  /**
   * Whether the pod belongs to this source. The first source in the list that claims a pod has it.
   */
  boolean claims(PodSpec spec, ParseContext pod);

  /**
   * Reads the group and queue of a claimed pod.
   *
   * @throws IllegalArgumentException if the pod is malformed, which is reported and holds the pod
   */
  GroupMembership membershipOf(Pod pod, GangAnnotations annotations, ParseContext context);

  /**
   * Works out what a group means for its pods. It is called again when a member, the group's own
   * object or any other kind that it looks up changes. If it looks up a kind that cannot be read,
   * the group's pods are held.
   *
   * @param members at least one, including gated and terminating ones
   */
  PodGroupState resolve(String group, List<PodInfo> members, Lister lister);

  /** The {@linkplain Kind#optional optional} kinds to watch, including any that are named below. */
  default List<KindParser<?>> kinds() {
    return List.of();
  }

  /** The kind whose object keys are the keys of the groups, if groups are objects. */
  default Optional<Kind<?>> groupKind() {
    return Optional.empty();
  }

  default Optional<Kind<? extends QueueInfo>> queueKind() {
    return Optional.empty();
  }

  /** Present if the scheduler binds pods through request objects. */
  default Optional<BindingApi> bindingApi() {
    return Optional.empty();
  }

  /** Other kinds that a dump with these contents needs, each with the effect of leaving it out. */
  default Map<Kind<?>, String> kindsNeededBy(DumpContents dump) {
    return Map.of();
  }

  /**
   * Asked of every pod, claimed or not, since a scheduler's helper pods use the default scheduler.
   */
  default PodRole roleOf(ParseContext pod) {
    return PodRole.WORKLOAD;
  }

  /**
   * Whether a pod that no source claims names a group in this source's way. If it also names a
   * custom scheduler, it is reported as part of a gang that cannot be evaluated.
   */
  default boolean namesGroup(ParseContext pod) {
    return false;
  }

  /**
   * Whether a claimed pod that has no node needs room, though it is gated or not marked {@code
   * Unschedulable}.
   */
  default boolean waitsForRoom(PodSpec spec, PodStatus status, ParseContext pod) {
    return false;
  }

  /**
   * Whether its scheduler evicts other pods for those of a group; see {@link
   * io.nodekeel.api.cluster.Pod#mayPreempt}.
   */
  default boolean preempts() {
    return false;
  }

  /**
   * Whether the scheduler knows nothing of the groups, and so treats their pods as it does any
   * other.
   */
  default boolean placesPodByPod() {
    return false;
  }

  /**
   * Whether its scheduler leaves a group's pods unmarked, and nominates no node, while it frees
   * room for them.
   */
  default boolean pipelines() {
    return false;
  }

  default boolean evaluatesTopologySpread() {
    return true;
  }

  /**
   * Adjusts a claimed pod's constraints, where the scheduler has its own way to request resources.
   *
   * @throws IllegalArgumentException if the request is malformed
   */
  default PodConstraints adjust(Pod pod, PodConstraints constraints) {
    return constraints;
  }

  /** The nodes on which the scheduler would give these GPUs to a member of a group. */
  default NodeSelector nodesFor(GpuRequest gpus) {
    return NodeSelector.ANY;
  }

  /** Why the scheduler has not placed a group, for the pods that carry no message of their own. */
  default Optional<String> schedulerMessage(String group, Lister lister) {
    return Optional.empty();
  }
}
