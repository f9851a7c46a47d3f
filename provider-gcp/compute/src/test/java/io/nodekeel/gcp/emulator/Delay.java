package io.nodekeel.gcp.emulator;

/** What takes time on the emulator's clock. */
public enum Delay {
  /** Until an operation takes effect and is done. None by default, though it needs one poll. */
  OPERATION(0),
  /** Until an instance gets its VM or fails to, and between two attempts. */
  CREATION(10),
  /** Until that VM runs. */
  BOOT(30),
  /** Until a deleted instance is gone. */
  DELETION(30);

  final int defaultSeconds;

  Delay(int defaultSeconds) {
    this.defaultSeconds = defaultSeconds;
  }
}
