package io.nodekeel.gcp.internal.template;

import static io.nodekeel.api.provider.CloudError.Kind.INVALID;
import static io.nodekeel.api.provider.CloudError.Kind.NOT_FOUND;
import static java.util.Objects.requireNonNull;

import com.google.cloud.compute.v1.InstanceProperties;
import com.google.cloud.compute.v1.InstanceTemplate;
import com.google.cloud.compute.v1.Items;
import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.Ints;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.gcp.internal.api.Links;
import io.nodekeel.gcp.internal.api.Location;
import io.nodekeel.gcp.internal.api.Templates;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Describes the node that a template will give. */
public final class Shapes {
  private static final String RESOURCE_LABEL = "clusterautoscaler-nodetemplate-resources.";
  private static final ImmutableMap<String, Integer> GPU_MEMORY_MIB =
      ImmutableMap.of(
          "nvidia-tesla-t4", 15_360,
          "nvidia-tesla-v100", 16_384,
          "nvidia-l4", 23_034,
          "nvidia-tesla-a100", 40_960,
          "nvidia-a100-80gb", 81_920,
          "nvidia-h100-80gb", 81_559,
          "nvidia-h100-mega-80gb", 81_559,
          "nvidia-h200-141gb", 143_771,
          "nvidia-b200", 183_359);

  private Shapes() {}

  /** Looks the machine type up, unless its name describes it fully. */
  public static NodeShape of(
      Templates api, InstanceTemplate template, Location location, List<String> zones)
      throws CloudException {
    String type = Links.lastPart(template.getProperties().getMachineType());
    Machine machine = Machine.parseCustom(type).orElse(null);
    for (int i = 0; machine == null && i < zones.size(); i++) {
      try {
        machine = Machine.of(api.machineType(location.project(), zones.get(i), type));
      } catch (CloudException e) {
        if (e.error().kind() != NOT_FOUND) {
          throw e;
        }
      }
    }
    if (machine == null) {
      throw new CloudException(INVALID, "machine type " + type + " is not offered in " + zones);
    }
    try {
      return of(template.getProperties(), machine, location.region(), zones);
    } catch (IllegalArgumentException e) {
      throw new CloudException(
          INVALID,
          "the kube-env of template " + template.getName() + " cannot be used: " + e.getMessage());
    }
  }

  static NodeShape of(
      InstanceProperties template, Machine machine, String region, List<String> zones) {
    KubeEnv env = KubeEnv.parse(metadata(template, "kube-env").orElse(""));
    List<Machine.Gpus> gpus = gpus(template, machine);
    Map<String, String> labels = new LinkedHashMap<>();
    labels.put("kubernetes.io/os", env.variable("os", "linux"));
    labels.put("kubernetes.io/arch", env.variable("arch", machine.arm() ? "arm64" : "amd64"));
    labels.put("node.kubernetes.io/instance-type", Links.lastPart(template.getMachineType()));
    labels.put("topology.kubernetes.io/region", region);
    // Among several zones Compute chooses, so none can be promised.
    if (zones.size() == 1) {
      labels.put(NodeLabels.ZONE, zones.get(0));
    }
    if (!gpus.isEmpty()) {
      labels.put("cloud.google.com/gke-accelerator", gpus.get(0).type());
    }
    labels.putAll(env.labels());

    Resources allocatable = Allocatable.of(machine, template, env);
    long gpuCount = gpus.stream().mapToInt(Machine.Gpus::count).sum();
    long maxPods = env.kubeletFlag("max-pods").map(Amounts::units).orElse(110L);
    for (Map.Entry<String, String> resource : extendedResources(env).entrySet()) {
      long amount = Amounts.units(resource.getValue());
      switch (resource.getKey()) {
        case GpuRequest.NVIDIA -> gpuCount = amount;
        case "pods" -> maxPods = amount;
        case "cpu", "memory" ->
            throw new IllegalArgumentException("cpu and memory are not extended resources");
        default -> allocatable = allocatable.with(resource.getKey(), amount);
      }
    }
    return NodeShape.builder(allocatable)
        .maxPods(Ints.saturatedCast(maxPods))
        .gpus(Ints.saturatedCast(gpuCount))
        .gpuMemoryMib(
            gpus.isEmpty() ? 0 : requireNonNull(GPU_MEMORY_MIB.getOrDefault(gpus.get(0).type(), 0)))
        .gpuResource(
            "true".equals(labels.get("cloud.google.com/gke-gpu-dra-driver"))
                ? GpuRequest.DRA
                : GpuRequest.NVIDIA)
        .labels(labels)
        .taints(env.taints())
        .build();
  }

  public static Optional<String> metadata(InstanceProperties template, String key) {
    return template.getMetadata().getItemsList().stream()
        .filter(item -> item.getKey().equals(key))
        .map(Items::getValue)
        .findFirst();
  }

  /**
   * A template may repeat the GPUs that its machine type has built in, so they are not added up.
   */
  private static List<Machine.Gpus> gpus(InstanceProperties template, Machine machine) {
    List<Machine.Gpus> attached =
        template.getGuestAcceleratorsList().stream()
            .map(
                gpus ->
                    new Machine.Gpus(
                        Links.lastPart(gpus.getAcceleratorType()), gpus.getAcceleratorCount()))
            .toList();
    return (attached.isEmpty() ? machine.gpus() : attached)
        .stream().filter(gpus -> gpus.type().startsWith("nvidia-") && gpus.count() > 0).toList();
  }

  private static Map<String, String> extendedResources(KubeEnv env) {
    Map<String, String> resources = new LinkedHashMap<>();
    env.labels()
        .forEach(
            (key, value) -> {
              if (key.startsWith(RESOURCE_LABEL)) {
                resources.put(key.substring(RESOURCE_LABEL.length()), value);
              }
            });
    resources.putAll(env.extendedResources());
    return resources;
  }
}
