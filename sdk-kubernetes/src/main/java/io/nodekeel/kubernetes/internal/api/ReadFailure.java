package io.nodekeel.kubernetes.internal.api;

import static java.net.HttpURLConnection.HTTP_FORBIDDEN;

import io.nodekeel.kubernetes.internal.PlainText;
import io.nodekeel.kubernetes.internal.kind.Kind;

/**
 * Why a kind cannot be read.
 *
 * @param denied whether the server forbids it, so that waiting will not help
 * @param cause a clause for the reasons of pods and nodes, which stays the same from try to try
 * @param detail what went wrong the last time
 */
public record ReadFailure(Kind<?> kind, boolean denied, String cause, String detail) {
  /** {@code verbs} are those that the reader needs. */
  public static ReadFailure of(Kind<?> kind, String verbs, Throwable failure) {
    boolean denied = ApiServer.statusOf(failure) == HTTP_FORBIDDEN;
    String cause;
    if (!denied) {
      cause = "reading " + kind + " keeps failing";
    } else if (failure instanceof ApiServer.DiscoveryException) {
      cause = "the permission to get the path /apis/" + kind.group() + "/* is missing";
    } else {
      cause =
          "the permission to %s %s in the API group \"%s\" is missing"
              .formatted(verbs, kind.plural(), kind.group());
    }
    return new ReadFailure(
        kind,
        denied,
        cause,
        failure instanceof RuntimeException ordinary
            ? ApiServer.describe(ordinary)
            : PlainText.of(failure.toString()));
  }

  /** Sentences on what is wrong and on what follows from it. */
  public String warning() {
    return "Cannot read %s: %s (%s). Meanwhile %s."
        .formatted(kind, cause, detail, kind.whileUnreadable().orElse("nothing is scaled"));
  }
}
