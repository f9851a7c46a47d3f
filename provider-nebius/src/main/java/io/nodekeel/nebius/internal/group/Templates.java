package io.nodekeel.nebius.internal.group;

import com.google.common.base.Ascii;
import com.google.common.primitives.Ints;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.nebius.internal.rpc.NebiusApi;
import io.nodekeel.nebius.internal.wire.compute.PlatformSpec;
import io.nodekeel.nebius.internal.wire.compute.Preset;
import io.nodekeel.nebius.internal.wire.compute.PresetResources;
import io.nodekeel.nebius.internal.wire.mk8s.DiskSpec;
import io.nodekeel.nebius.internal.wire.mk8s.NodeTaint;
import io.nodekeel.nebius.internal.wire.mk8s.NodeTemplate;
import io.nodekeel.nebius.internal.wire.mk8s.ReservationPolicy;
import io.nodekeel.nebius.internal.wire.mk8s.ResourcesSpec;
import java.time.Clock;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Works out what a group's next node will offer, and which quota it draws on. Thread-safe. */
final class Templates {
  static final String GROUP_LABEL = "nebius.com/node-group-id";

  private static final long GIB = 1L << 30;
  private static final Pattern PRESET_NAME =
      Pattern.compile("(?:(\\d{1,2})gpu-)?(\\d{1,4})vcpu-(\\d{1,5})gb");
  private static final Pattern GPU_PLATFORM = Pattern.compile("gpu-([a-z0-9]+).*");

  private final BestEffortCache<String, PlatformSpec> platforms;
  private final Optional<String> region;

  Templates(NebiusApi api, Project project, Optional<String> region, Clock clock) {
    platforms =
        new BestEffortCache<>("presets", name -> api.platform(project.id(), name).getSpec(), clock);
    this.region = region;
  }

  /** Empty if the platform does not list the preset and its name does not describe it. */
  Optional<NodeShape> shapeOf(GroupResource group) throws CloudException {
    ResourcesSpec resources = group.template().getResources();
    PlatformSpec platform = platformOf(group.template());
    return platform.getPresetsList().stream()
        .filter(preset -> preset.getName().equals(resources.getPreset()))
        .map(Preset::getResources)
        .findFirst()
        .or(() -> fromName(resources.getPreset()))
        .map(hardware -> shape(group, hardware, platform));
  }

  /**
   * Reserved GPUs use no quota. Preemptible ones get a pool of their own, so that their failures do
   * not back off the other groups.
   */
  Optional<String> quotaPoolOf(NodeTemplate template) throws CloudException {
    String quota = platformOf(template).getGpuCountQuotaType();
    return quota.isEmpty() || capacityTypeOf(template) == CapacityType.RESERVED
        ? Optional.empty()
        : Optional.of(template.hasPreemptible() ? quota + " (preemptible)" : quota);
  }

  static CapacityType capacityTypeOf(NodeTemplate template) {
    if (template.hasPreemptible()) {
      return CapacityType.SPOT;
    }
    return template.getReservationPolicy().getPolicy() == ReservationPolicy.Policy.STRICT
        ? CapacityType.RESERVED
        : CapacityType.ON_DEMAND;
  }

  private PlatformSpec platformOf(NodeTemplate template) throws CloudException {
    return platforms
        .get(template.getResources().getPlatform())
        .orElse(PlatformSpec.getDefaultInstance());
  }

  private static Optional<PresetResources> fromName(String preset) {
    Matcher parts = PRESET_NAME.matcher(preset);
    return parts.matches()
        ? Optional.of(
            PresetResources.newBuilder()
                .setGpuCount(parts.group(1) == null ? 0 : Integer.parseInt(parts.group(1)))
                .setVcpuCount(Integer.parseInt(parts.group(2)))
                .setMemoryGibibytes(Integer.parseInt(parts.group(3)))
                .build())
        : Optional.empty();
  }

