package io.nodekeel.gcp.emulator;

/** What can go wrong with one call. */
public enum CallFault {
  /** HTTP 503, with no effect. */
  UNAVAILABLE,
  /** HTTP 403, with the reason {@code rateLimitExceeded}. */
  RATE_LIMITED,
  /** HTTP 429. */
  TOO_MANY_REQUESTS,
  /** HTTP 403, for a missing permission. */
  FORBIDDEN,
  /** HTTP 401, which quotes the token. */
  UNAUTHENTICATED,
  /** The call takes effect, and the connection is closed. */
  LOST_REPLY,
  /** No effect, and no reply until the emulator is healed. */
  HANG,
  /** The operation ends in {@code QUOTA_EXCEEDED}. */
  OPERATION_OVER_QUOTA,
  /** The operation ends in {@code INTERNAL_ERROR}, without an HTTP status. */
  OPERATION_FAILS
}
