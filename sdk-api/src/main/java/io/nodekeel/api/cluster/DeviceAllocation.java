package io.nodekeel.api.cluster;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import java.math.BigDecimal;

/**
 * A claim's hold on one device. Immutable.
 *
 * @param claim tells the claim from others, so that it counts once for all pods that share it; may
 *     be empty if no pod does
 * @param device the {@linkplain Device#id id} of the device
 * @param exclusive false if the claim has only a share
 * @param consumed that share, by capacity
 */
public record DeviceAllocation(
    String claim, String device, boolean exclusive, ImmutableMap<String, BigDecimal> consumed) {
  public DeviceAllocation {
    requireNonNull(claim);
    requireNonNull(device);
    requireNonNull(consumed);
  }
}
