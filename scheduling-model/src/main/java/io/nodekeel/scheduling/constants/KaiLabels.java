package io.nodekeel.scheduling.constants;

/** Label keys of pods, queues and pod groups. */
public final class KaiLabels {
  /** Names the component, and marks reservation and scaling pods. */
  public static final String APP = "app";

  /** The queue of a workload. */
  public static final String QUEUE = "kai.scheduler/queue";

  /** The shard of a node, pod group or queue. */
  public static final String NODE_POOL = "kai.scheduler/node-pool";

  /** The leaf subgroup that a pod joins. */
  public static final String SUBGROUP_NAME = "kai.scheduler/subgroup-name";

  /** The shared GPU of a pod that uses one. */
  public static final String GPU_GROUP = "runai-gpu-group";

  /** How the keys begin on a pod that uses several shared GPUs. */
  public static final String GPU_GROUP_PREFIX = "runai-gpu-group/";

  /** Selects the monitors and rules of the usage Prometheus. */
  public static final String ACCOUNTING = "kai.scheduler/accounting";

  /** The value of {@link #ACCOUNTING}. */
  public static final String ACCOUNTING_VALUE = "true";

  private KaiLabels() {}
}
