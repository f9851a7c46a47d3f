package io.nodekeel.nebius.emulator;

/** A way for a call to go wrong. */
public enum CallFault {
  /** UNAVAILABLE without details, as from a proxy. */
  UNAVAILABLE,
  THROTTLED,
  DENIED,
  /** UNAUTHENTICATED, with a message that quotes the caller's token. */
  UNAUTHENTICATED,
  /** INTERNAL, with the retry type CALL. */
  RETRY_CALL,
  /** UNAVAILABLE, with the retry type UNIT_OF_WORK. */
  RETRY_WORK,
  /** UNAVAILABLE, with the retry type NOTHING. */
  RETRY_NOTHING,
  /** A bad request, with a message that quotes the cloud-init text. */
  BAD_CLOUD_INIT,
  /** The call takes effect, and ends in UNAVAILABLE. */
  LOST_REPLY,
  /** The call is never answered. */
  NO_ANSWER
}
