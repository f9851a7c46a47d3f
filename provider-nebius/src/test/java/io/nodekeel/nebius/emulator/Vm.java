package io.nodekeel.nebius.emulator;

import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.base.Ascii;
import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import com.google.rpc.Status;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.nebius.internal.wire.common.Operation;
import io.nodekeel.nebius.internal.wire.compute.Instance;
import io.nodekeel.nebius.internal.wire.compute.InstanceSpec;
import io.nodekeel.nebius.internal.wire.compute.InstanceStatus.InstanceState;
import io.nodekeel.nebius.internal.wire.compute.PreemptibleSpec.PreemptionPolicy;
import io.nodekeel.nebius.internal.wire.compute.PresetResources;
import io.nodekeel.nebius.internal.wire.mk8s.NodeTemplate;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** A Compute instance. */
final class Vm {
  static final String SCHEME = "nebius://";

  private static final Duration DELETION_WHEN_STOPPED = Duration.ofSeconds(12);

  final String id;
  final Group group;
  final Instance.Builder message = Instance.newBuilder();
  final Set<String> conditions = new TreeSet<>();
  final String nodeVersion;
  boolean joined;

  private final Cloud cloud;
  private final NodeTemplate template;
  private Operation.Builder deletion;
  private Instant goneAt;

  Vm(Cloud cloud, Group group, NodeTemplate template) {
    this.cloud = cloud;
    this.group = group;
    this.template = template;
    id = cloud.newId("computeinstance");
    nodeVersion = group.nodeVersion();
    message
        .getMetadataBuilder()
        .setId(id)
        .setName(id)
        .setParentId(NebiusEmulator.PROJECT_ID)
        .setCreatedAt(cloud.agenda.timestamp())
        .putAllLabels(
            cloud.has(Quirk.INSTANCES_HAVE_THE_NODE_LABEL)
                ? Map.of("nebius.com/node-group-id", group.id)
                : Map.of(
                    "mk8s-node-group-id", group.id, "mk8s-cluster-id", NebiusEmulator.CLUSTER_ID));
    InstanceSpec.Builder spec =
        message.getSpecBuilder().setUnknownFields(HiddenFields.ofInstance(template));
    spec.getResourcesBuilder()
        .setPlatform(template.getResources().getPlatform())
        .setPreset(template.getResources().getPreset());
    spec.getBootDiskBuilder()
        .getManagedDiskBuilder()
        .getSpecBuilder()
        .setSourceImageId(group.image);
    if (template.hasPreemptible()) {
      spec.getPreemptibleBuilder().setOnPreemption(PreemptionPolicy.STOP);
    }
    set(InstanceState.CREATING);
    cloud.vms.put(id, this);
  }

  boolean is(InstanceState state) {
    return message.getStatus().getState() == state;
  }

  void set(InstanceState state) {
    message.getStatusBuilder().setState(state);
  }

  Optional<Operation.Builder> deletion() {
    return Optional.ofNullable(deletion);
  }

  Operation.Builder delete() {
    if (deletion == null) {
      Duration usual = cloud.lengthOf(Delay.DELETE);
      Duration length =
          is(InstanceState.RUNNING) ? usual : Comparators.min(usual, DELETION_WHEN_STOPPED);
      goneAt = cloud.agenda.now().plus(length);
      set(InstanceState.DELETING);
      deletion = cloud.instanceOperations.start(id);
      cloud.agenda.after(
          length,
          () -> {
            cloud.vms.remove(id);
            cloud.instanceOperations.finish(deletion, Status.getDefaultInstance());
          });
    }
    return deletion;
  }

  /** How long its deletion, which must have begun, will still take. */
  Duration timeLeft() {
    return Duration.between(cloud.agenda.now(), goneAt);
  }

  EmulatedNode asNode() {
    String platform = template.getResources().getPlatform();
    String preset = template.getResources().getPreset();
    PresetResources hardware =
        Catalog.hardware(platform, preset).orElse(PresetResources.getDefaultInstance());
    Map<String, String> labels =
        new TreeMap<>(
            Maps.filterKeys(
                template.getMetadata().getLabelsMap(),
                key -> !key.matches(".*(kubernetes|k8s)\\.io.*")));
    labels.put("kubernetes.io/hostname", id);
    labels.put("kubernetes.io/os", "linux");
    labels.put("kubernetes.io/arch", "amd64");
    labels.put("node.kubernetes.io/instance-type", platform);
    labels.put("topology.kubernetes.io/region", NebiusEmulator.REGION);
    labels.put("nebius.com/node-group-id", group.id);
    labels.put("nebius.com/node-version", nodeVersion);
    labels.put("nebius.com/resource-preset", preset);
    if (hardware.getGpuCount() > 0) {
      labels.put("nebius.com/gpu", "true");
      labels.put("nebius.com/gpu-name", Ascii.toUpperCase(Catalog.modelOf(platform)));
    }
    if (!template.getGpuSettings().getDriversPreset().isEmpty()) {
      labels.put("nvidia.com/gpu.deploy.operands", "false");
      labels.put("nebius.com/driverful", "true");
      labels.put("nebius.com/drivers-preset", template.getGpuSettings().getDriversPreset());
    }
    if (template.hasGpuCluster()) {
      labels.put("topology.nebius.com/gpu-cluster-id", template.getGpuCluster().getId());
    }
    if (template.hasPreemptible()) {
      labels.put("nebius.com/preemptible", "true");
    }
    return new EmulatedNode(
        id,
        SCHEME + id,
        group.id,
        ImmutableMap.copyOf(labels),
        template.getTaintsList().stream()
            .map(
                taint ->
                    new Taint(
                        taint.getKey(),
                        taint.getValue(),
                        Taint.Effect.valueOf(taint.getEffect().name())))
            .collect(toImmutableList()),
        hardware.getVcpuCount(),
        hardware.getMemoryGibibytes(),
        hardware.getGpuCount(),
        Kubelet.allocatable(hardware),
        ImmutableSet.copyOf(conditions));
  }
}
