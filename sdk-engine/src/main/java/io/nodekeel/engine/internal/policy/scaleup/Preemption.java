package io.nodekeel.engine.internal.policy.scaleup;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Queue;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Evictions;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import io.nodekeel.engine.internal.policy.quota.QuotaLedger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Plans work that can start only if it gets new nodes and its scheduler also evicts other pods. A
 * scheduler evicts only when that is enough, so without this each would wait for the other.
 */
final class Preemption {
  /** Each attempt looks at every running pod. */
  private static final int MOST_ATTEMPTS = 64;

  private record Victim(Pod pod, Bin bin) {}

  private final PlanState plan;
  private final QuotaLedger ledger;

  /** In the order in which a scheduler gives them up: the lowest priority, then the newest. */
  private final Supplier<List<Victim>> running = Suppliers.memoize(this::findRunning);

  private final Set<Pod> taken = new HashSet<>();
  private final Set<List<?>> failed = new HashSet<>();
  private final Map<List<?>, Boolean> hasVictims = new HashMap<>();
  private int attempts;

  Preemption(PlanState plan, QuotaLedger ledger) {
    this.plan = plan;
    this.ledger = ledger;
  }

  /** Whether some work has been planned in the room of running pods. */
  boolean hasVictims() {
    return !taken.isEmpty();
  }

  /**
   * Admits and places pods that were refused, as if their victims had ended. Returns false, with
   * nothing changed, if that does not help or if the scheduler needs no node of ours for it.
   *
   * @param placement places all of the pods, or returns false
   */
  boolean tryFor(List<Pod> step, BooleanSupplier placement) {
    Pod first = step.get(0);
    if (!first.mayPreempt()
        || attempts == MOST_ATTEMPTS
        || !hasVictims.computeIfAbsent(
            List.of(first.queue(), first.priority()),
            key ->
                running.get().stream()
                    .anyMatch(victim -> mayEvict(first, List.of(), victim.pod())))) {
      return false;
    }
    List<?> kind =
        List.of(
            first.queue(),
            first.priority(),
            first.preemptible(),
            ImmutableMultiset.copyOf(Lists.transform(step, Pod::shape)));
    if (failed.contains(kind)) {
      return false;
    }
    attempts++;
    List<Victim> victims = new ArrayList<>();
    int mark = plan.fleet().mark();
    if (admit(step, victims)) {
      if (place(step, victims, placement)) {
        return true;
      }
      ledger.refund(step);
    }
    plan.fleet().rollBack(mark);
    victims.forEach(this::spare);
    failed.add(kind);
    return false;
  }

  /**
   * Takes the victims on nodes that suit the pods, and then as many others as their quota needs.
   */
  private boolean admit(List<Pod> step, List<Victim> victims) {
    for (Victim victim : onSuitableNodes(step)) {
      if (mayEvict(step, victim.pod())) {
        take(victim, victims);
      }
    }
    List<Queue> queues = ledger.queuesOf(step.get(0));
    for (Iterator<Victim> others = running.get().iterator(); ledger.admit(step).isPresent(); ) {
      Optional<Victim> next =
          Iterators.tryFind(
                  others,
                  victim ->
                      !Collections.disjoint(queues, ledger.queuesOf(victim.pod()))
                          && mayEvict(step, victim.pod()))
              .toJavaUtil();
      if (next.isEmpty()) {
        return false;
      }
      take(next.get(), victims);
    }
    return true;
  }

  /**
   * Node by node, first those that would be left empty, since a borrower may lose only so many
   * pods.
   */
  private List<Victim> onSuitableNodes(List<Pod> step) {
    Set<PodShape> shapes = ImmutableSet.copyOf(Lists.transform(step, Pod::shape));
    Map<Bin, List<Victim>> byNode =
        running.get().stream()
            .filter(victim -> victim.bin().isOpen() && mayEvict(step, victim.pod()))
            .collect(groupingBy(Victim::bin, LinkedHashMap::new, Collectors.toList()));
    return byNode.entrySet().stream()
        .filter(node -> shapes.stream().anyMatch(node.getKey().roomNow().vacated()::accepts))
        .sorted(
            Comparator.comparing(
                node ->
                    node.getKey().view().node().pods().stream()
                            .filter(Preemption::isWorkload)
                            .count()
                        > node.getValue().size()))
        .flatMap(node -> node.getValue().stream())
        .toList();
  }

