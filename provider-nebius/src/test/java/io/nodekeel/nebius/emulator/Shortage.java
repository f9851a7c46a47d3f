package io.nodekeel.nebius.emulator;

/** Why a group gets no new instances. */
public enum Shortage {
  NONE,
  /** The instance is STARTING for minutes and then stays STOPPED, with an event on its group. */
  STOCKOUT,
  /** Reported in the group's events, and in the progress of a running operation. */
  QUOTA,
  /** Reported only in the progress of a running operation. */
  QUOTA_WITHOUT_EVENT,
  /** Reported in events as a failure that the cloud is retrying. */
  PASSING,
  /** Not reported at all. */
  SILENT
}
