package io.nodekeel.engine.internal.placement;

import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.internal.device.GpuDevices;
import java.util.regex.Pattern;

/** Recognizes GPUs that a device plug-in offers under a name of its own. */
public final class GpuResources {
  /**
   * Such as nvidia.com/gpu.shared, nvidia.com/mig-1g.10gb, nvidia.com/A100 or aliyun.com/gpu-mem.
   */
  private static final Pattern GPU = Pattern.compile("(?i)(nvidia|amd)\\.com/.*|.*gpu.*");

  /** The same vendors also name network devices. */
  private static final Pattern NETWORK =
      Pattern.compile(
          "(?i).*(rdma|roce|sriov|hostdev|mlnx|gpudirect|[/_.-](nics?|ib|vf)(\\b|[_\\d])).*");

  private GpuResources() {}

  public static boolean isGpu(String resource) {
    return GPU.matcher(resource).matches() && !NETWORK.matcher(resource).matches();
  }

  /**
   * Whether the pod asks for GPUs, whole or in part, under any name, or claims devices that may be
   * GPUs.
   */
  public static boolean areUsedBy(PodShape pod) {
    return pod.gpus().devices() > 0
        || includeGpus(pod.requests())
        || pod.deviceClaims().isPresent();
  }

  /** Whether GPUs that the node does not advertise as whole devices are there in another form. */
  public static boolean areRenamedOn(NodeShape node) {

    return node.gpus() == 0
        ? includeGpus(node.allocatable())
        : node.allocatable().extended().keySet().stream()
            .anyMatch(name -> name.startsWith("nvidia.com/mig-"));
  }

  /** How many GPUs the node has, counting those that DRA offers only in partitions. */
  public static int cardsOn(NodeShape node) {
    return node.devices().isEmpty()
        ? node.gpus()
        : Math.max(node.gpus(), GpuDevices.cards(node.devices()).size());
  }

  private static boolean includeGpus(Resources resources) {
    return resources.extended().keySet().stream().anyMatch(GpuResources::isGpu);
  }
}
