package io.nodekeel.engine.internal.group.growth;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Comparators;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.engine.internal.runtime.Pass;
import io.nodekeel.engine.internal.state.Row;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The part of a group's target that has no node yet: orders for which the cloud shows no instance,
 * and instances that have not registered. Each has its own clock, so more growth extends no
 * timeout.
 */
public final class UpcomingNodes {
  /** Each ordered node takes memory, so a damaged count must not be believed. */
  private static final int LARGEST_STORED_ORDER = 1_000_000;

  static final String ORDER_ROW = "ordered";
  static final String INSTANCE_ROW = "unregistered";

  /** Allows for the cloud's clock differing from ours. */
  private static final Duration CLOCK_SLACK = Duration.ofSeconds(30);

  /** A node may register this long before a listing shows its instance. */
  private static final Duration LISTING_SLACK = Duration.ofMinutes(5);

  /** A label that says which group, or which kind of machine, a node is of. */
  private static final Pattern GROUP_LABEL = Pattern.compile(".*/(node-group(-id)?|instance-type)");

  /** How long a cloud may go on listing the instances that a lower target costs. */
  private static final Duration SURPLUS_GOES_WITHIN = Duration.ofMinutes(2);

  /** One node that is awaited, until it has a reason to be given up. */
  private static final class Awaited {
    final Instant since;
    @Nullable Reason givenUp;

    /** Whether it is an instance that was there before our first look, and so is of unknown age. */
    boolean inherited;

    /** Whether it is an instance that the cloud says has failed, which no node can be. */
    boolean failed;

    /** Whether it is an instance that may be running as a node under another provider ID. */
    boolean spared;

    Awaited(Instant since) {
      this.since = since;
    }
  }

  private final String groupId;
  private final List<Awaited> orders = new ArrayList<>();
  private Map<String, Awaited> instances = new LinkedHashMap<>();
  private Instant lastOrderAt = Instant.MIN;
  private boolean reconciled;

  /** The instances of a listing that had more than its target, and how many of them will stay. */
  private Set<String> overfull = Set.of();

  private int overfullTarget;
  private Instant overfullUntil = Instant.MIN;
  private GroupState.@Nullable GrowthFailure lastFailure;

  UpcomingNodes(String groupId) {
    this.groupId = groupId;
  }

  public void ordered(int count, Instant time) {
    lastOrderAt = Comparators.max(lastOrderAt, time);
    for (int i = 0; i < count; i++) {
      orders.add(new Awaited(time));
    }
  }

  /** Forgets orders that the cloud has taken back. */
  public void withdrawn(int count) {
    dropOrders(count, order -> order.givenUp != null);
  }

  /** Matches what is awaited to the group's instances and the cluster's nodes. */
  public void reconcile(
      CachedInstances contents,
      RegisteredNodes nodes,
      Instant now,
      Consumer<ScaleUpFailure> setbacks) {
    Map<String, Awaited> unregistered = new LinkedHashMap<>();
    Set<String> live = new HashSet<>();
    for (Instance instance : contents.instances()) {
      if (instance.state() == Instance.State.DELETING) {
        continue;
      }
      live.add(instance.providerId());
      if (instance.state() != Instance.State.REPAIRING
          && !nodes.isRegistered(instance.providerId())) {
        Awaited awaited =
            requireNonNullElse(instances.get(instance.providerId()), new Awaited(now));
        unregistered.put(instance.providerId(), awaited);
        awaited.inherited |= !reconciled;
        awaited.failed = instance.error().isPresent();
        failureOf(instance).ifPresent(failure -> giveUp(awaited, failure, setbacks));
      }
    }
    instances = unregistered;
    reconciled = true;
    int missing = Math.max(0, contents.target() - staying(live, contents.target(), now));
    dropOrders(orders.size() - missing, order -> order.givenUp == null);
    while (orders.size() < missing) {
      orders.add(new Awaited(now));
    }
  }

  /** Whether time alone calls for {@link #reconcile}. */
  public boolean isOutdated(Pass pass) {
    return !overfull.isEmpty() && pass.isDue(overfullUntil);
  }

  /** Gives up the orders that a newly reported failure concerns. */
  public void noteFailure(
      Optional<GroupState.GrowthFailure> reported, Consumer<ScaleUpFailure> setbacks) {
    if (reported.isEmpty() || reported.get().equals(lastFailure)) {
      return;
    }
    lastFailure = reported.get();
    Instant at = lastFailure.occurredAt().plus(CLOCK_SLACK);
    ScaleUpFailure failure = ScaleUpFailure.of(lastFailure.error());
    orders.stream()
        .filter(order -> !order.since.isAfter(at))
        .forEach(order -> giveUp(order, failure, setbacks));
    // The cloud may have lowered the target itself, leaving no order to give up.
    if (orders.isEmpty() && !lastOrderAt.equals(Instant.MIN) && !lastOrderAt.isAfter(at)) {
      setbacks.accept(failure);
    }
  }

  public void expire(Duration timeout, Pass pass, Consumer<ScaleUpFailure> setbacks) {
    for (Awaited order : orders) {
      if (order.givenUp == null && pass.isDue(order.since.plus(timeout))) {
        giveUp(order, ScaleUpFailure.timeout("The cloud created no instance"), setbacks);
      }
    }
    instances.forEach(
        (providerId, instance) -> {
          if (instance.givenUp == null && pass.isDue(instance.since.plus(timeout))) {
            giveUp(
                instance,
                ScaleUpFailure.timeout("Instance " + providerId + " did not register"),
                setbacks);
          }
        });
  }

