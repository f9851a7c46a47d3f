package io.nodekeel.engine.internal.policy.plan;

import com.google.common.collect.ClassToInstanceMap;
import com.google.common.collect.ImmutableBiMap;
import com.google.common.collect.ImmutableClassToInstanceMap;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.MutableClassToInstanceMap;
import io.nodekeel.api.cluster.CapacityRequest;
import io.nodekeel.api.policy.Assignment;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.PolicyContext;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.engine.internal.explain.Wording;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.placement.NodeSummary;
import io.nodekeel.engine.internal.placement.StartingNodes;
import io.nodekeel.engine.internal.placement.TimerNames;
import io.nodekeel.engine.internal.policy.cost.CapacityHints;
import io.nodekeel.engine.internal.policy.cost.CostMemory;
import io.nodekeel.engine.internal.policy.cost.CostModel;
import io.nodekeel.engine.internal.policy.cost.CostOptions;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * What the steps of one pass share. They all place pods on one fleet, so room that one step counts
 * on is not taken by another.
 */
public final class PlanState {
  /** How much one search for savings may spend in a pass: a few tenths of a second. */
  private static final long EFFORT_FOR_SAVINGS = 15_000_000;

  /** The same in a pass whose purchases would have to wait for it. */
  private static final long EFFORT_BESIDE_PURCHASES = EFFORT_FOR_SAVINGS / 20;

  private final ClusterSnapshot snapshot;
  private final PolicyContext context;
  private final ClassToInstanceMap<Object> memory = MutableClassToInstanceMap.create();
  private final ScalingPlan.Builder output = ScalingPlan.builder();
  private final Fleet fleet;
  private final CostModel costs;
  private final CapacityHints hints;
  private final Purchases purchases;
  private final Growth growth;
  private final Padding padding;
  private final Map<Bin, Reason> reservations = new HashMap<>();
  private final Map<Bin, Reason> claims = new HashMap<>();
  private final Map<Bin, Reason> retained = new HashMap<>();
  private final ImmutableBiMap<String, Bin> starting;
  private final Map<String, PlacementHints.Resolved> nominated;
  private final ImmutableMap.Builder<String, Assignment.Target> nextNominations =
      ImmutableMap.builder();
  private final Set<Bin> removed = new HashSet<>();

  public PlanState(
      ClusterSnapshot snapshot,
      PolicyContext context,
      Duration batchDelay,
      CostOptions costOptions) {
    this.snapshot = snapshot;
    this.context = context;
    context.memory(PolicyMemory.class).ifPresent(last -> memory.putAll(last.values()));
    fleet = new Fleet(snapshot);
    fleet.effort().endOnInterrupt();
    fleet.countOnClosedNodes();
    costs =
        new CostModel(
            snapshot,
            context.now(),
            recall(CostMemory.class).orElseGet(CostMemory::empty),
            costOptions);
    hints = recall(CapacityHints.class).orElse(CapacityHints.NONE).updated(snapshot);
    purchases = new Purchases(snapshot, fleet, context.now().minus(batchDelay));
    growth = new Growth(snapshot, purchases);
    padding = new Padding(fleet);
    starting = StartingNodes.binsIn(fleet, Lists.transform(fleet.irregular(), Bin::view));
    nominated =
        recall(PlacementHints.class)
            .orElse(PlacementHints.NONE)
            .resolve(
                Iterables.concat(
                    snapshot.cluster().pendingPods(),
                    Iterables.concat(
                        Lists.transform(
                            snapshot.cluster().capacityRequests(), CapacityRequest::pods))),
                fleet,
                starting);
  }

  public ClusterSnapshot snapshot() {
    return snapshot;
  }

  public Instant now() {
    return context.now();
  }

  public Fleet fleet() {
    return fleet;
  }

  /** Says, each time that it is asked, whether a search for savings that begins now may go on. */
  public BooleanSupplier effortForSavings() {
    return fleet
        .effort()
        .allowance(growth.servesDemand() ? EFFORT_BESIDE_PURCHASES : EFFORT_FOR_SAVINGS);
  }

