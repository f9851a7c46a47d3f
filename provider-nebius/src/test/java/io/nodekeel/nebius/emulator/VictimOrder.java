package io.nodekeel.nebius.emulator;

/** Which node the service removes when a group has too many. */
public enum VictimOrder {
  /** One that is not ready, and else the oldest. This is the default. */
  UNHEALTHY_FIRST,
  OLDEST,
  NEWEST,
  RANDOM
}
