package io.nodekeel.api.provider;

/** How a group's machines are bought. Later releases may add constants. */
public enum CapacityType {
  ON_DEMAND,
  /** Cheaper, but the cloud may take them back. Work that cannot be evicted is kept off them. */
  SPOT,
  /** Paid for already, and so filled first. */
  RESERVED
}
