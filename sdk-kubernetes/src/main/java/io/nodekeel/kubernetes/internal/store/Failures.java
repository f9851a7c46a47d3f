package io.nodekeel.kubernetes.internal.store;

import com.google.common.base.Throwables;
import io.fabric8.kubernetes.client.KubernetesClientException;

/** Words for a failed call to the API server. */
public final class Failures {
  private Failures() {}

  /** The server's own sentence, or else the root cause; never the request's body. */
  public static String describe(RuntimeException failure) {
    if (failure instanceof KubernetesClientException refusal
        && refusal.getStatus() != null
        && refusal.getStatus().getMessage() != null) {
      return refusal.getStatus().getMessage();
    }
    Throwable root = Throwables.getRootCause(failure);
    return root instanceof KubernetesClientException
        ? String.valueOf(root.getMessage())
        : root.toString();
  }
}
