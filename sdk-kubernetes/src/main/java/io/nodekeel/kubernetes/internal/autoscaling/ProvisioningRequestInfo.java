package io.nodekeel.kubernetes.internal.autoscaling;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.collect.ImmutableList;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.nodekeel.api.cluster.CapacityRequest;
import io.nodekeel.kubernetes.internal.kind.Fields;
import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import io.nodekeel.kubernetes.internal.objects.GangAnnotations;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.source.RequestState;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A ProvisioningRequest of a class that is served.
 *
 * @param gang what its parameters say of topology and Spot
 * @param deadline when it fails, unless it has been provisioned
 * @param flaw why it can never be served; empty if it can
 */
public record ProvisioningRequestInfo(
    ObservedStatus status,
    Instant createdAt,
    CapacityRequest.Kind kind,
    ImmutableList<PodSet> podSets,
    GangAnnotations gang,
    boolean noRetry,
    Instant deadline,
    String flaw)
    implements ObjectInfo {
  static final String ACCEPTED = "Accepted";
  static final String PROVISIONED = "Provisioned";
  static final String FAILED = "Failed";
  static final String BOOKING_EXPIRED = "BookingExpired";

  /** How long room is kept once it is ready. Both times are Cluster Autoscaler's. */
  static final Duration BOOKING_TIME = Duration.ofMinutes(10);

  private static final Duration LONGEST_WAIT = Duration.ofDays(7);

  private static final String CHECK = "check-capacity.autoscaling.x-k8s.io";
  private static final String ATOMIC = "best-effort-atomic-scale-up.autoscaling.x-k8s.io";

  /** {@code template} is the key of a PodTemplate. */
  record PodSet(String template, int count) {}

  static @Nullable ProvisioningRequestInfo read(
      GenericKubernetesResource object, ParseContext context) {
    Fields spec = Fields.of(object, "spec");
    Fields parameters = spec.get("parameters");
    String className = spec.get("provisioningClassName").requiredText();
    // Such a check is addressed to one particular Cluster Autoscaler.
    boolean check = className.equals(CHECK) && parameters.get("processorInstance").text().isEmpty();
    ObservedStatus status = ObservedStatus.read(object, context);
    if (!(check || className.equals(ATOMIC)) || object.isMarkedForDeletion()) {
      return null;
    }
    CapacityRequest.Kind kind = check ? CapacityRequest.Kind.CHECK : CapacityRequest.Kind.PROVISION;
    Instant createdAt = context.createdAt();
    try {
      OptionalInt seconds = parameters.get("ValidUntilSeconds").optionalInteger(1);
      Duration wait = seconds.isPresent() ? Duration.ofSeconds(seconds.getAsInt()) : LONGEST_WAIT;
      return new ProvisioningRequestInfo(
          status,
          createdAt,
          kind,
          podSets(spec.get("podSets"), context),
          GangAnnotations.parse(
              parameters.get("gangTopology").text(),
              parameters.get("spot").text(),
              "the parameter gangTopology",
              "the parameter spot"),
          check && parameters.get("noRetry").text().equals("true"),
          // A manifest that was never applied has no age.
          createdAt.equals(Instant.EPOCH) ? Instant.MAX : createdAt.plus(wait),
          "");
    } catch (IllegalArgumentException e) {
      return new ProvisioningRequestInfo(
          status,
          createdAt,
          kind,
          ImmutableList.of(),
          GangAnnotations.NONE,
          /* noRetry= */ false,
          Instant.MAX,
          context.malformed(e));
    }
  }

  private static ImmutableList<PodSet> podSets(Fields list, ParseContext context) {
    ImmutableList<PodSet> sets =
        list.items().stream()
            .map(
                set ->
                    new PodSet(
                        context.sibling(set.get("podTemplateRef").get("name").requiredText()),
                        set.get("count").integer(1)))
            .collect(toImmutableList());
    checkArgument(!sets.isEmpty(), "%s is empty", list.path());
    long pods = sets.stream().mapToLong(PodSet::count).sum();
    checkArgument(
        pods <= RequestState.MAX_PODS,
        "it asks for %s pods, and the most is %s",
        pods,
        RequestState.MAX_PODS);
    return sets;
  }

  String id() {
    return RequestState.idOf(AutoscalingKinds.PROVISIONING_REQUEST, status.key());
  }

  int pods() {
    return podSets.stream().mapToInt(PodSet::count).sum();
  }

  /** Whether it has failed or is used up. Its parameters still apply to its consumers. */
  public boolean isOver() {
    return Stream.of(FAILED, BOOKING_EXPIRED, "CapacityRevoked")
        .anyMatch(type -> status.trueSince(type).isPresent());
  }

  boolean isBooked() {
    return status.trueSince(PROVISIONED).isPresent();
  }

  /** When it stops asking for room. */
  Instant end() {
    return status.trueSince(PROVISIONED).map(since -> since.plus(BOOKING_TIME)).orElse(deadline);
  }

  /** The pods that name it, and are on a node or are demand of their own. */
  List<PodInfo> consumers(Lister lister) {
    return lister.byIndex(Kinds.POD, PodInfo.consuming(status.key())).stream()
        .filter(PodInfo::needsRoom)
        .toList();
  }

  @Override
  public List<String> indexKeys() {
    return isOver() ? List.of() : List.of(AutoscalingKinds.ANSWERED);
  }
}