  private NodeShape shape(GroupResource group, PresetResources hardware, PlatformSpec platform) {
    NodeTemplate template = group.template();
    int gpus = hardware.getGpuCount();
    NodeShape.Builder shape =
        NodeShape.builder(allocatable(hardware, template.getBootDisk()))
            .gpus(gpus)
            // Read as decimal gigabytes, the smaller of the two possible meanings.
            .gpuMemoryMib(gpus == 0 ? 0 : (platform.getGpuMemoryGigabytes() * 1_000_000_000L) >> 20)
            .labels(labels(group, gpus > 0))
            .taints(template.getTaintsList().stream().map(Templates::taint).toList());
    if (template.getMaxPods() > 0) {
      shape.maxPods(Ints.saturatedCast(template.getMaxPods()));
    }
    return shape.build();
  }

  /**
   * The API does not say what the system keeps. These err low; the first real node corrects them.
   */
  private static Resources allocatable(PresetResources hardware, DiskSpec disk) {
    long memory = hardware.getMemoryGibibytes() * GIB;
    return Resources.of(
            Math.max(0, hardware.getVcpuCount() - 1) * 1000L,
            Math.max(0, memory / 100 * 95 - 2 * GIB))
        .with("ephemeral-storage", bytes(disk) / 100 * 80);
  }

  private static long bytes(DiskSpec disk) {
    return switch (disk.getSizeCase()) {
      case SIZE_BYTES -> disk.getSizeBytes();
      case SIZE_KIBIBYTES -> disk.getSizeKibibytes() << 10;
      case SIZE_MEBIBYTES -> disk.getSizeMebibytes() << 20;
      case SIZE_GIBIBYTES -> disk.getSizeGibibytes() << 30;
      case SIZE_NOT_SET -> 0;
    };
  }

  private Map<String, String> labels(GroupResource group, boolean hasGpus) {
    NodeTemplate template = group.template();
    String platform = template.getResources().getPlatform();
    Map<String, String> labels = new TreeMap<>(template.getMetadata().getLabelsMap());
    // Nebius drops these from a template.
    labels.keySet().removeIf(key -> key.contains("kubernetes.io") || key.contains("k8s.io"));
    labels.put("kubernetes.io/os", "linux");
    labels.put("kubernetes.io/arch", platform.startsWith("gpu-gb") ? "arm64" : "amd64");
    labels.put("node.kubernetes.io/instance-type", platform);
    region.ifPresent(name -> labels.put("topology.kubernetes.io/region", name));
    labels.put(GROUP_LABEL, group.id());

    labels.put("nebius.com/resource-preset", template.getResources().getPreset());
    if (template.hasPreemptible()) {
      labels.put("nebius.com/preemptible", "true");
    }
    if (hasGpus) {
      addGpuLabels(template, labels);
    }
    return labels;
  }

  private static void addGpuLabels(NodeTemplate template, Map<String, String> labels) {
    labels.put("nebius.com/gpu", "true");
    Matcher platform = GPU_PLATFORM.matcher(template.getResources().getPlatform());
    if (platform.matches()) {
      labels.put("nebius.com/gpu-name", Ascii.toUpperCase(platform.group(1)));
    }
    if (template.hasGpuSettings()) {
      labels.put("nebius.com/driverful", "true");
      labels.put("nebius.com/drivers-preset", template.getGpuSettings().getDriversPreset());
    }
    String fabric = template.getGpuCluster().getId();
    if (!fabric.isEmpty()) {
      labels.put("topology.nebius.com/gpu-cluster-id", fabric);
      labels.putIfAbsent(NodeLabels.GPU_FABRIC, fabric);
    }
  }

  private static Taint taint(NodeTaint taint) {
    Taint.Effect effect =
        switch (taint.getEffect()) {
          case NO_EXECUTE -> Taint.Effect.NO_EXECUTE;
          case PREFER_NO_SCHEDULE -> Taint.Effect.PREFER_NO_SCHEDULE;
          case NO_SCHEDULE, EFFECT_UNSPECIFIED, UNRECOGNIZED -> Taint.Effect.NO_SCHEDULE;
        };
    return new Taint(taint.getKey(), taint.getValue(), effect);
  }
}
