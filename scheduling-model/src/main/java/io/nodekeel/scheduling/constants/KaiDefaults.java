package io.nodekeel.scheduling.constants;

import com.google.common.collect.ImmutableList;
import java.time.Duration;

/** The names and values of an installation that changes nothing. */
public final class KaiDefaults {
  /** The priority of a queue that states none. */
  public static final int QUEUE_PRIORITY = 100;

  /** The priority of a pod group where the cluster has no default PriorityClass. */
  public static final int POD_GROUP_PRIORITY = 50;

  /** How the pool of nodes without a pool label is reported. */
  public static final String NODE_POOL = "default";

  /** The prefix of metrics. */
  public static final String METRICS_NAMESPACE = "kai";

  /** The {@code schedulerName} of KAI's pods. */
  public static final String SCHEDULER_NAME = "kai-scheduler";

  /** The namespace of the components. */
  public static final String NAMESPACE = "kai-scheduler";

  /** The namespace, service account and {@code app} label of reservation pods. */
  public static final String RESOURCE_RESERVATION = "kai-resource-reservation";

  /** The namespace and service account of scaling pods. */
  public static final String SCALE_ADJUST = "kai-scale-adjust";

  /** The name of the one Config. */
  public static final String CONFIG_NAME = "kai-config";

  /** The RuntimeClass of pods that share a GPU. */
  public static final String RUNTIME_CLASS = "nvidia";

  /** How long a pod may terminate before the scheduler stops counting on its resources. */
  public static final Duration STUCK_IN_RELEASING = Duration.ofMinutes(2);

  /** The environment variable that tells a container its GPUs. */
  public static final String VISIBLE_DEVICES_VARIABLE = "NVIDIA_VISIBLE_DEVICES";

  /** The operator's environment variable with the default image repository. */
  public static final String IMAGE_REPOSITORY_VARIABLE = "MS_REPOSITORY";

  /** The operator's environment variable with the default image tag. */
  public static final String IMAGE_TAG_VARIABLE = "MS_TAG";

  /** The versions of Queue that the webhook validates. */
  public static final ImmutableList<String> QUEUE_VALIDATED_VERSIONS = ImmutableList.of("v2");

  /** The versions of PodGroup that the webhook validates. */
  public static final ImmutableList<String> POD_GROUP_VALIDATED_VERSIONS =
      ImmutableList.of("v2alpha2");

  private KaiDefaults() {}
}
