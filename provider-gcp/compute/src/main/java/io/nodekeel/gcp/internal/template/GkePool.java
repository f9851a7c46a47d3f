package io.nodekeel.gcp.internal.template;

import com.google.cloud.compute.v1.InstanceProperties;
import io.nodekeel.gcp.internal.api.Gke;
import io.nodekeel.gcp.internal.api.Templates;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The GKE node pool that a template belongs to. */
public record GkePool(Gke.Cluster cluster, String name) {
  private static final Pattern POOL_LABEL =
      Pattern.compile("cloud\\.google\\.com/gke-nodepool=([-a-z0-9]*)");

  /** Whether the template makes GKE's nodes. */
  public static boolean makes(InstanceProperties template) {
    return template.containsLabels("goog-gke-node")
        || POOL_LABEL.matcher(Templates.metadata(template, "kube-labels")).find();
  }

  /** GKE names the pool both in metadata and, on newer clusters, in labels. */
  public static Optional<GkePool> of(String project, InstanceProperties template) {
    Matcher label = POOL_LABEL.matcher(Templates.metadata(template, "kube-labels"));
    String pool =
        label.find() ? label.group(1) : template.getLabelsOrDefault("goog-k8s-node-pool-name", "");
    return Gke.Cluster.of(
            project, word(template, "cluster-location"), word(template, "cluster-name"))
        .filter(any -> !pool.isEmpty())
        .map(cluster -> new GkePool(cluster, pool));
  }

  private static String word(InstanceProperties template, String key) {
    String metadata = Templates.metadata(template, key);
    return metadata.isEmpty() ? template.getLabelsOrDefault("goog-k8s-" + key, "") : metadata;
  }
}
