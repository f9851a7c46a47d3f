package io.nodekeel.scheduling.constants;

/** What the pod-grouper reads on a workload, and the names that it gives. */
public final class PodGrouper {
  /** Names the queue where there is no queue label. */
  public static final String PROJECT_LABEL = "project";

  /** Names the submitter. */
  public static final String USER_LABEL = "user";

  /** Names the PriorityClass of the pod group. */
  public static final String PRIORITY_LABEL = "priorityClassName";

  /** Sets the preemptibility of the pod group. */
  public static final String PREEMPTIBILITY_LABEL = "kai.scheduler/preemptibility";

  /** Sets the preemption delay. */
  public static final String PREEMPTION_DELAY_ANNOTATION = "kai.scheduler/preemption-delay";

  /** Sets the staleness grace period. */
  public static final String STALENESS_GRACE_PERIOD_ANNOTATION =
      "kai.scheduler/staleness-grace-period";

  /** Sets {@code safeToDisrupt}. Added after API v0.1.1. */
  public static final String SAFE_TO_DISRUPT_ANNOTATION = "kai.scheduler/safe-to-disrupt";

  /** Makes a batch Job a gang of this size. */
  public static final String BATCH_MIN_MEMBER_ANNOTATION = "kai.scheduler/batch-min-member";

  /** Names the Topology. */
  public static final String TOPOLOGY_ANNOTATION = "kai.scheduler/topology";

  /** Names the required level. */
  public static final String TOPOLOGY_REQUIRED_ANNOTATION =
      "kai.scheduler/topology-required-placement";

  /** Names the preferred level. */
  public static final String TOPOLOGY_PREFERRED_ANNOTATION =
      "kai.scheduler/topology-preferred-placement";

  /** Splits replicas into subgroups of this size. */
  public static final String SEGMENT_SIZE_ANNOTATION = "kai.scheduler/segment-size";

  /** Names the required level of each segment. */
  public static final String SEGMENT_TOPOLOGY_REQUIRED_ANNOTATION =
      "kai.scheduler/segment-topology-required-placement";

  /** Names the preferred level of each segment. */
  public static final String SEGMENT_TOPOLOGY_PREFERRED_ANNOTATION =
      "kai.scheduler/segment-topology-preferred-placement";

  /** How the names of its pod groups begin. */
  public static final String NAME_PREFIX = "pg";

  /** The queue of a workload that names none. */
  public static final String DEFAULT_QUEUE = "default-queue";

  /** The key in the ConfigMap of default priorities. */
  public static final String PRIORITIES_CONFIG_MAP_KEY = "types";

  /** The class of batch work, to which KAI's chart gives priority 50. */
  public static final String TRAIN_PRIORITY_CLASS = "train";

  /** The class to which KAI's chart gives priority 75. */
  public static final String BUILD_PREEMPTIBLE_PRIORITY_CLASS = "build-preemptible";

  /** The class of interactive work, to which KAI's chart gives priority 100. */
  public static final String BUILD_PRIORITY_CLASS = "build";

  /** The class of serving, to which KAI's chart gives priority 125. */
  public static final String INFERENCE_PRIORITY_CLASS = "inference";

  /** The reason of its warning events. */
  public static final String WARNING_EVENT_REASON = "PodGrouperWarning";

  private PodGrouper() {}
}
