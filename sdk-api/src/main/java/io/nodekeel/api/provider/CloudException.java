package io.nodekeel.api.provider;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** A call to the cloud failed. The engine treats any other exception as a transient one. */
public final class CloudException extends Exception {
  private static final long serialVersionUID = 1;

  private final CloudError.Kind kind;

  public CloudException(CloudError.Kind kind, String message) {
    this(kind, message, null);
  }

  /** Neither the message nor the cause may carry a secret. */
  public CloudException(CloudError.Kind kind, String message, @Nullable Throwable cause) {
    super(requireNonNull(message), cause);
    this.kind = requireNonNull(kind);
  }

  public CloudError error() {
    return new CloudError(kind, requireNonNull(getMessage()));
  }
}
