package io.nodekeel.gcp.machinepool;

import com.google.common.base.Joiner;
import io.fabric8.kubernetes.api.model.StatusBuilder;
import io.fabric8.kubernetes.api.model.admission.v1.AdmissionResponseBuilder;
import io.fabric8.kubernetes.api.model.admission.v1.AdmissionReviewBuilder;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.List;
import java.util.Map;

/**
 * A validating admission webhook without a server: the host passes in what the API server posted,
 * and sends back the answer with status 200. Register it for CREATE and UPDATE. It allows other
 * kinds and operations, and pools that are not opted in. Immutable and thread-safe.
 */
public final class PoolAdmissionHandler {
  private final KubernetesSerialization json = new KubernetesSerialization();
  private final PoolValidator validator = PoolValidator.create();

  private PoolAdmissionHandler() {}

  public static PoolAdmissionHandler create() {
    return new PoolAdmissionHandler();
  }

  /**
   * Answers the JSON of an {@code AdmissionReview} with that of another.
   *
   * @throws IllegalArgumentException if the body holds no request; answer that with status 400
   */
  public String handle(String body) {
    Map<?, ?> request = requestIn(body);
    AdmissionResponseBuilder response =
        new AdmissionResponseBuilder()
            .withUid(String.valueOf(request.get("uid")))
            .withAllowed(true);
    List<PoolProblem> problems = problemsOf(request);
    if (!problems.isEmpty()) {
      response
          .withAllowed(false)
          .withStatus(
              new StatusBuilder()
                  .withStatus("Failure")
                  .withCode(403)
                  .withReason("Forbidden")
                  .withMessage(Joiner.on("; ").join(problems))
                  .build());
    }
    return json.asJson(new AdmissionReviewBuilder().withResponse(response.build()).build());
  }

  private List<PoolProblem> problemsOf(Map<?, ?> request) {
    if (!(request.get("object") instanceof Map<?, ?> object)
        || !"GCPMachinePool".equals(object.get("kind"))
        || (request.get("subResource") instanceof String part && !part.isEmpty())
        || !isOptedIn(object)) {
      return List.of();
    }
    try {
      GcpMachinePool pool = json.convertValue(object, GcpMachinePool.class);
      return request.get("oldObject") instanceof Map<?, ?> old && isOptedIn(old)
          ? validator.validateUpdate(json.convertValue(old, GcpMachinePool.class), pool)
          : validator.validateCreate(pool);
    } catch (IllegalArgumentException wrongTypes) {
      return validator.validateManifest(object);
    }
  }

  private static boolean isOptedIn(Map<?, ?> pool) {
    return pool.get("metadata") instanceof Map<?, ?> metadata
        && metadata.get("labels") instanceof Map<?, ?> labels
        && "true".equals(labels.get(GcpMachinePool.MANAGED_LABEL));
  }

  private Map<?, ?> requestIn(String body) {
    Map<?, ?> review;
    try {
      review = json.unmarshal(body, Map.class);
    } catch (RuntimeException mayQuoteTheBody) {
      throw new IllegalArgumentException("the body is not an AdmissionReview in JSON");
    }
    if (review != null
        && review.get("request") instanceof Map<?, ?> request
        && request.get("uid") != null) {
      return request;
    }
    throw new IllegalArgumentException("the AdmissionReview has no request");
  }
}
