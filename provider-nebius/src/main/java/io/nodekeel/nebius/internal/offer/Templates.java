package io.nodekeel.nebius.internal.offer;

import com.google.common.base.Ascii;
import com.google.common.primitives.Ints;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.internal.gpu.GpuModel;
import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.nebius.internal.rpc.BestEffortCache;
import io.nodekeel.nebius.internal.rpc.NebiusApi;
import io.nodekeel.nebius.internal.rpc.Project;
import io.nodekeel.nebius.internal.wire.compute.PlatformSpec;
import io.nodekeel.nebius.internal.wire.compute.Preset;
import io.nodekeel.nebius.internal.wire.compute.PresetResources;
import io.nodekeel.nebius.internal.wire.mk8s.NodeTaint;
import io.nodekeel.nebius.internal.wire.mk8s.NodeTemplate;
import io.nodekeel.nebius.internal.wire.mk8s.ReservationPolicy;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Works out what a group's next node will offer, and which quota it draws on. Thread-safe. */
public final class Templates {
  public static final String GROUP_LABEL = "nebius.com/node-group-id";

  private static final Pattern PRESET_NAME =
      Pattern.compile("(?:(\\d{1,2})gpu-)?(\\d{1,4})vcpu-(\\d{1,5})gb");
  private static final Pattern GPU_PLATFORM = Pattern.compile("gpu-([a-z0-9]+).*");

  private final BestEffortCache<String, PlatformSpec> platforms;
  private final Optional<String> region;

  Templates(NebiusApi api, Project project, Optional<String> region, Clock clock) {
    platforms =
        BestEffortCache.lasting(
            "presets",
            Duration.ofHours(1),
            name -> api.platform(project.id(), name).getSpec(),
            clock);
    this.region = region;
  }

  /** Empty if the platform does not list the preset and its name does not describe it. */
  Optional<PresetResources> hardwareOf(NodeTemplate template) throws CloudException {
    String name = template.getResources().getPreset();
    return platformOf(template).getPresetsList().stream()
        .filter(preset -> preset.getName().equals(name))
        .map(Preset::getResources)
        .findFirst()
        .or(() -> fromName(name));
  }

  Optional<NodeShape> shapeOf(String groupId, NodeTemplate template) throws CloudException {
    PlatformSpec platform = platformOf(template);
    return hardwareOf(template).map(hardware -> shape(groupId, template, hardware, platform));
  }

  /** The name of the quota on the platform's GPUs; empty if it has none, or is not known. */
  String gpuQuotaOf(NodeTemplate template) throws CloudException {
    return platformOf(template).getGpuCountQuotaType();
  }

  /** Throws if the platform cannot be read just now. */
  void probe(NodeTemplate template) throws CloudException {
    platforms.lookUp(template.getResources().getPlatform());
  }

  /**
   * Reserved GPUs use no quota. Preemptible ones get a pool of their own, so that their failures do
   * not back off the other groups.
   */
  Optional<String> quotaPoolOf(NodeTemplate template) throws CloudException {
    String quota = gpuQuotaOf(template);
    return quota.isEmpty() || capacityTypeOf(template) == CapacityType.RESERVED
        ? Optional.empty()
        : Optional.of(isSpot(template) ? quota + " (preemptible)" : quota);
  }

  static boolean isSpot(NodeTemplate template) {
    return template.hasPreemptible()
        || template.hasFollowsSpotPrice()
        || template.hasSpotPricingPolicy();
  }

  static CapacityType capacityTypeOf(NodeTemplate template) {
    if (isSpot(template)) {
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

  private NodeShape shape(
      String groupId, NodeTemplate template, PresetResources hardware, PlatformSpec platform) {
    int gpus = hardware.getGpuCount();
    NodeShape.Builder shape =
        NodeShape.builder(Allocatable.of(hardware, template.getBootDisk()))
            .gpus(gpus)
            .gpuMemoryMib(gpus == 0 ? 0 : gpuMemoryMib(template, platform))
            .labels(labels(groupId, template, gpus > 0))
            .taints(template.getTaintsList().stream().map(Templates::taint).toList());
    if (gpus > 0 && template.getGpuSettings().getDra()) {
      shape.gpuResource(GpuRequest.DRA);
      // A GPU of an unknown model is not guessed at: the group's first node will show its devices.
      GpuModel.named(template.getResources().getPlatform())
          .ifPresent(model -> shape.devices(model.devices(gpus)));
    }
    if (template.getMaxPods() > 0) {
      shape.maxPods(Ints.saturatedCast(template.getMaxPods()));
    }
    return shape.build();
  }

  private static long gpuMemoryMib(NodeTemplate template, PlatformSpec platform) {
    return GpuModel.named(template.getResources().getPlatform())
        .map(model -> (long) model.memoryMib())
        // Decimal gigabytes are the smaller of the two possible meanings.
        .orElse((platform.getGpuMemoryGigabytes() * 1_000_000_000L) >> 20);
  }

  private Map<String, String> labels(String groupId, NodeTemplate template, boolean hasGpus) {
    String platform = template.getResources().getPlatform();
    Map<String, String> labels = new TreeMap<>(template.getMetadata().getLabelsMap());
    // Nebius drops these from a template.
    labels.keySet().removeIf(key -> key.contains("kubernetes.io") || key.contains("k8s.io"));
    labels.put("kubernetes.io/os", "linux");
    labels.put("kubernetes.io/arch", platform.startsWith("gpu-gb") ? "arm64" : "amd64");
    labels.put("node.kubernetes.io/instance-type", platform);
    region.ifPresent(name -> labels.put("topology.kubernetes.io/region", name));
    labels.put(GROUP_LABEL, groupId);

    labels.put("nebius.com/resource-preset", template.getResources().getPreset());
    if (isSpot(template)) {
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
    if (!template.getGpuSettings().getDriversPreset().isEmpty()) {
      labels.put("nvidia.com/gpu.deploy.operands", "false");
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
