package io.nodekeel.kubernetes.internal.report;

import io.fabric8.kubernetes.api.model.ObjectReference;

/** Something to tell in an event. */
record Happening(ObjectReference subject, boolean warning, String reason, String message) {
  static Happening normal(ObjectReference subject, String reason, String message) {
    return new Happening(subject, false, reason, message);
  }

  static Happening warning(ObjectReference subject, String reason, String message) {
    return new Happening(subject, true, reason, message);
  }
}
