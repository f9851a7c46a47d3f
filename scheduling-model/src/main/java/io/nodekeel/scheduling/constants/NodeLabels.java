package io.nodekeel.scheduling.constants;

/** Label keys that KAI reads on nodes. */
public final class NodeLabels {
  /** The memory of each GPU, in MiB. */
  public static final String GPU_MEMORY = "nvidia.com/gpu.memory";

  /** The number of GPUs. */
  public static final String GPU_COUNT = "nvidia.com/gpu.count";

  /** How MIG instances are offered: {@code single} or {@code mixed}. */
  public static final String MIG_STRATEGY = "nvidia.com/mig.strategy";

  /** Admits pods without GPUs where node scheduling is restricted. */
  public static final String CPU_WORKER = "node-role.kubernetes.io/cpu-worker";

  /** Admits pods with GPUs where node scheduling is restricted. */
  public static final String GPU_WORKER = "node-role.kubernetes.io/gpu-worker";

  /** Whether the node's GPUs are in MIG mode. */
  public static final String MIG_ENABLED = "node-role.kubernetes.io/mig-enabled";

  /** The narrowest level that a topology can have. */
  public static final String HOSTNAME = "kubernetes.io/hostname";

  private NodeLabels() {}
}
