package io.nodekeel.scheduling.validation;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Strings.isNullOrEmpty;
import static com.google.common.base.Strings.nullToEmpty;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.StatusBuilder;
import io.fabric8.kubernetes.api.model.admission.v1.AdmissionRequest;
import io.fabric8.kubernetes.api.model.admission.v1.AdmissionResponseBuilder;
import io.fabric8.kubernetes.api.model.admission.v1.AdmissionReview;
import io.nodekeel.scheduling.constants.KaiDefaults;
import io.nodekeel.scheduling.internal.Fields;
import io.nodekeel.scheduling.internal.Json;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A validating admission webhook without a server: the host passes in what the API server posted,
 * and sends back the answer with status 200.
 *
 * <p>One handler serves all kinds. It allows other kinds, subresources, and pods of other
 * schedulers. It refuses an object with errors, or one that it cannot read, and passes warnings on
 * to the client. Immutable and thread-safe.
 */
public final class AdmissionHandler {
  private static final int BAD_REQUEST = 400;
  private static final int FORBIDDEN = 403;

  private final KaiValidator validator;
  private final String schedulerName;

  private AdmissionHandler(KaiValidator validator, String schedulerName) {
    this.validator = requireNonNull(validator);
    this.schedulerName = requireNonNull(schedulerName);
  }

  /** A handler that checks the pods of {@code kai-scheduler}. */
  public static AdmissionHandler of(KaiValidator validator) {
    return new AdmissionHandler(validator, KaiDefaults.SCHEDULER_NAME);
  }

  /** A handler for an installation whose scheduler has another name. */
  public AdmissionHandler withSchedulerName(String schedulerName) {
    return new AdmissionHandler(validator, schedulerName);
  }

  /**
   * Answers a review, and leaves it unchanged. An exception from the validator's queue look-up
   * passes through, so that the webhook's failure policy decides.
   *
   * @throws IllegalArgumentException if it holds no request; answer that with status 400
   */
  public AdmissionReview handle(AdmissionReview review) {
    AdmissionRequest request = review.getRequest();
    if (request == null) {
      throw new IllegalArgumentException("the AdmissionReview has no request");
    }
    AdmissionReview answer = new AdmissionReview();
    answer.setResponse(respond(request).withUid(request.getUid()).build());
    return answer;
  }

  /**
   * As {@link #handle(AdmissionReview)}, from the JSON of the request's body to that of the
   * response.
   *
   * @throws IllegalArgumentException if the body is not an AdmissionReview with a request
   */
  public String handle(String body) {
    Map<?, ?> document = Json.read(body, Map.class);
    if (!(document.get("request") instanceof Map<?, ?> fields)) {
      throw new IllegalArgumentException("the AdmissionReview has no request");
    }
    // The objects stay untyped for now, so that a malformed one is refused and not an exception.
    Object object = fields.remove("object");
    Object oldObject = fields.remove("oldObject");
    AdmissionRequest request = Json.convert(fields, AdmissionRequest.class);
    request.setObject(object);
    request.setOldObject(oldObject);
    AdmissionReview review = new AdmissionReview();
    review.setRequest(request);
    return Json.write(handle(review));
  }

  private AdmissionResponseBuilder respond(AdmissionRequest request) {
    Supplier<ValidationResult> check;
    try {
      check = checkFor(request);
    } catch (IllegalArgumentException e) {
      return refuse(BAD_REQUEST, "BadRequest", nullToEmpty(e.getMessage()));
    }
    ValidationResult result = check.get();
    AdmissionResponseBuilder response =
        result.isValid()
            ? new AdmissionResponseBuilder().withAllowed(true)
            : refuse(
                FORBIDDEN,
                "Forbidden",
                result.errors().stream().map(Problem::toString).collect(joining("; ")));
    return response.withWarnings(Lists.transform(result.warnings(), Problem::toString));
  }

  /** Reads the objects now, and leaves the rules for later. */
  private Supplier<ValidationResult> checkFor(AdmissionRequest request) {
    Supplier<ValidationResult> nothing = new ValidationResult.Collector()::result;
    var kind = request.getKind();
    if (kind == null) {
      throw new IllegalArgumentException("the request names no kind");
    }
    String apiVersion =
        (isNullOrEmpty(kind.getGroup()) ? "" : kind.getGroup() + "/") + kind.getVersion();
    Class<? extends HasMetadata> type =
        KaiValidator.typeOf(apiVersion, kind.getKind()).orElse(null);
    String operation = nullToEmpty(request.getOperation());
    if (type == null || !isNullOrEmpty(request.getSubResource()) || operation.equals("CONNECT")) {
      return nothing;
    }
    if (operation.equals("DELETE")) {
      // An object that cannot be read must stay deletable.
      return tryRead(request.getOldObject(), type)
          .<Supplier<ValidationResult>>map(old -> () -> validator.validateDelete(old))
          .orElse(nothing);
    }
    checkArgument(
        operation.equals("CREATE") || operation.equals("UPDATE"),
        "the operation \"%s\" is unknown",
        operation);
    HasMetadata object = read(request.getObject(), type);
    if (object instanceof Pod pod && !schedulerName.equals(Fields.spec(pod).getSchedulerName())) {
      return nothing;
    }
    if (operation.equals("CREATE")) {
      return () -> validator.validateCreate(object);
    }
    // Likewise, it must stay repairable.
    HasMetadata old = tryRead(request.getOldObject(), type).orElse(object);
    return () -> validator.validateUpdate(old, object);
  }

  private static HasMetadata read(@Nullable Object object, Class<? extends HasMetadata> type) {
    if (object == null) {
      throw new IllegalArgumentException("the request has no object");
    }
    return Json.convert(object, type);
  }

  private static Optional<HasMetadata> tryRead(
      @Nullable Object object, Class<? extends HasMetadata> type) {
    try {
      return Optional.of(read(object, type));
    } catch (IllegalArgumentException unreadable) {
      return Optional.empty();
    }
  }

  private static AdmissionResponseBuilder refuse(int code, String reason, String message) {
    return new AdmissionResponseBuilder()
        .withAllowed(false)
        .withStatus(
            new StatusBuilder()
                .withStatus("Failure")
                .withCode(code)
                .withReason(reason)
                .withMessage(message)
                .build());
  }
}
