package io.nodekeel.api.cluster;

import static java.util.Objects.requireNonNull;

/**
 * A volume that counts toward its CSI driver's {@linkplain NodeShape#volumeLimits limit} on a node.
 * Immutable.
 *
 * @param sharedId the same for all pods that use the volume; empty if only one does, so that pods
 *     with volumes of their own keep one shape
 */
public record Volume(String driver, String sharedId) {
  public Volume {
    requireNonNull(driver);
    requireNonNull(sharedId);
  }
}
