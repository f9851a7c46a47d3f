package io.nodekeel.gcp.internal.api;

import static com.google.common.base.Strings.nullToEmpty;
import static io.nodekeel.api.provider.CloudError.Kind.CONFLICT;
import static io.nodekeel.api.provider.CloudError.Kind.DENIED;
import static io.nodekeel.api.provider.CloudError.Kind.INVALID;
import static io.nodekeel.api.provider.CloudError.Kind.NOT_FOUND;
import static io.nodekeel.api.provider.CloudError.Kind.OUT_OF_CAPACITY;
import static io.nodekeel.api.provider.CloudError.Kind.QUOTA;
import static io.nodekeel.api.provider.CloudError.Kind.THROTTLED;
import static io.nodekeel.api.provider.CloudError.Kind.TRANSIENT;

import com.google.api.client.http.HttpResponseException;
import com.google.auth.Retryable;
import com.google.cloud.compute.v1.Errors;
import com.google.cloud.compute.v1.Operation;
import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import com.google.common.collect.Lists;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Classes Compute's errors by what to do next. */
public final class Failures {
  private static final int MAX_MESSAGE = 500;
  private static final Pattern RATE_LIMIT =
      Pattern.compile(
          "(?i)rate_?limit_?exceeded|CONCURRENT_OPERATIONS_QUOTA|OPERATION_RATE_EXCEEDED");
  private static final Pattern STOCKOUT =
      Pattern.compile("RESOURCE_POOL_EXHAUSTED|INSUFFICIENT_CAPACITY|IP_SPACE_EXHAUSTED");
  private static final Pattern FULL_RESERVATION =
      Pattern.compile(
          "does not currently have sufficient capacity|does not have available resources"
              + "|No available resources in specified reservations|are fully consumed"
              + "|reservation to be in READY state");
  private static final Pattern BAD_TEMPLATE =
      Pattern.compile(
          "(?i)reservation|constraints/compute\\.|Unsupported TPU|is incorrect for the requested");

  private Failures() {}

  /** The last error that has a known cause, or else the first, as one of the kind {@code other}. */
  public static Optional<CloudError> mostSpecific(List<Errors> errors, CloudError.Kind other) {
    for (Errors error : Lists.reverse(errors)) {
      Optional<CloudError.Kind> kind = kindOf(error.getCode(), error.getMessage());
      if (kind.isPresent()) {
        return Optional.of(new CloudError(kind.get(), describe(error)));
      }
    }
    return errors.stream().findFirst().map(error -> new CloudError(other, describe(error)));
  }

  /** An operation may carry errors without an HTTP status, or the reverse. */
  static Optional<CloudError> of(Operation done) {
    int status = done.getHttpErrorStatusCode();
    if (!done.hasError() && status < 400) {
      return Optional.empty();
    }
    CloudError.Kind kind = kindOf(status);
    return mostSpecific(done.getError().getErrorsList(), kind)
        .or(
            () ->
                Optional.of(
                    new CloudError(kind, "the operation failed: " + done.getHttpErrorMessage())));
  }

  /** The client's exception is not kept as a cause, because it holds the whole reply. */
  static CloudException of(String action, Throwable thrown) {
    List<Throwable> chain = Throwables.getCausalChain(thrown);
    for (Throwable cause : chain) {
      if (cause instanceof HttpResponseException reply) {
        // An error of the token endpoint is about the credentials, whatever its status.
        boolean ofToken =
            reply.getStatusCode() < 429 && chain.stream().anyMatch(Retryable.class::isInstance);
        return of(action, ofToken ? 401 : reply.getStatusCode(), nullToEmpty(reply.getContent()));
      }
    }
    Throwable root = Throwables.getRootCause(thrown);
    String cause = root instanceof IOException ? root.toString() : root.getClass().getSimpleName();
    return new CloudException(TRANSIENT, "cannot " + action + ": " + cause);
  }

  private static CloudException of(String action, int status, String body) {
    if (status == 401) {
      return new CloudException(DENIED, "cannot " + action + ": the credentials were refused");
    }
    CloudError.Kind kind = kindOf(status);
    if (status == 403 && RATE_LIMIT.matcher(body).find()) {
      kind = THROTTLED;
    } else if (status == 403 && body.contains("\"quotaExceeded\"")) {
      kind = QUOTA;
    } else if (body.contains("\"resourceNotReady\"")) {
      kind = TRANSIENT;
    }
    return new CloudException(kind, "cannot " + action + ": HTTP " + status + messageIn(body));
  }

  private static String messageIn(String body) {
    try {
      JsonObject error = JsonParser.parseString(body).getAsJsonObject().getAsJsonObject("error");
      return ": " + shorten(error.get("message").getAsString());
    } catch (RuntimeException notFromCompute) {
      return "";
    }
  }

  private static Optional<CloudError.Kind> kindOf(String code, String message) {
    if (RATE_LIMIT.matcher(code).find()) {
      return Optional.of(THROTTLED);
    } else if (STOCKOUT.matcher(code).find() || FULL_RESERVATION.matcher(message).find()) {
      return Optional.of(OUT_OF_CAPACITY);
    } else if (code.contains("QUOTA")) {
      return Optional.of(QUOTA);
    } else if (code.contains("PERMISSIONS_ERROR")) {
      return Optional.of(DENIED);
    }
    return BAD_TEMPLATE.matcher(message).find() ? Optional.of(INVALID) : Optional.empty();
  }

  private static CloudError.Kind kindOf(int status) {
    return switch (status) {
      case 401, 403 -> DENIED;
      case 404 -> NOT_FOUND;
      case 408 -> TRANSIENT;
      case 409, 412 -> CONFLICT;
      case 429 -> THROTTLED;
      default -> status / 100 == 4 ? INVALID : TRANSIENT;
    };
  }

  private static String describe(Errors error) {
    return error.getCode() + ": " + shorten(error.getMessage());
  }

  /** A refusal of metadata may quote it, and it holds the node's join token. */
  private static String shorten(String message) {
    return message.contains("properties.metadata") || message.contains("user-data")
        ? "the template's metadata was refused; the reply is withheld, as it may quote secrets"
        : Ascii.truncate(message, MAX_MESSAGE, "...");
  }
}