  public CostModel costs() {
    return costs;
  }

  public CapacityHints hints() {
    return hints;
  }

  public Purchases purchases() {
    return purchases;
  }

  public Padding padding() {
    return padding;
  }

  public Growth growth() {
    return growth;
  }

  /** The plan so far. Growth is added to it only by {@link #finish}. */
  public ScalingPlan.Builder output() {
    return output;
  }

  /** The latest value of this type, from this pass or an earlier one. */
  public <T> Optional<T> recall(Class<T> type) {
    return Optional.ofNullable(memory.getInstance(type));
  }

  public <T> void remember(Class<T> type, T value) {
    memory.putInstance(type, value);
  }

  /** Where the last pass put each pod that still waits, by id. */
  public Map<String, PlacementHints.Resolved> nominated() {
    return nominated;
  }

  /** Lets the next pass put the pod on the same node. */
  public void nominate(Fleet.Placed placed) {
    // Starting nodes turn ready in any order, so they are remembered by name.
    String name = starting.inverse().get(placed.bin());
    nextNominations.put(
        placed.pod().id(),
        name == null ? placed.bin().target() : new Assignment.ExistingNode(name));
  }

  /** Says why a node stays on which stand-ins for pods have been placed. */
  public void explainClaim(Bin bin, Reason reason) {
    claims.putIfAbsent(bin, reason);
  }

  /** Why a node stays on which the plan has placed something. */
  public Reason claimOn(Bin bin) {
    return claims.getOrDefault(bin, Wording.ROOM_NEEDED);
  }

  /** Keeps the node from other pods, from removal and from closing for the rest of this pass. */
  public void reserve(Bin bin, Reason reason) {
    fleet.setAside(bin);
    reservations.put(bin, reason);
  }

  /** Why the node is reserved, if it is. */
  public Optional<Reason> reservation(Bin bin) {
    return reservations.isEmpty() ? Optional.empty() : Optional.ofNullable(reservations.get(bin));
  }

  /**
   * Keeps the node from being given back for a saving. It still takes pods, and can be replaced.
   */
  public void retain(Bin bin, Reason reason) {
    retained.putIfAbsent(bin, reason);
  }

  /** Why the managed node is not given back for a saving, if it is not. */
  public Optional<Reason> retention(Bin bin) {
    Reason reason = retained.isEmpty() ? null : retained.get(bin);
    return reason == null && costs.isPaidFor(bin) && !NodeSummary.of(bin.view()).drained()
        ? Optional.of(Wording.PAID_FOR)
        : Optional.ofNullable(reason);
  }

  /** Tells later steps that the plan removes the node. */
  public void markRemoved(Bin bin) {
    removed.add(bin);
  }

  public boolean isRemoved(Bin bin) {
    return !removed.isEmpty() && removed.contains(bin);
  }

  /** When the timer started; now if it is not running. */
  public Instant since(String timer) {
    return context.since(timer);
  }

  /** False if it is known that no running timer's name has this prefix. */
  public boolean mayHaveTimers(String prefix) {
    return !(context instanceof TimerNames names) || names.hasTimerStartingWith(prefix);
  }

  /** Keeps the timer running, and says whether it has run for {@code length}. */
  public boolean hasLasted(String timer, Duration length) {
    output.timer(timer);
    Instant due = since(timer).plus(length);
    if (due.isAfter(now())) {
      output.revisitAt(due);
      return false;
    }
    return true;
  }

  public ScalingPlan finish() {
    remember(ReplacementGrowth.class, growth.addTo(output));
    remember(PlacementHints.class, new PlacementHints(nextNominations.buildKeepingLast()));
    remember(CostMemory.class, costs.memory());
    remember(CapacityHints.class, hints);
    costs.recent().expiry().ifPresent(output::revisitAt);
    return output.memory(new PolicyMemory(ImmutableClassToInstanceMap.copyOf(memory))).build();
  }
}
