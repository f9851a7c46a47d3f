package io.nodekeel.kubernetes.internal.objects;

import com.google.common.base.Splitter;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import java.util.List;

/** The annotations that are honoured: Cluster Autoscaler's, Karpenter's and our own. */
public final class Annotations {
  private static final String AUTOSCALER = "cluster-autoscaler.kubernetes.io/";

  public static final String SAFE_TO_EVICT = AUTOSCALER + "safe-to-evict";
  public static final String SAFE_LOCAL_VOLUMES = AUTOSCALER + "safe-to-evict-local-volumes";
  public static final String SCALE_UP_DELAY = AUTOSCALER + "pod-scale-up-delay";
  public static final String EVICT_DAEMON = AUTOSCALER + "enable-ds-eviction";
  public static final String DAEMON = AUTOSCALER + "daemonset-pod";
  public static final String SCALE_DOWN_DISABLED = AUTOSCALER + "scale-down-disabled";
  public static final String DELAY_DELETION_PREFIX = "delay-deletion." + AUTOSCALER;
  public static final String DO_NOT_DISRUPT = "karpenter.sh/do-not-disrupt";
  public static final String MIRROR = "kubernetes.io/config.mirror";
  public static final String GANG = "nodekeel.io/gang";
  public static final String GANG_SIZE = "nodekeel.io/gang-size";
  public static final String GANG_TOPOLOGY = "nodekeel.io/gang-topology";
  public static final String REPLACE = "nodekeel.io/replace";
  public static final String SPOT = "nodekeel.io/spot";

  private static final String CONSUME = "consume-provisioning-request";

  private Annotations() {}

  /** The key of the ProvisioningRequest that a pod consumes; empty if there is none. */
  public static String consumedRequest(ParseContext pod) {
    String name = pod.annotation("autoscaling.x-k8s.io/" + CONSUME);
    if (name.isEmpty()) {
      name = pod.annotation(AUTOSCALER + CONSUME);
    }
    return name.isEmpty() ? "" : pod.share(pod.sibling(name));
  }

  /** The items of a comma-separated value. */
  static List<String> items(String value) {
    return Splitter.on(',').trimResults().omitEmptyStrings().splitToList(value);
  }

  public static String isNot(String name, String value, String expected) {
    return "the annotation " + name + " is \"" + value + "\", which is not " + expected;
  }
}
