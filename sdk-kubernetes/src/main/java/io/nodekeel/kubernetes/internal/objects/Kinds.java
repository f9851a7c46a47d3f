package io.nodekeel.kubernetes.internal.objects;

import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.api.model.scheduling.v1.PriorityClass;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.kind.KindParser;
import io.nodekeel.scheduling.client.DraVersion;
import java.util.List;
import java.util.stream.Stream;

/** Kubernetes' own kinds. Each gang source declares the kinds of its scheduler. */
public final class Kinds {
  private static final ImmutableList<String> DRA_VERSIONS =
      Stream.of(DraVersion.values())
          .map(version -> Ascii.toLowerCase(version.name()))
          .collect(toImmutableList());

  public static final Kind<NodeInfo> NODE = Kind.builtIn(Node.class);
  public static final Kind<PodInfo> POD = Kind.builtIn(Pod.class);
  public static final Kind<DaemonSetInfo> DAEMON_SET = Kind.builtIn(DaemonSet.class);
  public static final Kind<PdbInfo> BUDGET = Kind.builtIn(PodDisruptionBudget.class);
  public static final Kind<NamespaceInfo> NAMESPACE = Kind.builtIn(Namespace.class);
  public static final Kind<Storage.Claim> VOLUME_CLAIM = Kind.builtIn(PersistentVolumeClaim.class);
  public static final Kind<Storage.Volume> VOLUME = Kind.builtIn(PersistentVolume.class);
  public static final Kind<Storage.Provisioning> STORAGE_CLASS = Kind.builtIn(StorageClass.class);
  public static final Kind<PriorityClassInfo> PRIORITY_CLASS = Kind.builtIn(PriorityClass.class);
  public static final Kind<Dra.Claim> RESOURCE_CLAIM =
      Kind.optional(
          ResourceClaim.class,
          DRA_VERSIONS,
          "pods with a ResourceClaim are neither bought for nor moved");
  public static final Kind<Dra.Slice> RESOURCE_SLICE =
      Kind.optional(
          ResourceSlice.class,
          DRA_VERSIONS,
          "pods that claim GPUs are neither bought for nor moved, and nodes that may offer them stay");

  private Kinds() {}

  /** A parser for each kind. That of pods is passed in, because it consults the gang sources. */
  public static List<KindParser<?>> parsers(KindParser<PodInfo> pods) {
    return List.of(
        KindParser.of(NODE, Node.class, NodeInfo::read).withFallback(NodeInfo::unreadable),
        pods,
        KindParser.of(DAEMON_SET, DaemonSet.class, DaemonSetInfo::read),
        KindParser.of(BUDGET, PodDisruptionBudget.class, PdbInfo::read)
            .withFallback(PdbInfo::unreadable),
        KindParser.of(NAMESPACE, Namespace.class, NamespaceInfo::read),
        KindParser.of(VOLUME_CLAIM, PersistentVolumeClaim.class, Storage.Claim::read),
        KindParser.of(VOLUME, PersistentVolume.class, Storage.Volume::read),
        KindParser.of(STORAGE_CLASS, StorageClass.class, Storage.Provisioning::read),
        KindParser.of(PRIORITY_CLASS, PriorityClass.class, PriorityClassInfo::read),
        KindParser.of(RESOURCE_CLAIM, HasMetadata.class, Dra.Claim::read),
        KindParser.of(RESOURCE_SLICE, ResourceSlice.class, Dra.Slice::read));
  }
}
