package io.nodekeel.kubernetes.internal.parse;

import static com.google.common.base.Strings.isNullOrEmpty;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.api.model.Volume;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.Pod.Spot;
import io.nodekeel.kubernetes.internal.constraints.PodConstraints;
import io.nodekeel.kubernetes.internal.constraints.PodPreferences;
import io.nodekeel.kubernetes.internal.kind.KindParser;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import io.nodekeel.kubernetes.internal.objects.Annotations;
import io.nodekeel.kubernetes.internal.objects.ClaimReferences;
import io.nodekeel.kubernetes.internal.objects.EvictionPolicy;
import io.nodekeel.kubernetes.internal.objects.GangAnnotations;
import io.nodekeel.kubernetes.internal.objects.GroupMembership;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.objects.Nominator;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.objects.PodInfo.Demand;
import io.nodekeel.kubernetes.internal.objects.PodInfo.Health;
import io.nodekeel.kubernetes.internal.objects.PodInfo.Stage;
import io.nodekeel.kubernetes.internal.objects.ScheduledCondition;
import io.nodekeel.kubernetes.internal.objects.Schedulers;
import io.nodekeel.kubernetes.internal.source.GangSource;
import io.nodekeel.kubernetes.internal.source.GangSource.PodRole;
import io.nodekeel.scheduling.model.GoDuration;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** Parses a pod, with the help of the gang source that claims it. Thread-safe. */
final class PodParser {
  private final List<GangSource> sources;

  PodParser(List<GangSource> sources) {
    this.sources = sources;
  }

  KindParser<PodInfo> forKind() {
    return KindParser.of(Kinds.POD, Pod.class, (pod, context) -> read(pod, null, context))
        .withFallback(this::unreadable);
  }

  private @Nullable PodInfo read(Pod pod, @Nullable String knownFlaw, ParseContext context) {
    PodSpec spec = requireNonNullElse(pod.getSpec(), new PodSpec());
    PodStatus status = requireNonNullElse(pod.getStatus(), new PodStatus());
    if ("Succeeded".equals(status.getPhase()) || "Failed".equals(status.getPhase())) {
      return null;
    }
    PodRole role = roleOf(context);
    if (role == PodRole.PLACEHOLDER) {
      return null;
    }
    boolean reservation = role == PodRole.GPU_RESERVATION;
    // A source may be what failed on a malformed pod, so it is not asked again.
    GangSource source = knownFlaw == null ? sourceOf(spec, context) : null;
    EvictionPolicy evictionPolicy =
        reservation ? EvictionPolicy.NODE_BOUND : EvictionPolicy.read(pod, spec, status, context);
    String flaw = knownFlaw;
    PodConstraints constraints = PodConstraints.NONE;
    GangAnnotations gangAnnotations = GangAnnotations.NONE;
    try {
      // What is read before a failure is kept, so that the pod still takes its room.
      constraints =
          PodConstraints.read(
              spec, status, source == null || source.evaluatesTopologySpread(), context);
      if (source == null
          && sources.stream().anyMatch(each -> isInForeignGroup(each, spec, context))) {
        constraints =
            constraints.withShape(
                constraints
                    .shape()
                    .withUnevaluatedConstraint(
                        "a pod group of the scheduler " + spec.getSchedulerName()));
      }
      if (reservation) {
        // The device is counted once, from the pods that share it.
        constraints = constraints.withGpus(GpuRequest.NONE, OptionalDouble.empty());
      } else if (source != null) {
        constraints = source.adjust(pod, constraints);
        gangAnnotations = GangAnnotations.read(context);
      }
    } catch (IllegalArgumentException | ArithmeticException e) {
      flaw = context.malformed(e);
    }
    GroupMembership membership = null;
    try {
      if (source != null && !reservation) {
        membership = source.membershipOf(pod, gangAnnotations, context);
      }
    } catch (IllegalArgumentException e) {
      flaw = context.malformed(e);
    }
    if (flaw != null) {
      flaw = "it is malformed: " + flaw;
      evictionPolicy = evictionPolicy.forbiddenBecause(flaw);
    }
    Stage stage = stage(spec, status, source, context);
    String nominated = context.text(status.getNominatedNodeName());
    boolean steered = Nominator.isUs(pod);
    return new PodInfo(
        context.key(),
        context.namespace(),
        context.uid(),
        knownFlaw == null ? context.createdAt() : Instant.EPOCH,
        stage,
        stage == Stage.BOUND ? ScheduledCondition.NONE : ScheduledCondition.read(status, context),
        health(status),
        context.text(spec.getNodeName()),
        steered ? "" : nominated,
        steered && stage != Stage.BOUND ? nominated : "",
        ParseContext.time(pod.getMetadata().getDeletionTimestamp()).orElse(null),
        context.labels(),
        EvictionPolicy.controllerOf(pod).map(context::share).orElse(null),
        requireNonNullElse(spec.getPriority(), 0),
        context.share(evictionPolicy.nodeBound() ? constraints.onAnyNode() : constraints),
        flaw == null && !evictionPolicy.nodeBound()
            ? PodPreferences.read(spec, source == null || source.evaluatesTopologySpread(), context)
            : PodPreferences.NONE,
        context.share(evictionPolicy),
        context.share(
            flaw == null
                ? new Demand(
                    delay(context),
                    null,
                    preempts(spec, source),
                    spot(context),
                    Schedulers.nameOf(spec))
                : new Demand(
                    Duration.ZERO, flaw, /* preempts= */ false, Spot.UNSTATED, Schedulers.DEFAULT)),
        volumeClaims(pod, spec, context),
        ClaimReferences.read(spec, status, context),
        Annotations.consumedRequest(context),
        membership);
  }

