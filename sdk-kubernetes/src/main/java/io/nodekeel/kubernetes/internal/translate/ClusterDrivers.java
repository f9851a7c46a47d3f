package io.nodekeel.kubernetes.internal.translate;

import io.nodekeel.kubernetes.internal.dra.DeviceClassInfo;
import java.util.Optional;

/**
 * What the cluster's device and storage drivers have declared. Most pods depend on it and it seldom
 * changes, so a change has everything translated anew, and no look-up is tracked.
 */
public interface ClusterDrivers {

  Optional<DeviceClassInfo> deviceClass(String name);

  /** The class whose devices serve an extended resource. */
  Optional<DeviceClassInfo> classServing(String resource);

  /** False if they cannot be read or a dump lacks them, and in a cluster without DRA. */
  boolean hasDeviceClasses();

  /** The same for ResourceClaimTemplates. */
  boolean hasClaimTemplates();

  /** Whether some node limits the volumes of this CSI driver. */
  boolean limitsVolumesOf(String driver);
}
