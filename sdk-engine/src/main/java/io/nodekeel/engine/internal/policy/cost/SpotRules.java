package io.nodekeel.engine.internal.policy.cost;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Fleet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Judges which pods may be given Spot nodes, which are cheap and may be taken back at any time. */
public final class SpotRules {
  /** What a pod may have of Spot nodes, from the most to the least. */
  public enum Access {
    ALLOWED,
    /** Only if no other group can give it a node. */
    LAST_RESORT,
    NONE
  }

  /** Pods that agree on this can be given the same nodes. */
  public record Need(PodShape shape, boolean offSpot) {}

  private static final String REMEDY =
      "; to allow that, give it nodekeel.io/spot=true or set scale-down.move-to-spot to true.";

  private final ImmutableList<GroupView> spotGroups;
  private final boolean movesToSpot;
  private final Supplier<Set<Pod>> pending;
  private final Supplier<Set<Pod>> runningOffSpot;

  SpotRules(ClusterSnapshot snapshot, boolean movesToSpot) {
    this.movesToSpot = movesToSpot;
    spotGroups =
        snapshot.groups().values().stream().filter(SpotRules::isSpot).collect(toImmutableList());
    pending = Suppliers.memoize(() -> ImmutableSet.copyOf(snapshot.cluster().pendingPods()));
    runningOffSpot =
        Suppliers.memoize(
            () ->
                snapshot.nodes().stream()
                    .filter(
                        view ->
                            view.groupId()
                                .map(snapshot.groups()::get)
                                .filter(SpotRules::isSpot)
                                .isEmpty())
                    .flatMap(view -> view.node().pods().stream())
                    .collect(toImmutableSet()));
  }

  public static boolean isSpot(GroupView group) {
    return group.state().capacityType() == CapacityType.SPOT;
  }

  public static boolean isSpot(Bin bin) {
    return bin.isManaged() && isSpot(bin.group());
  }

  /** The Spot groups. If there are none, every pod is {@link Access#ALLOWED}. */
  public ImmutableList<GroupView> groups() {
    return spotGroups;
  }

  /** For a pod that is pending, or that is to be moved from where it runs. */
  public Access accessOf(Pod pod) {
    if (spotGroups.isEmpty()) {
      return Access.ALLOWED;
    }
    // Asking about pending pods first spares most passes the look at every running one.
    return !movesToSpot
            && !optsIn(pod)
            && !pending.get().contains(pod)
            && runningOffSpot.get().contains(pod)
        ? Access.NONE
        : accessOfNew(pod);
  }

  public Need needOf(Pod pod) {
    return new Need(pod.shape(), accessOf(pod) == Access.NONE);
  }

  /**
   * Whether the pod is planned on this node before another is bought for it. The scheduler gives a
   * pod the room on an open Spot node whatever is bought, so only one that forbids it gets another.
   */
  public boolean permits(Access access, Bin bin) {
    return access == Access.ALLOWED
        || !isSpot(bin)
        || (access == Access.LAST_RESORT && bin.exists() && !bin.isClosed());
  }

  /**
   * Present if one of the moves takes a pod to Spot against its will. A scheduler cannot be told
   * where an evicted pod should go, so the moves must be those that it would make.
   */
  public Optional<Reason> objectionTo(List<Fleet.Placed> moves) {
    return spotGroups.isEmpty()
        ? Optional.empty()
        : moves.stream()
            .filter(move -> isSpot(move.bin()) && accessOf(move.pod()) == Access.NONE)
            .findFirst()
            .map(
                move ->
                    Reason.of(
                        Reason.Code.NO_ROOM_ELSEWHERE,
                        "Pod "
                            + move.pod()
                            + " would move to a Spot node of group "
                            + move.bin().group().id()
                            + (move.pod().spot() == Pod.Spot.FORBIDDEN
                                ? ", which it forbids."
                                : REMEDY)));
  }

  /** Adds to the reason why a running pod has no room that Spot was left out, if it need not be. */
  public Reason withRemedy(Reason noRoom, Pod pod) {
    return accessOf(pod) == Access.NONE && accessOfNew(pod) != Access.NONE
        ? Reason.of(noRoom.code(), noRoom.message() + " It is not moved to Spot" + REMEDY)
        : noRoom;
  }

  /** Whether Spot nodes are bought for new pods like this one as readily as any others. */
  static boolean welcomesSpot(Pod pod) {
    return accessOfNew(pod) == Access.ALLOWED;
  }

  /** Whether room in the group is worth having for new pods like this one. */
  static boolean isWelcome(GroupView group, Pod pod) {
    return !isSpot(group) || welcomesSpot(pod);
  }

  private static Access accessOfNew(Pod pod) {
    if (optsIn(pod)) {
      return Access.ALLOWED;
    }
    if (pod.spot() == Pod.Spot.FORBIDDEN || pod.gang().filter(Gang::hasSeveralPods).isPresent()) {
      return Access.NONE;
    }
    return pod.mobility() == Pod.Mobility.PROTECTED ? Access.LAST_RESORT : Access.ALLOWED;
  }

  /** Losing one member ends a gang, so a member cannot opt in alone. */
  private static boolean optsIn(Pod pod) {
    Gang gang = pod.gang().orElse(null);
    if (gang != null && gang.spotAllowed()) {
      return pod.spot() != Pod.Spot.FORBIDDEN;
    }
    return pod.spot() == Pod.Spot.ALLOWED && (gang == null || !gang.hasSeveralPods());
  }
}
