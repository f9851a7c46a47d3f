package io.nodekeel.kubernetes.internal.facts;

import static com.google.common.base.Strings.emptyToNull;
import static com.google.common.base.Strings.nullToEmpty;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.api.model.ObjectReferenceBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.api.model.scheduling.v1.PriorityClass;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import io.nodekeel.scheduling.client.DraVersion;
import io.nodekeel.scheduling.model.binding.BindRequest;
import io.nodekeel.scheduling.model.podgroup.PodGroup;
import io.nodekeel.scheduling.model.topology.Topology;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A kind of object that is watched, and how its facts are read. */
public final class Kind<F extends Facts> {
  public static final Kind<NodeFacts> NODE =
      of(io.fabric8.kubernetes.api.model.Node.class, NodeFacts::read, NodeFacts::unreadable);
  public static final Kind<PodFacts> POD =
      of(io.fabric8.kubernetes.api.model.Pod.class, PodFacts::read, PodFacts::unreadable);
  public static final Kind<DaemonFacts> DAEMON_SET = of(DaemonSet.class, DaemonFacts::read);
  public static final Kind<BudgetFacts> BUDGET =
      of(PodDisruptionBudget.class, BudgetFacts::read, BudgetFacts::unreadable);
  public static final Kind<NamespaceFacts> NAMESPACE = of(Namespace.class, NamespaceFacts::read);
  public static final Kind<Storage.Claim> VOLUME_CLAIM =
      of(PersistentVolumeClaim.class, Storage.Claim::read);
  public static final Kind<Storage.Volume> VOLUME =
      of(PersistentVolume.class, Storage.Volume::read);
  public static final Kind<Storage.Provisioning> STORAGE_CLASS =
      of(StorageClass.class, Storage.Provisioning::read);
  public static final Kind<Dra.Claim> RESOURCE_CLAIM =
      of(ResourceClaim.class, Dra.Claim::read)
          .ifUnreadable("pods with a ResourceClaim are neither bought for nor moved");
  public static final Kind<Dra.Slice> RESOURCE_SLICE =
      of(ResourceSlice.class, Dra.Slice::read)
          .ifUnreadable(
              "pods that claim GPUs are neither bought for nor moved, and nodes that may offer them stay");
  public static final Kind<Kai.Priority> PRIORITY_CLASS =
      of(PriorityClass.class, Kai.Priority::read);
  public static final Kind<Kai.Group> POD_GROUP =
      of(PodGroup.class, Kai.Group::read, Kai.Group::unreadable)
          .ifUnreadable("the pods of PodGroups are neither bought for nor moved");
  public static final Kind<Kai.Limits> QUEUE =
      of(io.nodekeel.scheduling.model.queue.Queue.class, Kai.Limits::read)
          .ifUnreadable("the pods in KAI's queues are neither bought for nor moved");
  public static final Kind<Kai.Levels> TOPOLOGY =
      of(Topology.class, Kai.Levels::read)
          .ifUnreadable(
              "the pods of PodGroups that name a Topology are neither bought for nor moved");
  public static final Kind<Kai.Binding> BIND_REQUEST =
      of(BindRequest.class, Kai.Binding::read)
          .ifUnreadable(
              "nothing is bought for KAI's pending pods, and the nodes that could take one stay");

  /** The kinds that every cluster serves. */
  public static final ImmutableList<Kind<?>> BUILT_IN =
      ImmutableList.of(
          NODE,
          POD,
          DAEMON_SET,
          BUDGET,
          NAMESPACE,
          VOLUME_CLAIM,
          VOLUME,
          STORAGE_CLASS,
          PRIORITY_CLASS);

  /** The kinds that a cluster may lack, gain or lose. */
  public static final ImmutableList<Kind<?>> OPTIONAL =
      ImmutableList.of(RESOURCE_CLAIM, RESOURCE_SLICE, POD_GROUP, QUEUE, TOPOLOGY, BIND_REQUEST);

  public static final ImmutableList<Kind<?>> ALL =
      ImmutableList.copyOf(Iterables.concat(BUILT_IN, OPTIONAL));

  /** Gives null for an object that plays no part. */
  interface Reader<T, F> {
    @Nullable F read(T object, Reading reading);
  }

  /** Gives the facts that err on the safe side; null if the object's absence does that. */
  interface Fallback<F> {
    @Nullable F read(GenericKubernetesResource object, String flaw, Reading reading);
  }

  private final Class<? extends HasMetadata> type;
  private final String name;
  private final String group;
  private final @Nullable String whileUnreadable;
  final Reader<HasMetadata, F> reader;
  final Fallback<F> fallback;

  private Kind(
      Class<? extends HasMetadata> type,
      Reader<HasMetadata, F> reader,
      Fallback<F> fallback,
      @Nullable String whileUnreadable) {
    this.type = type;
    this.whileUnreadable = whileUnreadable;
    name = HasMetadata.getKind(type);
    group = nullToEmpty(HasMetadata.getGroup(type));
    this.reader = reader;
    this.fallback = fallback;
  }

  private static <T extends HasMetadata, F extends Facts> Kind<F> of(
      Class<T> type, Reader<T, F> reader) {
    return of(type, reader, (object, flaw, reading) -> null);
  }

  private static <T extends HasMetadata, F extends Facts> Kind<F> of(
      Class<T> type, Reader<T, F> reader, Fallback<F> fallback) {
    return new Kind<>(
        type, (object, reading) -> reader.read(reading.as(type, object), reading), fallback, null);
  }

  /**
   * Lets the cluster be scaled while this kind cannot be read. Every pod or PodGroup whose
   * translation looks the kind up is then held, and no other.
   *
   * @param consequence tells the user which those are
   */
  private Kind<F> ifUnreadable(String consequence) {
    return new Kind<>(type, reader, fallback, consequence);
  }

  /** What follows while it cannot be read; empty if nothing can be scaled without it. */
  public Optional<String> whileUnreadable() {
    return Optional.ofNullable(whileUnreadable);
  }

  /** The kind of an object, whatever its version; empty for the kinds that play no part. */
  public static Optional<Kind<?>> named(String apiVersion, String name) {
    String group = apiVersion.substring(0, Math.max(0, apiVersion.indexOf('/')));
    return ALL.stream()
        .filter(kind -> kind.name().equals(name) && kind.group().equals(group))
        .findFirst();
  }

  public Class<? extends HasMetadata> type() {
    return type;
  }

  public String name() {
    return name;
  }

  public String group() {
    return group;
  }

  public String plural() {
    return HasMetadata.getPlural(type);
  }

  /** The versions that can be read, the best first. */
  public List<String> versions() {
    return this == RESOURCE_CLAIM || this == RESOURCE_SLICE
        ? Stream.of(DraVersion.values()).map(version -> Ascii.toLowerCase(version.name())).toList()
        : List.of(HasMetadata.getVersion(type));
  }

  public boolean isNamespaced() {
    return Namespaced.class.isAssignableFrom(type);
  }

  /** Names an object of this kind, for an event. */
  public ObjectReference reference(String key, String uid) {
    int slash = key.indexOf('/');
    return new ObjectReferenceBuilder()
        .withApiVersion(HasMetadata.getApiVersion(type))
        .withKind(name())
        .withNamespace(slash < 0 ? null : key.substring(0, slash))
        .withName(key.substring(slash + 1))
        .withUid(emptyToNull(uid))
        .build();
  }

  /** As RBAC and kubectl name it. */
  @Override
  public String toString() {
    return group().isEmpty() ? plural() : plural() + "." + group();
  }
}
