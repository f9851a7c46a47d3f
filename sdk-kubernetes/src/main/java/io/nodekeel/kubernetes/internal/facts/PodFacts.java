package io.nodekeel.kubernetes.internal.facts;

import static com.google.common.base.Strings.isNullOrEmpty;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.api.model.Volume;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.scheduling.constants.KaiAnnotations;
import io.nodekeel.scheduling.constants.KaiDefaults;
import io.nodekeel.scheduling.constants.KaiLabels;
import io.nodekeel.scheduling.model.GoDuration;
import io.nodekeel.scheduling.resources.DraClaims;
import io.nodekeel.scheduling.resources.GpuRequests;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * What is kept of a pod that has not finished. Absent text is empty.
 *
 * @param verdict empty once it is bound
 * @param deletedAt when its grace period ends, if it is terminating
 * @param kai null unless KAI schedules it
 */
public record PodFacts(
    String id,
    String namespace,
    String uid,
    Instant createdAt,
    Stage stage,
    Verdict verdict,
    Health health,
    String nodeName,
    String nominatedNode,
    @Nullable Instant deletedAt,
    ImmutableMap<String, String> labels,
    int priority,
    Needs needs,
    Tenure tenure,
    Demand demand,
    ImmutableList<String> volumeClaims,
    ImmutableList<String> resourceClaims,
    @Nullable Member kai)
    implements Facts, PodMetadata {
  /** Stands for a ResourceClaim that is yet to be made from its template. */
  public static final String UNMADE_CLAIM = "";

  /** The heading of the pods that KAI has yet to bind. */
  public static final String AWAITING_KAI = "awaiting KAI";

  /** How far the scheduler has got with it. */
  public enum Stage {
    GATED,
    UNJUDGED,
    UNSCHEDULABLE,
    BOUND
  }

  /** What decides whether its disruption budget applies. */
  public enum Health {
    NOT_STARTED,
    NOT_READY,
    READY
  }

  /**
   * When a node may be bought for it.
   *
   * @param hindrance why none may
   */
  public record Demand(Duration delay, @Nullable String hindrance) {}

  /**
   * What KAI reads from a pod.
   *
   * @param group the key of its PodGroup
   * @param gpuGroups the shared devices that it is on
   */
  public record Member(
      String group, String leaf, ImmutableList<String> gpuGroups, GangWishes wishes) {}

  public static String inGroup(String group) {
    return "group " + group;
  }

  public static String nominatedFor(String node) {
    return "nominated " + node;
  }

  public static String usingVolumeClaim(String claim) {
    return "volume " + claim;
  }

  public static String usingResourceClaim(String claim) {
    return "claim " + claim;
  }

  /** Whether it has yet to be bound, and still could be. */
  private boolean awaitsNode() {
    return stage != Stage.BOUND && stage != Stage.GATED && deletedAt == null;
  }

  public boolean awaitsKai() {
    return kai != null && awaitsNode();
  }

  public boolean isNominated() {
    return awaitsNode() && !nominatedNode.isEmpty();
  }

  @Override
  public List<String> headings() {
    List<String> headings = new ArrayList<>();
    if (awaitsKai()) {
      headings.add(AWAITING_KAI);
    }
    if (isNominated()) {
      headings.add(nominatedFor(nominatedNode));
    }
    if (kai != null && !kai.group.isEmpty()) {
      headings.add(inGroup(kai.group));
    }
    if (stage == Stage.BOUND) {
      volumeClaims.forEach(claim -> headings.add(usingVolumeClaim(claim)));
    }
    resourceClaims.stream()
        .filter(claim -> !claim.equals(UNMADE_CLAIM))
        .forEach(claim -> headings.add(usingResourceClaim(claim)));
    return headings;
  }

  @Override
  public List<PodQuery> queries() {
    return needs.queries();
  }

  static @Nullable PodFacts read(Pod pod, Reading reading) {
    return read(pod, null, reading);
  }

  private static @Nullable PodFacts read(Pod pod, @Nullable String knownFlaw, Reading reading) {
    PodSpec spec = requireNonNullElse(pod.getSpec(), new PodSpec());
    PodStatus status = requireNonNullElse(pod.getStatus(), new PodStatus());
    if ("Succeeded".equals(status.getPhase())
        || "Failed".equals(status.getPhase())
        || isScalingPod(reading)) {
      return null;
    }
    boolean byKai = reading.conventions().kaiScheduler().equals(spec.getSchedulerName());
    boolean reservation = isReservationPod(reading);
    Tenure tenure = reservation ? Tenure.NODE_BOUND : Tenure.read(pod, spec, status, reading);
    String flaw = knownFlaw;
    Needs needs = Needs.NONE;
    GangWishes wishes = GangWishes.NONE;
    try {
      // What is read before a failure is kept, so that the pod still takes its room.
      needs = Needs.read(spec, status, byKai, reading);
      if (reservation) {
        // The device is counted once, from the pods that share it.
        needs = needs.withGpus(GpuRequest.NONE, OptionalDouble.empty());
      } else if (byKai) {
        needs = KaiGpus.apply(pod, needs);
        wishes = GangWishes.read(reading);
      }
    } catch (IllegalArgumentException | ArithmeticException e) {
      flaw = reading.malformed(e);
    }
    if (flaw != null) {
      flaw = "it is malformed: " + flaw;
      tenure = new Tenure(tenure.nodeBound(), false, false, flaw, null, null);
    }
    Stage stage = stage(spec, status);
    return new PodFacts(
        reading.key(),
        reading.namespace(),
        reading.uid(),
        knownFlaw == null ? reading.createdAt() : Instant.EPOCH,
        stage,
        stage == Stage.BOUND ? Verdict.NONE : Verdict.read(status, reading),
        health(status),
        reading.text(spec.getNodeName()),
        reading.text(status.getNominatedNodeName()),
        Reading.time(pod.getMetadata().getDeletionTimestamp()).orElse(null),
        reading.labels(),
        requireNonNullElse(spec.getPriority(), 0),
        reading.share(tenure.nodeBound() ? needs.onAnyNode() : needs),
        reading.share(tenure),
        reading.share(flaw == null ? demand(reading) : new Demand(Duration.ZERO, flaw)),
        volumeClaims(pod, spec, reading),
        spec.getResourceClaims().stream()
            .map(
                entry -> DraClaims.claimName(pod, entry).map(reading::sibling).orElse(UNMADE_CLAIM))
            .distinct()
            .collect(toImmutableList()),
        byKai && !reservation ? member(pod, wishes, reading) : null);
  }

  /** Keeps where the pod is and no more, which is enough to hold its node. */
  static @Nullable PodFacts unreadable(
      GenericKubernetesResource object, String flaw, Reading reading) {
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
    return read(bare, flaw, reading);
  }

  private static Stage stage(PodSpec spec, PodStatus status) {
    if (!isNullOrEmpty(spec.getNodeName())) {
      return Stage.BOUND;
    }
    if (!spec.getSchedulingGates().isEmpty()) {
      return Stage.GATED;
    }
    boolean marked =
        status.getConditions().stream()
            .anyMatch(
                condition ->
                    "PodScheduled".equals(condition.getType())
                        && "False".equals(condition.getStatus())
                        && "Unschedulable".equals(condition.getReason()));
    return marked ? Stage.UNSCHEDULABLE : Stage.UNJUDGED;
  }

  private static Demand demand(Reading reading) {
    String delay = reading.annotation(Annotations.SCALE_UP_DELAY);
    if (delay.isEmpty()) {
      return new Demand(Duration.ZERO, null);
    }
    Optional<Duration> length = GoDuration.tryParse(delay).map(GoDuration::toDuration);
    if (length.isEmpty()) {
      reading.warn(
          "Malformed",
          "Pod "
              + reading.key()
              + " has no scale-up delay, since "
              + Annotations.isNot(Annotations.SCALE_UP_DELAY, delay, "a duration such as 90s")
              + ".");
    }
    return new Demand(length.filter(each -> !each.isNegative()).orElse(Duration.ZERO), null);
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

  private static ImmutableList<String> volumeClaims(Pod pod, PodSpec spec, Reading reading) {
    ImmutableSet.Builder<String> claims = ImmutableSet.builder();
    for (Volume volume : spec.getVolumes()) {
      if (volume.getPersistentVolumeClaim() != null) {
        claims.add(reading.sibling(volume.getPersistentVolumeClaim().getClaimName()));
      } else if (volume.getEphemeral() != null) {
        claims.add(reading.sibling(pod.getMetadata().getName() + "-" + volume.getName()));
      }
    }
    return claims.build().asList();
  }

  private static Member member(Pod pod, GangWishes wishes, Reading reading) {
    String group = reading.annotation(KaiAnnotations.POD_GROUP_NAME);
    String leaf = reading.label(KaiLabels.SUBGROUP_NAME);
    return new Member(
        group.isEmpty() ? "" : reading.share(reading.sibling(group)),
        leaf.isEmpty() ? Gang.DEFAULT_POD_SET : reading.share(leaf),
        GpuRequests.allGpuGroups(pod),
        wishes);
  }

  private static boolean isReservationPod(Reading reading) {
    return reading.label(KaiLabels.APP).equals(KaiDefaults.RESOURCE_RESERVATION)
        && (reading.namespace().equals(KaiDefaults.RESOURCE_RESERVATION)
            || !reading.label(KaiLabels.GPU_GROUP).isEmpty());
  }

  private static boolean isScalingPod(Reading reading) {
    boolean scaling =
        reading.label(KaiLabels.APP).equals("scaling-pod")
            && (reading.namespace().equals(KaiDefaults.SCALE_ADJUST)
                || !reading.label("shared-gpu-pod-name").isEmpty());
    if (scaling) {
      reading.warn(
          "ScalingPodIgnored",
          "Scaling pod "
              + reading.key()
              + " gets no node, and KAI shares no further GPU while it is pending;"
              + " turn KAI's node-scale-adjuster off with global.clusterAutoscaling=false.");
    }
    return scaling;
  }
}