  /**
   * Keeps back from deletion the instances that could be a node which matches no instance. One slip
   * in a provider's IDs would otherwise make every busy node look as if it had never registered.
   */
  public void spareLookalikes(RegisteredNodes nodes, Optional<NodeShape> template, Pass pass) {
    instances.forEach(
        (providerId, instance) -> {
          Optional<Node> lookalike =
              instance.givenUp == null || instance.failed
                  ? Optional.empty()
                  : nodes
                      .unidentifiedSince(
                          instance.inherited ? Instant.MIN : instance.since.minus(LISTING_SLACK))
                      .filter(
                          node ->
                              template.filter(shape -> namesAnotherGroup(node, shape)).isEmpty())
                      .findFirst();
          if (lookalike.isPresent() && !instance.spared) {
            pass.announceFailure(
                groupId,
                Reason.Code.MISCONFIGURED,
                "Instance "
                    + providerId
                    + " has no node, but is kept because it could be node "
                    + lookalike.get()
                    + ", whose provider ID '"
                    + lookalike.get().providerId()
                    + "' matches no instance; correct the ID, or delete the instance by hand.");
          }
          instance.spared = lookalike.isPresent();
        });
  }

  /** Gives up {@code count} of the newest, orders before instances. */
  public void withdraw(int count, boolean ordersToo, Reason reason) {
    List<Awaited> oldestFirst = new ArrayList<>(instances.values());
    oldestFirst.addAll(ordersToo ? orders : List.of());
    Lists.reverse(oldestFirst).stream()
        .filter(awaited -> awaited.givenUp == null)
        .limit(count)
        .forEach(awaited -> awaited.givenUp = reason);
  }

  /** Restarts the clock of an instance that turned out to have a node which we do not see yet. */
  public void expectAgain(String providerId, Instant now) {
    instances.replace(providerId, new Awaited(now));
  }

  public boolean isEmpty() {
    return orders.isEmpty() && instances.isEmpty();
  }

  public int size() {
    return orders.size() + instances.size();
  }

  public int expectedOrders() {
    return countExpected(orders);
  }

  public int expectedInstances() {
    return countExpected(instances.values());
  }

  /** Why each order that is no longer expected was given up. */
  public List<Reason> abandonedOrders() {
    return orders.stream().flatMap(order -> Stream.ofNullable(order.givenUp)).toList();
  }

  /** Why each instance that is to be deleted was given up, by provider ID. */
  public Map<String, Reason> abandonedInstances() {
    Map<String, Reason> abandoned = new LinkedHashMap<>();
    instances.forEach(
        (providerId, instance) ->
            Optional.ofNullable(instance.spared ? null : instance.givenUp)
                .ifPresent(reason -> abandoned.put(providerId, reason)));
    return abandoned;
  }

  void save(Consumer<Row> rows) {
    if (isEmpty()) {
      return;
    }
    orders.stream()
        .collect(Collectors.groupingBy(order -> order.since, TreeMap::new, Collectors.counting()))
        .forEach((since, count) -> rows.accept(Row.of(ORDER_ROW, groupId, since, count)));
    instances.forEach(
        (providerId, instance) ->
            rows.accept(Row.of(INSTANCE_ROW, groupId, instance.since, providerId)));
  }

  static Consumer<UpcomingNodes> parse(Row row) {
    Instant since = row.instant(1);
    if (row.type().equals(ORDER_ROW)) {
      int count = row.number(2);
      checkArgument(count >= 0 && count <= LARGEST_STORED_ORDER, "an order of %s nodes", count);
      return upcomingNodes -> upcomingNodes.ordered(count, since);
    }
    String providerId = row.text(2);
    return upcomingNodes -> upcomingNodes.instances.putIfAbsent(providerId, new Awaited(since));
  }

  /**
   * Leaves out the instances that someone's lower target is about to cost. They would otherwise
   * pass for the answer to our next order, which would then be placed again.
   */
  private int staying(Set<String> live, int target, Instant now) {
    if (live.size() > target) {
      overfull = live;
      overfullTarget = target;
      overfullUntil = now.plus(SURPLUS_GOES_WITHIN);
    } else if (!overfullUntil.isAfter(now)) {
      overfull = Set.of();
    }
    return live.size() - Math.max(0, Sets.intersection(overfull, live).size() - overfullTarget);
  }

  /** Drops {@code count} orders, oldest first, and the preferred kind before the others. */
  private void dropOrders(int count, Predicate<Awaited> preferred) {
    if (count > 0) {
      Set<Awaited> dropped =
          Stream.concat(
                  orders.stream().filter(preferred), orders.stream().filter(preferred.negate()))
              .limit(count)
              .collect(toImmutableSet());
      orders.removeAll(dropped);
    }
  }

  private static boolean namesAnotherGroup(Node node, NodeShape template) {
    return Maps.difference(node.shape().labels(), template.labels())
        .entriesDiffering()
        .keySet()
        .stream()
        .anyMatch(key -> GROUP_LABEL.matcher(key).matches());
  }

  private static Optional<ScaleUpFailure> failureOf(Instance instance) {
    if (instance.error().isEmpty() && instance.state() == Instance.State.STOPPED) {
      return Optional.of(
          new ScaleUpFailure(
              Reason.of(
                  Reason.Code.CLOUD_ERROR,
                  "Instance " + instance.providerId() + " is stopped and has no node."),
              false));
    }
    return instance.error().map(ScaleUpFailure::of);
  }

  private static void giveUp(
      Awaited awaited, ScaleUpFailure failure, Consumer<ScaleUpFailure> setbacks) {
    if (awaited.givenUp == null) {
      awaited.givenUp = failure.reason();
      setbacks.accept(failure);
    }
  }

  private static int countExpected(Collection<Awaited> all) {
    int expected = 0;
    for (Awaited awaited : all) {
      expected += awaited.givenUp == null ? 1 : 0;
    }
    return expected;
  }
}
