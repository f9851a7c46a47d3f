package io.nodekeel.nebius.internal.rpc;

import com.google.rpc.Code;
import com.google.rpc.Status;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.nebius.internal.wire.common.NotEnoughResources;
import io.nodekeel.nebius.internal.wire.common.QuotaFailure;
import io.nodekeel.nebius.internal.wire.common.ServiceError;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * What an error of the service means for us. It goes by the error's detail where there is one,
 * since the status code that comes with each detail is not documented.
 *
 * @param repeatCall whether the same call is worth making again at once
 * @param malformed whether the service objects to the form of the request
 */
public record ClassifiedError(CloudError error, boolean repeatCall, boolean malformed) {
  private static final int LONGEST_MESSAGE = 500;

  /** Classifies the status of a call, an operation or an event. */
  public static ClassifiedError of(Status status) {
    ServiceError detail = detailOf(status);
    Code code = Objects.requireNonNullElse(Code.forNumber(status.getCode()), Code.UNKNOWN);
    CloudError.Kind plain = kindOf(detail).orElseGet(() -> kindOf(code));
    CloudError.Kind kind = plain.isRetryable() ? retryKind(plain, detail) : plain;
    boolean repeatCall =
        switch (detail.getRetryType()) {
          case CALL -> true;
          case UNIT_OF_WORK, NOTHING -> false;
          case UNSPECIFIED, UNRECOGNIZED ->
              kind == CloudError.Kind.THROTTLED
                  || (kind == CloudError.Kind.TRANSIENT
                      && (code == Code.UNAVAILABLE || code == Code.DEADLINE_EXCEEDED));
        };
    return new ClassifiedError(
        new CloudError(kind, describe(code, status, detail)),
        repeatCall,
        detail.hasBadRequest() || detail.hasOutOfRange() || code == Code.INVALID_ARGUMENT);
  }

  private static ServiceError detailOf(Status status) {
    return status.getDetailsList().stream()
        .flatMap(detail -> Protos.unpack(detail, ServiceError.class).stream())
        .findFirst()
        .orElse(ServiceError.getDefaultInstance());
  }

  private static Optional<CloudError.Kind> kindOf(ServiceError detail) {
    return Optional.ofNullable(
        switch (detail.getDetailsCase()) {
          case BAD_REQUEST, OUT_OF_RANGE -> CloudError.Kind.INVALID;
          case PERMISSION_DENIED -> CloudError.Kind.DENIED;
          case RESOURCE_NOT_FOUND -> CloudError.Kind.NOT_FOUND;
          case RESOURCE_CONFLICT, OPERATION_ABORTED, OPERATION_CONFLICT, BAD_RESOURCE_STATE ->
              CloudError.Kind.CONFLICT;
          case TOO_MANY_REQUESTS -> CloudError.Kind.THROTTLED;
          case QUOTA_FAILURE -> CloudError.Kind.QUOTA;
          case NOT_ENOUGH_RESOURCES -> CloudError.Kind.OUT_OF_CAPACITY;
          case DETAILS_NOT_SET -> null;
        });
  }

  private static CloudError.Kind kindOf(Code code) {
    return switch (code) {
      case INVALID_ARGUMENT, OUT_OF_RANGE, UNIMPLEMENTED -> CloudError.Kind.INVALID;
      case UNAUTHENTICATED, PERMISSION_DENIED -> CloudError.Kind.DENIED;
      case NOT_FOUND -> CloudError.Kind.NOT_FOUND;
      case ABORTED, FAILED_PRECONDITION, ALREADY_EXISTS -> CloudError.Kind.CONFLICT;
      case RESOURCE_EXHAUSTED -> CloudError.Kind.THROTTLED;
      default -> CloudError.Kind.TRANSIENT;
    };
  }

  /** Keeps the engine from repeating a request that the service says not to. */
  private static CloudError.Kind retryKind(CloudError.Kind kind, ServiceError detail) {
    return switch (detail.getRetryType()) {
      case UNIT_OF_WORK -> CloudError.Kind.CONFLICT;
      case NOTHING -> CloudError.Kind.INVALID;
      case CALL, UNSPECIFIED, UNRECOGNIZED -> kind;
    };
  }

  private static String describe(Code code, Status status, ServiceError detail) {
    List<String> facts = new ArrayList<>();
    facts.add(status.getMessage());
    detail
        .getBadRequest()
        .getViolationsList()
        .forEach(violation -> facts.add(violation.getField() + " " + violation.getMessage()));
    for (QuotaFailure.Violation violation : detail.getQuotaFailure().getViolationsList()) {
      facts.add(
          "quota %s allows %s, not %s"
              .formatted(violation.getQuota(), violation.getLimit(), violation.getRequested()));
    }
    for (NotEnoughResources.Violation violation :
        detail.getNotEnoughResources().getViolationsList()) {
      facts.add(violation.getMessage());
      facts.add(violation.getRequested().isEmpty() ? "" : "requested " + violation.getRequested());
    }
    if (detail.hasOutOfRange()) {
      facts.add("the limit is " + detail.getOutOfRange().getLimit());
    }
    if (detail.hasPermissionDenied()) {
      facts.add("no permission on " + detail.getPermissionDenied().getResourceId());
    }
    facts.removeIf(String::isBlank);
    return code + (facts.isEmpty() ? "" : ": " + quotable(String.join("; ", facts)));
  }

  /** The service's own words, unless they may quote a cloud-init text, which often holds keys. */
  public static String quotable(String text) {
    return text.contains("cloud_init") || text.length() > LONGEST_MESSAGE
        ? "the service's text is withheld, as it may quote cloud-init data"
        : text;
  }
}
