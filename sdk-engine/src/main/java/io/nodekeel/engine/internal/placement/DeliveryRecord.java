package io.nodekeel.engine.internal.placement;

import io.nodekeel.api.policy.GroupView;
import java.time.Duration;
import java.util.Optional;

/**
 * What a group's recent nodes say about its next.
 *
 * @param bootTime how long they took from their order until they were ready; empty if none was seen
 * @param losesMachines whether the cloud has lately taken back so many that other groups come first
 */
public record DeliveryRecord(Optional<Duration> bootTime, boolean losesMachines) {
  private static final DeliveryRecord NONE = new DeliveryRecord(Optional.empty(), false);

  /** A group view that carries it. */
  public interface Carrier {
    DeliveryRecord deliveryRecord();
  }

  public static DeliveryRecord of(GroupView group) {
    return group instanceof Carrier carrier ? carrier.deliveryRecord() : NONE;
  }
}