  /** Keeps where the pod is and no more, which is enough to hold its node. */
  private @Nullable PodInfo unreadable(
      GenericKubernetesResource object, String flaw, ParseContext context) {
    Object nodeName = object.get("spec", "nodeName");
    Object phase = object.get("status", "phase");
    Pod bare =
        new PodBuilder()
            .withNewMetadata()
            .withName(object.getMetadata().getName())
            .endMetadata()
            .withNewSpec()
            .withNodeName(Objects.toString(nodeName, ""))
            .endSpec()
            .withNewStatus()
            .withPhase(Objects.toString(phase, ""))
            .endStatus()
            .build();
    return read(bare, flaw, context);
  }

  private static Stage stage(
      PodSpec spec, PodStatus status, @Nullable GangSource source, ParseContext pod) {
    if (!isNullOrEmpty(spec.getNodeName())) {
      return Stage.BOUND;
    }
    if (source != null && source.waitsForRoom(spec, status, pod)) {
      return Stage.UNSCHEDULABLE;
    }
    if (!spec.getSchedulingGates().isEmpty()) {
      return Stage.GATED;
    }
    return ScheduledCondition.hasReason(status, "Unschedulable")
        ? Stage.UNSCHEDULABLE
        : Stage.NOT_ATTEMPTED;
  }

  /**
   * Gang plug-ins refuse pods before preemption is tried, and other schedulers have their own
   * rules.
   */
  private static boolean preempts(PodSpec spec, @Nullable GangSource source) {
    return Schedulers.isDefault(spec)
        && (source == null || source.placesPodByPod())
        && !"Never".equals(spec.getPreemptionPolicy());
  }

  private static Duration delay(ParseContext context) {
    String delay = context.annotation(Annotations.SCALE_UP_DELAY);
    if (delay.isEmpty()) {
      return Duration.ZERO;
    }
    Optional<Duration> length = GoDuration.tryParse(delay).map(GoDuration::toDuration);
    if (length.isEmpty()) {
      context.warn(
          "Malformed",
          "Pod "
              + context.key()
              + " has no scale-up delay, since "
              + Annotations.isNot(Annotations.SCALE_UP_DELAY, delay, "a duration such as 90s")
              + ".");
    }
    return length.filter(each -> !each.isNegative()).orElse(Duration.ZERO);
  }

  private static Spot spot(ParseContext context) {
    String value = context.annotation(Annotations.SPOT);
    Spot spot = GangAnnotations.spotOf(value);
    if (spot == Spot.FORBIDDEN && !value.equals("false")) {
      context.warn(
          "Malformed",
          "Pod "
              + context.key()
              + " is kept off Spot, since "
              + Annotations.isNot(Annotations.SPOT, value, "true or false")
              + ".");
    }
    return spot;
  }

  private static Health health(PodStatus status) {
    if ("Pending".equals(status.getPhase())) {
      return Health.NOT_STARTED;
    }
    // A kubelet always reports conditions, so a pod without any comes from an abridged dump.
    return status.getConditions().isEmpty()
            || status.getConditions().stream()
                .anyMatch(each -> "Ready".equals(each.getType()) && "True".equals(each.getStatus()))
        ? Health.READY
        : Health.NOT_READY;
  }

  private static ImmutableList<String> volumeClaims(Pod pod, PodSpec spec, ParseContext context) {
    ImmutableSet.Builder<String> claims = ImmutableSet.builder();
    for (Volume volume : spec.getVolumes()) {
      if (volume.getPersistentVolumeClaim() != null) {
        claims.add(context.sibling(volume.getPersistentVolumeClaim().getClaimName()));
      } else if (volume.getEphemeral() != null) {
        claims.add(context.sibling(pod.getMetadata().getName() + "-" + volume.getName()));
      }
    }
    return claims.build().asList();
  }

  private PodRole roleOf(ParseContext pod) {
    for (GangSource source : sources) {
      PodRole role = source.roleOf(pod);
      if (role != PodRole.WORKLOAD) {
        return role;
      }
    }
    return PodRole.WORKLOAD;
  }

  private @Nullable GangSource sourceOf(PodSpec spec, ParseContext pod) {
    for (GangSource source : sources) {
      if (source.claims(spec, pod)) {
        return source;
      } else if (isInForeignGroup(source, spec, pod)) {
        return null;
      }
    }
    return null;
  }

  /**
   * Whether a pod that the source does not claim is in one of its gangs all the same, and so is not
   * a loose pod.
   */
  private static boolean isInForeignGroup(GangSource source, PodSpec spec, ParseContext pod) {
    return !Schedulers.isDefault(spec) && source.namesGroup(pod);
  }
}
