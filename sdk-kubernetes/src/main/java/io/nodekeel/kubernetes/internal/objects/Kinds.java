package io.nodekeel.kubernetes.internal.objects;

import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimTemplate;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.api.model.scheduling.v1.PriorityClass;
import io.fabric8.kubernetes.api.model.storage.CSINode;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import io.fabric8.kubernetes.api.model.storage.VolumeAttachment;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import io.nodekeel.kubernetes.internal.dra.ClaimInfo;
import io.nodekeel.kubernetes.internal.dra.ClaimSpec;
import io.nodekeel.kubernetes.internal.dra.DeviceClassInfo;
import io.nodekeel.kubernetes.internal.dra.SliceInfo;
import io.nodekeel.kubernetes.internal.dra.TaintRuleInfo;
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
  public static final Kind<Storage.Limits> CSI_NODE =
      Kind.optional(CSINode.class, "nodes are taken to attach any number of volumes");
  public static final Kind<Storage.Attachment> VOLUME_ATTACHMENT =
      Kind.optional(
          VolumeAttachment.class, "only the volumes of a node's pods count toward its limits");
  public static final Kind<DeviceClassInfo> DEVICE_CLASS =
      Kind.optional(
          DeviceClass.class,
          DRA_VERSIONS,
          "pods that claim more than a number of GPUs are neither bought for nor moved");
  public static final Kind<ClaimSpec> CLAIM_TEMPLATE =
      Kind.optional(
          ResourceClaimTemplate.class,
          DRA_VERSIONS,
          "the claims of DaemonSets and of pods that do not exist yet are not known");
  public static final Kind<TaintRuleInfo> DEVICE_TAINT_RULE =
      Kind.optional(
          DeviceTaintRule.class,
          List.of("v1", "v1beta2", "v1alpha3"),
          "devices have only the taints that their drivers give them");
  public static final Kind<ClaimInfo> RESOURCE_CLAIM =
      Kind.optional(
          ResourceClaim.class,
          DRA_VERSIONS,
          "pods with a ResourceClaim are neither bought for nor moved");
  public static final Kind<SliceInfo> RESOURCE_SLICE =
      Kind.optional(
          ResourceSlice.class,
          DRA_VERSIONS,
          "pods that claim devices are neither bought for nor moved, and nodes that may offer GPUs that way stay");

  @SuppressWarnings("serial") // It only names the kind.
  @Group("resource.k8s.io")
  @Version("v1")
  private static final class DeviceTaintRule extends CustomResource<Void, Void> {}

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
        KindParser.ofFields(CSI_NODE, Storage.Limits::read),
        KindParser.ofFields(VOLUME_ATTACHMENT, Storage.Attachment::read),
        KindParser.ofFields(DEVICE_CLASS, DeviceClassInfo::read),
        KindParser.ofFields(CLAIM_TEMPLATE, ClaimSpec::readTemplate),
        KindParser.ofFields(DEVICE_TAINT_RULE, TaintRuleInfo::read),
        KindParser.ofFields(RESOURCE_CLAIM, ClaimInfo::read),
        KindParser.ofFields(RESOURCE_SLICE, SliceInfo::read));
  }
}
