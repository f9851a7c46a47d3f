package io.nodekeel.gcp.internal.template;

import static io.nodekeel.api.provider.CloudError.Kind.INVALID;

import com.google.cloud.compute.v1.InstanceProperties;
import com.google.cloud.compute.v1.InstanceTemplate;
import com.google.common.collect.ImmutableList;
import com.google.common.primitives.Ints;
import io.nodekeel.api.cluster.Device;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.internal.gpu.GpuModel;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.gcp.internal.api.Links;
import io.nodekeel.gcp.internal.api.Templates;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Describes the node that a template will give. */
public final class Shapes {
  private static final String RESOURCE_LABEL = "clusterautoscaler-nodetemplate-resources.";

  /** Google's guide gives the first. Cluster Autoscaler's own source has the second. */
  private static final ImmutableList<String> DRA_LABELS =
      ImmutableList.of(
          "cloud.google.com/gke-nvidia-gpu-dra-driver", "cloud.google.com/gke-gpu-dra-driver");

  private Shapes() {}

  /** Throws {@code INVALID} if the template's {@code kube-env} cannot be read. */
  public static NodeShape of(
      InstanceTemplate template, Machine machine, String region, List<String> zones)
      throws CloudException {
    try {
      return of(template.getProperties(), machine, region, zones);
    } catch (IllegalArgumentException e) {
      throw new CloudException(
          INVALID,
          "the kube-env of template " + template.getName() + " cannot be used: " + e.getMessage());
    }
  }

  static NodeShape of(
      InstanceProperties template, Machine machine, String region, List<String> zones) {
    KubeEnv env = KubeEnv.parse(Templates.metadata(template, "kube-env"));
    VmSpec vm = VmSpec.of(template, machine);
    List<Machine.Gpus> gpus = vm.gpus();
    Map<String, String> labels = new LinkedHashMap<>();
    labels.put("kubernetes.io/os", env.variable("os", "linux"));
    labels.put("kubernetes.io/arch", env.variable("arch", machine.arm() ? "arm64" : "amd64"));
    labels.put("node.kubernetes.io/instance-type", Links.lastPart(template.getMachineType()));
    labels.put("topology.kubernetes.io/region", region);
    // Among several zones Compute chooses, so none can be promised.
    if (zones.size() == 1) {
      labels.put(NodeLabels.ZONE, zones.get(0));
      // The persistent disk driver sets it, on GKE or not, and its volumes select nodes by it.
      labels.put("topology.gke.io/zone", zones.get(0));
    }
    if (!gpus.isEmpty() && GkePool.makes(template)) {
      labels.put("cloud.google.com/gke-accelerator", gpus.get(0).type());
    }
    labels.putAll(env.labels());

    Resources allocatable = Allocatable.of(machine, template, env);
    long gpuCount = vm.gpuCount();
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
    Optional<GpuModel> model =
        gpus.stream().findFirst().flatMap(first -> GpuModel.named(first.type()));
    boolean dra = DRA_LABELS.stream().anyMatch(label -> "true".equals(labels.get(label)));
    // Nodes will tell what the driver makes of a part of a GPU, or of a count that was overridden.
    List<Device> devices =
        dra && model.isPresent() && vm.gpuShare() == 1 && gpuCount == vm.gpuCount()
            ? model.get().devices(vm.gpuCount())
            : List.of();
    return NodeShape.builder(allocatable)
        .maxPods(Ints.saturatedCast(maxPods))
        .gpus(Ints.saturatedCast(gpuCount))
        .gpuMemoryMib(model.map(known -> (int) (known.memoryMib() * vm.gpuShare())).orElse(0))
        .gpuResource(dra ? GpuRequest.DRA : GpuRequest.NVIDIA)
        .devices(devices)
        .labels(labels)
        .taints(env.taints())
        .build();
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
