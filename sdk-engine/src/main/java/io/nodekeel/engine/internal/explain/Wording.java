package io.nodekeel.engine.internal.explain;

import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.RemovalLedger;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;

/** Phrases and reasons that both built-in policies use. */
public final class Wording {
  private static final Reason NOT_MANAGED =
      Reason.of(
          Reason.Code.NOT_MANAGED,
          "It is in no group that Nodekeel manages; opt its group in to scale it.");

  /** For a node on which the plan has put a pod. */
  public static final Reason ROOM_NEEDED =
      Reason.of(Reason.Code.ROOM_NEEDED, "Pods that are pending or moving are expected to use it.");

  /** For a node in a reservation that has pods. */
  public static final Reason PAID_FOR =
      Reason.of(
          Reason.Code.PAID_FOR,
          "It is reserved and paid for already, so moving its pods would save nothing.");

  /** For the removal of an empty node in a reservation. */
  public static final Reason RESERVATION_FREED =
      Reason.of(
          Reason.Code.UNNEEDED,
          "No pod has needed it for the unneeded time. It is reserved, so this saves nothing, but frees its place in the reservation.");

  /** For a node that is not ready yet. */
  public static final Reason STARTING =
      Reason.of(
          Reason.Code.NODE_NOT_READY,
          "It is starting, and is given until its group's provision-timeout.");

  /** For reopening a node that another policy left closed. */
  public static final Reason LEFT_CLOSED =
      Reason.of(
          Reason.Code.RECOVERY, "It was left closed, and this policy has no reason to keep it so.");

  private static final Reason FITS_EXISTING_NODE =
      Reason.of(
          Reason.Code.FITS_EXISTING_NODE,
          "It fits a ready node; if it stays pending, see the scheduler's events.");

  /** Made once, since most nodes get one of these in every pass. */
  private static final ImmutableList<Reason> WELL_USED_BY_PERCENT =
      IntStream.rangeClosed(0, 100)
          .mapToObj(
              percent ->
                  Reason.of(Reason.Code.WELL_USED, "Its pods request " + percent + "% of it."))
          .collect(toImmutableList());

  private Wording() {}

  /** Why a node stays that is in none of the snapshot's groups. */
  public static Reason withoutGroup(NodeView view, ClusterSnapshot snapshot) {
    if (view.phase() == NodeView.Phase.REMOVING) {
      return RemovalLedger.BEING_REMOVED;
    }
    return snapshot.unreadGroups().isEmpty()
        ? NOT_MANAGED
        : Reason.lazy(
            Reason.Code.GROUP_UNAVAILABLE,
            () ->
                "It is in no group that could be read. "
                    + Diagnosis.sentences(snapshot.unreadGroups().values().asList()));
  }

  /** Why a pod that has a place in the plan still waits. */
  public static Reason placedOn(Bin bin) {
    if (bin.exists()) {
      return FITS_EXISTING_NODE;
    }
    String groupId = bin.group().id();
    return Reason.lazy(
        Reason.Code.NODE_ON_ITS_WAY, () -> "A node of group " + groupId + " is on its way for it.");
  }

  /** Why nodes are bought for these pods. */
  public static Reason boughtFor(List<Pod> pods) {
    Pod first = pods.get(0);
    return Reason.of(
        Reason.Code.PENDING_PODS,
        pods.size() == 1
            ? "For pending pod " + first + "."
            : "For " + pods.size() + " pending pods, among them " + first + ".");
  }

  public static Reason wellUsed(double utilization) {
    return WELL_USED_BY_PERCENT.get((int) Math.round(utilization * 100));
  }

  public static Reason noRoomFor(Pod pod) {
    return Reason.lazy(
        Reason.Code.NO_ROOM_ELSEWHERE,
        () -> "Pod " + pod + " (" + pod.shape() + ") fits no other node that stays.");
  }

  public static Reason unneededUntil(Instant due) {
    return Reason.lazy(
        Reason.Code.UNNEEDED_TOO_BRIEFLY,
        () -> "It is unneeded, and goes at " + due + " if it stays so.");
  }

  /** Why a node that has been unneeded for long enough is removed. */
  public static Reason removal(Node node) {
    int pods =
        (int) node.pods().stream().filter(pod -> pod.mobility() == Pod.Mobility.MOVABLE).count();
    return pods == 0
        ? Reason.of(Reason.Code.UNNEEDED, "No pod has needed it for the unneeded time.")
        : Reason.of(
            Reason.Code.CONSOLIDATION, "Other nodes have room for its " + count(pods, "pod") + ".");
  }

  public static String count(int count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }

  public static String number(double value) {
    return BigDecimal.valueOf(value)
        .setScale(3, RoundingMode.HALF_UP)
        .stripTrailingZeros()
        .toPlainString();
  }
}
