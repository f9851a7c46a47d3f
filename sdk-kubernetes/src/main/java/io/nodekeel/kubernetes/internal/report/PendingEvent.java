package io.nodekeel.kubernetes.internal.report;

import io.fabric8.kubernetes.api.model.ObjectReference;

/** A Kubernetes event that has yet to be written. */
record PendingEvent(ObjectReference subject, boolean warning, String reason, String message) {
  static PendingEvent normal(ObjectReference subject, String reason, String message) {
    return new PendingEvent(subject, false, reason, message);
  }

  static PendingEvent warning(ObjectReference subject, String reason, String message) {
    return new PendingEvent(subject, true, reason, message);
  }
}
