package io.nodekeel.gcp.internal.api;

import com.google.cloud.compute.v1.Scheduling;
import com.google.common.base.Enums;

/** How a VM is obtained and paid for. The names are Compute's. */
public enum ProvisioningModel {
  STANDARD,
  SPOT,
  FLEX_START,
  RESERVATION_BOUND;

  /** The older preemptible VMs count as Spot, and an unknown model as standard. */
  public static ProvisioningModel of(Scheduling scheduling) {
    return scheduling.getPreemptible()
        ? SPOT
        : Enums.getIfPresent(ProvisioningModel.class, scheduling.getProvisioningModel())
            .or(STANDARD);
  }
}
