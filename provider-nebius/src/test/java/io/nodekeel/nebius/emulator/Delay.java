package io.nodekeel.nebius.emulator;

import java.time.Duration;

/** Something that takes time. The first four default to what users have recorded on Nebius. */
public enum Delay {
  /** From an order until the instance runs, or is refused. */
  CREATE(Duration.ofSeconds(59)),
  /** From an order until an instance that finds no hardware is stopped. */
  STOCKOUT(Duration.ofSeconds(339)),
  /** From when an instance runs until its node is ready. */
  JOIN(Duration.ofSeconds(60)),
  /** From a call to delete a running instance until it is gone. Any other takes 12 s at most. */
  DELETE(Duration.ofSeconds(113)),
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
