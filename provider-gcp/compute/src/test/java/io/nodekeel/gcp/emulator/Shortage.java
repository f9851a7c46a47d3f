package io.nodekeel.gcp.emulator;

/** Why a group's new instances get no VM. */
public enum Shortage {
  NONE(""),
  STOCKOUT("ZONE_RESOURCE_POOL_EXHAUSTED"),
  QUOTA("QUOTA_EXCEEDED"),
  /** They wait without an error. */
  SILENT("");

  final String code;

  Shortage(String code) {
    this.code = code;
  }
}