  private static boolean isWorkload(Pod pod) {
    return pod.mobility() != Pod.Mobility.NODE_BOUND && pod.mobility() != Pod.Mobility.TERMINATING;
  }

  private boolean place(List<Pod> step, List<Victim> victims, BooleanSupplier placement) {
    Fleet fleet = plan.fleet();
    Map<Bin, Set<Pod>> before = new LinkedHashMap<>();
    Map<Bin, Set<Pod>> gone = new LinkedHashMap<>();
    for (Victim victim : victims) {
      before.putIfAbsent(victim.bin(), victim.bin().gone());
      gone.computeIfAbsent(victim.bin(), bin -> new HashSet<>(bin.gone())).add(victim.pod());
    }
    fleet.setGone(gone);
    int start = fleet.placements().size();
    if (!placement.getAsBoolean()) {
      return false;
    }
    Set<Bin> used =
        fleet.placementsSince(start).stream().map(Fleet.Placed::bin).collect(toImmutableSet());
    if (used.stream().allMatch(bin -> bin.exists() && !Evictions.isDrained(bin.view().node()))) {
      return false;
    }
    // The room that is left beside the pods is not free for work that cannot preempt.
    Sets.intersection(used, gone.keySet()).forEach(fleet::setAside);
    fleet.setGone(Maps.filterKeys(before, bin -> !used.contains(bin)));
    spareUnneeded(step, victims, used);
    return true;
  }

  /** Leaves running the victims on other nodes, as far as the pods' quota allows. */
  private void spareUnneeded(List<Pod> step, List<Victim> victims, Set<Bin> used) {
    for (Victim victim : Lists.reverse(victims)) {
      if (!used.contains(victim.bin())) {
        ledger.refund(step);
        spare(victim);
        if (ledger.admit(step).isPresent()) {
          take(victim, new ArrayList<>());
          ledger.charge(step);
        }
      }
    }
  }

  private boolean mayEvict(List<Pod> step, Pod victim) {
    return mayEvict(step.get(0), step, victim);
  }

  private boolean mayEvict(Pod first, List<Pod> step, Pod victim) {
    if (taken.contains(victim)
        || (first.gang().isPresent()
            && first.gang().map(Gang::id).equals(victim.gang().map(Gang::id)))) {
      return false;
    } else if (first.queue().isEmpty() || first.queue().equals(victim.queue())) {
      return victim.priority() < first.priority();
    }
    // Between queues, the two ancestors that are siblings decide who is the borrower.
    List<Queue> ours = Lists.reverse(ledger.queuesOf(first));
    List<Queue> theirs = Lists.reverse(ledger.queuesOf(victim));
    for (int level = 0; level < Math.min(ours.size(), theirs.size()); level++) {
      Queue borrower = theirs.get(level);
      if (!ours.get(level).equals(borrower)) {
        return borrower.guarantee().isPresent()
            && !ledger.isWithinGuarantee(borrower, List.of())
            && ledger.isWithinGuarantee(ours.get(level), step);
      }
    }
    return false;
  }

  private void take(Victim victim, List<Victim> victims) {
    taken.add(victim.pod());
    victims.add(victim);
    ledger.release(victim.pod(), victim.bin().view().node(), 1);
  }

  private void spare(Victim victim) {
    taken.remove(victim.pod());
    ledger.release(victim.pod(), victim.bin().view().node(), -1);
  }

  private List<Victim> findRunning() {
    return plan.fleet().existing().stream()
        .flatMap(
            bin ->
                bin.view().node().pods().stream()
                    .filter(pod -> pod.preemptible() && isWorkload(pod))
                    .map(pod -> new Victim(pod, bin)))
        .sorted(Comparator.comparing(Victim::pod, Evictions.SCHEDULING_ORDER.reversed()))
        .toList();
  }
}
