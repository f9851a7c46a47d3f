package io.nodekeel.engine.internal.policy.disruption;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.EvictionScope;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.placement.RemovalTerms;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import io.nodekeel.engine.internal.policy.provisioning.NodeScope;
import io.nodekeel.engine.internal.policy.provisioning.Provisioner;
import io.nodekeel.engine.internal.policy.scaleup.GangRestart;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Deals with machines that the cloud is about to take, or has taken. Their pods are demand whether
 * or not they may be evicted, and the drain waits for new nodes only while there is time.
 */
public final class Interruptions implements DisruptionMethod {
  private final PlanState plan;
  private final List<DueNode> nodes;

  /** The pods that have room on a node that is ready. */
  private final Set<Pod> housed = Sets.newIdentityHashSet();

  public Interruptions(PlanState plan, DueNodes due) {
    this.plan = plan;
    nodes =
        due.all().stream()
            .filter(node -> node.need.isImminent() && node.suspension.isEmpty())
            .toList();
  }

  /** Finds or buys room for the pods that are about to lose their nodes. */
  public void provide() {
    if (nodes.isEmpty()) {
      return;
    }
    Map<Pod, DueNode> origins = threatenedPods();
    int start = plan.fleet().placements().size();
    Provisioner provisioner = Provisioner.preferringUntriedGroups(plan);
    ListMultimap<String, Pod> byGang = MultimapBuilder.linkedHashKeys().arrayListValues().build();
    List<Pod> single = new ArrayList<>();
    for (Pod pod : origins.keySet()) {
      pod.gang()
          .filter(Gang::hasSeveralPods)
          .ifPresentOrElse(gang -> byGang.put(gang.id(), pod), () -> single.add(pod));
    }
    for (List<Pod> lost : Multimaps.asMap(byGang).values()) {
      int before = plan.fleet().placements().size();
      GangRestart.provide(lost, provisioner, plan);
      order(plan.fleet().placementsSince(before), pod -> requireNonNull(origins.get(lost.get(0))));
    }
    int before = plan.fleet().placements().size();
    provisioner.place(single, NodeScope.ANYWHERE);
    order(plan.fleet().placementsSince(before), pod -> requireNonNull(origins.get(pod)));
    plan.fleet().placementsSince(start).stream()
        .filter(placed -> placed.bin().exists())
        .forEach(placed -> housed.add(placed.pod()));
  }

  @Override
  public void propose(Disruptor disruptor) {
    for (DueNode node : nodes) {
      if (node.bin.view().phase() != NodeView.Phase.REMOVING) {
        waitForRoom(node)
            .or(
                () ->
                    disruptor.remove(
                        new Vacate(node.bin, node.terms, this::retire, node.need.reason())))
            .ifPresent(stays -> disruptor.keep(node.bin, node.explain(stays)));
      }
    }
  }

  private Map<Pod, DueNode> threatenedPods() {
    Set<String> displaced =
        plan.snapshot().displacedPods().stream().map(Pod::id).collect(toImmutableSet());
    Map<Pod, DueNode> origins = new LinkedHashMap<>();
    for (DueNode node : nodes) {
      // A pod that is still there long after the deadline is not going to be made again.
      Instant end =
          node.need.deadline().orElseThrow().plus(node.bin.group().options().provisionTimeout());
      if (end.isAfter(plan.now())) {
        plan.output().revisitAt(end);
        EvictionScope.FORCED.podsToHouse(node.bin.view().node()).stream()
            .filter(
                pod ->
                    !displaced.contains(pod.id()) && pod.shape().unevaluatedConstraint().isEmpty())
            .forEach(pod -> origins.put(pod, node));
      }
    }
    return origins;
  }

  private void order(List<Fleet.Placed> placements, Function<Pod, DueNode> origins) {
    for (Fleet.Placed placed : placements) {
      if (plan.purchases().isBought(placed.bin())) {
        DueNode origin = origins.apply(placed.pod());
        Reason why = origin.need.reason();
        plan.growth()
            .order(
                placed.bin(),
                Reason.of(
                    why.code(),
                    "For the pods of node " + origin.bin.name() + ". " + why.message()));
      }
    }
  }

  private Optional<Reason> waitForRoom(DueNode node) {
    Instant latest = node.need.latestDrain();
    if (!latest.isAfter(plan.now())
        || housed.containsAll(node.terms.scope().podsToHouse(node.bin.view().node()))) {
      return Optional.empty();
    }
    plan.output().revisitAt(latest);
    return Optional.of(
        Reason.of(
            Reason.Code.NODE_ON_ITS_WAY,
            "It is drained once its pods have room on ready nodes, or else at " + latest + "."));
  }

  private Optional<Pod> retire(Bin node) {
    plan.fleet().retire(node);
    return Optional.empty();
  }

  private record Vacate(Bin node, RemovalTerms terms, Rehousing rehousing, Reason reason)
      implements Command {
    @Override
    public boolean replacesAtMinimum() {
      return true;
    }

    @Override
    public boolean waivesWorkingMinimum() {
      return true;
    }
  }
}
