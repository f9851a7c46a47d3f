package io.nodekeel.gcp.internal.api;

import com.google.api.client.http.GenericUrl;
import io.nodekeel.api.provider.CloudException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** What GKE says of its own autoscaler. */
public final class Gke {
  private static final Pattern NAME = Pattern.compile("[a-z][-a-z0-9]*");

  private final Rest rest;
  private final String endpoint;

  /** Identifies a cluster. */
  public record Cluster(String project, String location, String name) {
    /** Empty unless the location and the name could be a cluster's. */
    public static Optional<Cluster> of(String project, String location, String name) {
      return Location.isValid(location) && NAME.matcher(name).matches()
          ? Optional.of(new Cluster(project, location, name))
          : Optional.empty();
    }
  }

  /**
   * What a cluster's autoscaler does.
   *
   * @param pools the names of the node pools that it scales
   * @param createsPools whether node auto-provisioning is on
   */
  public record Autoscaling(List<String> pools, boolean createsPools) {}

  Gke(Rest rest, String endpoint) {
    this.rest = rest;
    this.endpoint = endpoint;
  }

  /** The rest of a cluster, which has its credentials, is not asked for. */
  public Autoscaling autoscalingOf(Cluster cluster) throws CloudException {
    String path =
        "/v1/projects/%s/locations/%s/clusters/%s"
            .formatted(cluster.project(), cluster.location(), cluster.name());
    Json reply =
        rest.get(
            "read GKE cluster " + cluster.name(),
            new GenericUrl(endpoint + path)
                .set(
                    "fields",
                    "autoscaling/enableNodeAutoprovisioning,nodePools(name,autoscaling/enabled)"));
    return new Autoscaling(
        reply.items("nodePools").stream()
            .filter(pool -> pool.flag("autoscaling.enabled"))
            .map(pool -> pool.text("name"))
            .toList(),
        reply.flag("autoscaling.enableNodeAutoprovisioning"));
  }
}
