package io.nodekeel.kubernetes.internal.autoscaling;

import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.kubernetes.internal.constraints.PodConstraints;
import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.objects.PodTemplateInfo;
import io.nodekeel.kubernetes.internal.source.RequestState;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** How many pods of which shape a CapacityBuffer stands for. */
sealed interface BufferSize {
  /** {@code generation} is that of the template's owner. */
  record Resolved(PodTemplateInfo template, int pods, long generation) implements BufferSize {}

  /**
   * The buffer gets no room.
   *
   * @param reason for its condition
   * @param cause a clause
   */
  record Unresolved(String reason, String cause) implements BufferSize {}

  static BufferSize of(CapacityBufferInfo buffer, Lister lister) {
    String failed = "ResolutionFailed";
    CapacityBufferInfo.Spec spec = buffer.spec();
    if (spec == null) {
      return new Unresolved(failed, "it is malformed: " + buffer.flaw());
    }
    Optional<TemplateOwner> owner = lister.find(spec.ownerKind(), spec.ownerKey());
    PodTemplateInfo template = owner.map(TemplateOwner::template).orElse(null);
    if (template == null) {
      String missing =
          spec.ownerKind() == TemplateOwner.POD_TEMPLATE
              ? "PodTemplateNotFound"
              : "ScalableRefNotFound";
      return new Unresolved(
          owner.isPresent() ? failed : missing,
          TemplateOwner.lack(spec.ownerKind(), spec.ownerKey(), owner));
    }
    OptionalLong cap = cap(spec.limits(), template.pod().constraints());
    if (cap.isEmpty() && !spec.limits().isEmpty()) {
      return new Unresolved(failed, "its pods ask for none of the resources in spec.limits");
    }
    long pods = cap.orElse(Long.MAX_VALUE);
    if (spec.replicas().isPresent() || spec.percentage().isPresent()) {
      long share = ((long) spec.percentage().orElse(0) * owner.orElseThrow().replicas() + 99) / 100;
      pods = Math.min(pods, Math.max(spec.replicas().orElse(0), share));
    }
    return pods > RequestState.MAX_PODS
        ? new Unresolved(
            failed, "it asks for " + pods + " pods, and the most is " + RequestState.MAX_PODS)
        : new Resolved(template, (int) pods, owner.orElseThrow().generation());
  }

  /** How many pods stay within the limits; empty if none of them applies. */
  private static OptionalLong cap(Map<String, BigDecimal> limits, PodConstraints pod) {
    return limits.entrySet().stream()
        .filter(limit -> asked(limit.getKey(), pod).signum() > 0)
        .map(limit -> limit.getValue().divide(asked(limit.getKey(), pod), 0, RoundingMode.FLOOR))
        .mapToLong(pods -> pods.min(BigDecimal.valueOf(Long.MAX_VALUE)).longValue())
        .min();
  }

  private static BigDecimal asked(String resource, PodConstraints pod) {
    PodShape shape = pod.shape();
    if (resource.equals(shape.gpus().resource())) {
      return BigDecimal.valueOf(pod.gpuCharge().orElse(shape.gpus().devices()));
    }
    return switch (resource) {
      case "cpu" -> BigDecimal.valueOf(shape.requests().cpuMillis(), 3);
      case "memory" -> BigDecimal.valueOf(shape.requests().memoryBytes());
      default -> BigDecimal.valueOf(shape.requests().amountOf(resource));
    };
  }
}
