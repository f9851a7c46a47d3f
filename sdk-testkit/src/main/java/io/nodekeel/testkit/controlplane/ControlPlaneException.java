package io.nodekeel.testkit.controlplane;

import org.jspecify.annotations.Nullable;

/** A component is missing or did not start. The message names it and quotes the end of its log. */
public final class ControlPlaneException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  ControlPlaneException(String message) {
    super(message);
  }

  ControlPlaneException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
