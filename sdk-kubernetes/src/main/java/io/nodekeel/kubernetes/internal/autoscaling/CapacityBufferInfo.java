package io.nodekeel.kubernetes.internal.autoscaling;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.Quantity;
import io.nodekeel.kubernetes.internal.kind.Fields;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import io.nodekeel.kubernetes.internal.source.RequestState;
import io.nodekeel.scheduling.resources.ResourceLists;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A CapacityBuffer of the strategy that is served.
 *
 * @param spec null if it is malformed
 * @param flaw why it is
 * @param reported those fields of its status that are not conditions
 */
public record CapacityBufferInfo(
    ObservedStatus status,
    ImmutableMap<String, Object> reported,
    Instant createdAt,
    @Nullable Spec spec,
    String flaw)
    implements ObjectInfo {
  static final String STRATEGY = "buffer.x-k8s.io/active-capacity";

  /**
   * Its size, and the object that gives its shape.
   *
   * @param limits by resource name, in cores, bytes or devices
   */
  record Spec(
      Kind<TemplateOwner> ownerKind,
      String ownerKey,
      OptionalInt replicas,
      OptionalInt percentage,
      ImmutableMap<String, BigDecimal> limits) {}

  static @Nullable CapacityBufferInfo read(GenericKubernetesResource object, ParseContext context) {
    Fields spec = Fields.of(object, "spec");
    if (object.isMarkedForDeletion()
        || !Set.of("", STRATEGY).contains(spec.get("provisioningStrategy").text())) {
      return null;
    }
    ObservedStatus status = ObservedStatus.read(object, context);
    ImmutableMap.Builder<String, Object> reported = ImmutableMap.builder();
    Fields.of(object, "status")
        .map()
        .forEach(
            (name, value) -> {
              if (value != null && !name.equals("conditions")) {
                reported.put(name.toString(), value);
              }
            });
    try {
      return new CapacityBufferInfo(
          status, reported.buildOrThrow(), context.createdAt(), spec(spec, context), "");
    } catch (IllegalArgumentException | ArithmeticException e) {
      return new CapacityBufferInfo(
          status, reported.buildOrThrow(), context.createdAt(), null, context.malformed(e));
    }
  }

  private static Spec spec(Fields spec, ParseContext context) {
    Fields template = spec.get("podTemplateRef");
    Fields scalable = spec.get("scalableRef");
    checkArgument(
        template.isPresent() != scalable.isPresent(),
        "it needs either spec.podTemplateRef or spec.scalableRef");
    OptionalInt replicas = spec.get("replicas").optionalInteger(0);
    OptionalInt percentage =
        scalable.isPresent() ? spec.get("percentage").optionalInteger(0) : OptionalInt.empty();
    ImmutableMap.Builder<String, BigDecimal> limits = ImmutableMap.builder();
    for (Object name : spec.get("limits").map().keySet()) {
      Fields limit = spec.get("limits").get(name.toString());
      BigDecimal amount = ResourceLists.amountOf(new Quantity(limit.requiredText()));
      checkArgument(amount.signum() >= 0, "%s is negative", limit.path());
      limits.put(name.toString(), amount);
    }
    checkArgument(
        replicas.isPresent() || percentage.isPresent() || !spec.get("limits").map().isEmpty(),
        "it needs spec.replicas, spec.limits or, with spec.scalableRef, spec.percentage");
    return new Spec(
        template.isPresent() ? TemplateOwner.POD_TEMPLATE : workloadKind(scalable),
        context.sibling((template.isPresent() ? template : scalable).get("name").requiredText()),
        replicas,
        percentage,
        limits.buildOrThrow());
  }

  private static Kind<TemplateOwner> workloadKind(Fields reference) {
    String name = reference.get("kind").requiredText();
    String group = reference.get("apiGroup").text();
    return TemplateOwner.WORKLOADS.stream()
        .filter(kind -> kind.name().equals(name) && (group.isEmpty() || kind.group().equals(group)))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "spec.scalableRef names a %s, and only Kubernetes' own %s are read; use spec.podTemplateRef"
                        .formatted(
                            group.isEmpty() ? name : name + "." + group,
                            TemplateOwner.WORKLOADS.stream()
                                .map(Kind::name)
                                .collect(joining(", ")))));
  }

  String id() {
    return RequestState.idOf(AutoscalingKinds.CAPACITY_BUFFER, status.key());
  }

  @Override
  public List<String> indexKeys() {
    return List.of(AutoscalingKinds.ANSWERED);
  }
}
