package io.nodekeel.nebius.emulator;

import java.time.Duration;

/** Something that takes time. */
public enum Delay {
  /** From an order until the instance runs, or is found to lack hardware. */
  CREATE(Duration.ofSeconds(40)),
  /** From then until its node is ready. */
  JOIN(Duration.ofSeconds(80)),
  /** From a call to delete an instance until it is gone. */
  DELETE(Duration.ofSeconds(30)),
  /** From the loss of an instance until its node stops counting as ready. */
  NOTICE_LOSS(Duration.ofSeconds(40)),
  /** From then until a replacement is ordered. */
  REPLACE(Duration.ofMinutes(5)),
  /** How long the service drains a ready node that it has picked for removal. */
  DRAIN(Duration.ofSeconds(20)),
  /** How far a group's status lags. */
  STATUS(Duration.ZERO),
  /** How old a listing may be. */
  LISTING(Duration.ZERO);

  final Duration usual;

  Delay(Duration usual) {
    this.usual = usual;
  }
}
