package io.nodekeel.scheduling.constants;

/** Resource names. */
public final class KaiResources {
  /** Whole NVIDIA GPUs. */
  public static final String GPU = "nvidia.com/gpu";

  /** Whole AMD GPUs. */
  public static final String AMD_GPU = "amd.com/gpu";

  /** GPUs of any make, as queues name them. */
  public static final String GENERIC_GPU = "gpu";

  /** Requested GPU memory in the status of a queue or pod group. */
  public static final String GPU_MEMORY = "run.ai/gpu.memory";

  /** How the names of MIG instances begin. */
  public static final String MIG_PREFIX = "nvidia.com/mig-";

  /** A quota or limit that does not bind. */
  public static final double UNLIMITED = -1;

  private KaiResources() {}
}
