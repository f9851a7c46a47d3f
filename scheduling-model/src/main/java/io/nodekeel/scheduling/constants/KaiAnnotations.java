package io.nodekeel.scheduling.constants;

/** Annotation keys of pods, pod groups and claims. */
public final class KaiAnnotations {
  /** On a pod: the pod group that it joins. */
  public static final String POD_GROUP_NAME = "pod-group-name";

  /** On a pod: the part of each GPU that it asks for. */
  public static final String GPU_FRACTION = "gpu-fraction";

  /** On a pod: the MiB of each GPU that it asks for. */
  public static final String GPU_MEMORY = "gpu-memory";

  /** On a pod: on how many GPUs it asks for that part. */
  public static final String GPU_FRACTION_NUM_DEVICES = "gpu-fraction-num-devices";

  /** On a pod: the container that gets the part. The default is the first. */
  public static final String GPU_FRACTION_CONTAINER_NAME = "gpu-fraction-container-name";

  /** On a pod: the form in which it got GPUs. */
  public static final String RECEIVED_RESOURCE_TYPE = "received-resource-type";

  /** On a pod: {@code true} to share through the Multi-Process Service. */
  public static final String MPS = "mps";

  /** On a pod: the ConfigMap through which it learns of its devices. */
  public static final String SHARED_GPU_CONFIG_MAP = "runai/shared-gpu-configmap";

  /** On a pod or its owner: {@code true} if its pod group is made elsewhere. */
  public static final String SKIP_POD_GROUPER = "kai.scheduler/skip-podgrouper";

  /** On a pod: the NUMA placement that the scheduler expected. */
  public static final String NUMA_PLACEMENT_PREDICTED = "kai.scheduler/numa-placement-predicted";

  /** On a pod: the NUMA placement that the kubelet made. */
  public static final String NUMA_PLACEMENT_OBSERVED = "kai.scheduler/numa-placement-observed";

  /** On a pod: what precedes the container's name in an NvFractions key. */
  public static final String NV_FRACTIONS_PREFIX = "nvidia.com/container.";

  /** On a pod: what follows the container's name in an NvFractions request. */
  public static final String NV_FRACTIONS_REQUEST_SUFFIX = ".gpu-memory.request";

  /** On a pod: what follows the container's name in an NvFractions limit. */
  public static final String NV_FRACTIONS_LIMIT_SUFFIX = ".gpu-memory.limit";

  /** On a pod group: the workload for which it was made. */
  public static final String TOP_OWNER_METADATA = "kai.scheduler/top-owner-metadata";

  /** On a pod group: when it fell below its minimum, in RFC 3339. */
  public static final String STALE_TIMESTAMP = "kai.scheduler/stale-podgroup-timestamp";

  /** On a pod group: when it last started, in RFC 3339. */
  public static final String LAST_START_TIMESTAMP = "kai.scheduler/last-start-timestamp";

  /** On a pod group: when it was last evicted, in RFC 3339. */
  public static final String LAST_EVICTION_TIMESTAMP = "kai.scheduler/last-eviction-timestamp";

  /** On a ResourceClaim: {@code true} if it backs a pod's extended resources. */
  public static final String EXTENDED_RESOURCE_CLAIM =
      "resource.kubernetes.io/extended-resource-claim";

  private KaiAnnotations() {}
}
