package io.nodekeel.kubernetes.internal.objects;

import com.google.common.collect.Maps;
import io.fabric8.kubernetes.api.model.Taint;
import java.util.Map;

/**
 * The taint and the label that take a node out of load balancers. Their keys are built into
 * Kubernetes and others set them too, so only the value tells ours apart.
 */
public final class LoadBalancerMarks {
  /** With this taint kube-proxy fails its health check, so that no new connection comes. */
  public static final String TAINT_KEY = "ToBeDeletedByClusterAutoscaler";

  /** With this label the service controller takes the node out of the backends. */
  public static final String LABEL = "node.kubernetes.io/exclude-from-external-load-balancers";

  public static final String OWN_VALUE = "nodekeel";

  private LoadBalancerMarks() {}

  public static boolean isOwn(Taint taint) {
    return TAINT_KEY.equals(taint.getKey()) && OWN_VALUE.equals(taint.getValue());
  }

  public static boolean hasOwnLabel(Map<String, String> labels) {
    return OWN_VALUE.equals(labels.get(LABEL));
  }

  static Map<String, String> withoutOwnLabel(Map<String, String> labels) {
    return hasOwnLabel(labels) ? Maps.filterKeys(labels, key -> !key.equals(LABEL)) : labels;
  }
}
