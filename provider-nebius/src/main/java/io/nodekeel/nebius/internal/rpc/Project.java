package io.nodekeel.nebius.internal.rpc;

import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The project that holds the cluster's instances. Thread-safe. */
public final class Project {
  private final NebiusApi api;
  private final String clusterId;
  private final Optional<String> configured;
  private volatile @Nullable String id;

  public Project(NebiusApi api, String clusterId, Optional<String> configured) {
    this.api = api;
    this.clusterId = clusterId;
    this.configured = configured;
  }

  public String id() throws CloudException {
    String known = id;
    if (known == null) {
      known = find();
      id = known;
    }
    return known;
  }

  /**
   * Under the wrong project every group would look empty, so a given one is checked if it can be.
   */
  private String find() throws CloudException {
    String actual;
    try {
      actual = api.cluster(clusterId).getMetadata().getParentId();
    } catch (CloudException e) {
      if (configured.isPresent() && e.error().kind() == CloudError.Kind.DENIED) {
        return configured.get();
      }
      throw e;
    }
    if (!configured.orElse(actual).equals(actual)) {
      throw new CloudException(
          CloudError.Kind.INVALID,
          "cluster %s is in %s, not in %s; correct or remove 'provider.parent-id' or NEBIUS_PARENT_ID"
              .formatted(clusterId, actual, configured.orElseThrow()));
    }
    return actual;
  }
}
