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
 * and instances that have not registered. Each has its own timer, so a later scale-up does not
 * extend an earlier timeout.
 */
public final class UpcomingNodes {
  /** Each ordered node takes memory, so a damaged count must be rejected. */
  static final int LARGEST_STORED_ORDER = 1_000_000;

  static final String ORDER_ROW = "ordered";
  static final String INSTANCE_ROW = "unregistered";

  /** Allows for the cloud's clock differing from ours. */
  private static final Duration CLOCK_SLACK = Duration.ofSeconds(30);

  /** A node may register this long before a listing shows its instance. */
  private static final Duration LISTING_SLACK = Duration.ofMinutes(5);

  /** A label that says which group, or which kind of machine, a node is of. */
  private static final Pattern GROUP_LABEL = Pattern.compile(".*/(node-group(-id)?|instance-type)");

  /** How long a cloud may still list the instances that it removes after the target is lowered. */
  private static final Duration SURPLUS_GOES_WITHIN = Duration.ofMinutes(2);

  /** One order or unregistered instance. It is expected until {@code givenUp} is set. */
  private static final class UpcomingNode {
    final Instant since;
    @Nullable Reason givenUp;

    /** Whether the instance existed before our first refresh, so that its age is unknown. */
    boolean inherited;

    /** Whether the cloud reports the instance as failed, so that it cannot be a running node. */
    boolean failed;

    /** Whether the instance may be running as a node under another provider ID. */
    boolean possiblyRunning;

    UpcomingNode(Instant since) {
      this.since = since;
    }
  }

  private final String groupId;
  private final List<UpcomingNode> orders = new ArrayList<>();
  private Map<String, UpcomingNode> instances = new LinkedHashMap<>();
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
      orders.add(new UpcomingNode(time));
    }
  }

  /** Forgets orders that the cloud has taken back. */
  public void withdrawn(int count) {
    dropOrders(count, order -> order.givenUp != null);
  }

  /** Matches the upcoming nodes to the group's instances and the cluster's nodes. */
  public void reconcile(
      CachedInstances cached,
      RegisteredNodes nodes,
      Instant now,
      Consumer<ScaleUpFailure> onFailure) {
    Map<String, UpcomingNode> unregistered = new LinkedHashMap<>();
    Set<String> live = new HashSet<>();
    for (Instance instance : cached.instances()) {
      if (instance.state() == Instance.State.DELETING) {
        continue;
      }
      live.add(instance.providerId());
      if (instance.state() != Instance.State.REPAIRING
          && !nodes.isRegistered(instance.providerId())) {
        UpcomingNode upcoming =
            requireNonNullElse(instances.get(instance.providerId()), new UpcomingNode(now));
        unregistered.put(instance.providerId(), upcoming);
        upcoming.inherited |= !reconciled;
        upcoming.failed = instance.error().isPresent();
        if (instance.isPreempted()
            && !upcoming.failed
            && !instances.containsKey(instance.providerId())) {
          // It was delivered and then taken back, which is no reason to stop buying from the group.
          upcoming.givenUp =
              Reason.of(
                  Reason.Code.NODE_UNHEALTHY,
                  "Instance " + instance.providerId() + " was preempted, and its node is gone.");
        }
        failureOf(instance).ifPresent(failure -> giveUp(upcoming, failure, onFailure));
      }
    }
    instances = unregistered;
    reconciled = true;
    int missing = Math.max(0, cached.target() - staying(live, cached.target(), now));
    dropOrders(orders.size() - missing, order -> order.givenUp == null);
    while (orders.size() < missing) {
      orders.add(new UpcomingNode(now));
    }
  }

  /** Whether time alone calls for {@link #reconcile}. */
  public boolean isOutdated(Pass pass) {
    return !overfull.isEmpty() && pass.isDue(overfullUntil);
  }

  /** Gives up the orders that a newly reported failure concerns. */
  public void noteFailure(
      Optional<GroupState.GrowthFailure> reported, Consumer<ScaleUpFailure> onFailure) {
    if (reported.isEmpty() || reported.get().equals(lastFailure)) {
      return;
    }
    lastFailure = reported.get();
    Instant at = lastFailure.occurredAt().plus(CLOCK_SLACK);
    ScaleUpFailure failure = ScaleUpFailure.of(lastFailure.error());
    orders.stream()
        .filter(order -> !order.since.isAfter(at))
        .forEach(order -> giveUp(order, failure, onFailure));
    // The cloud may have lowered the target itself, leaving no order to give up.
    if (orders.isEmpty() && !lastOrderAt.equals(Instant.MIN) && !lastOrderAt.isAfter(at)) {
      onFailure.accept(failure);
    }
  }

  public void expire(Duration timeout, Pass pass, Consumer<ScaleUpFailure> onFailure) {
    for (UpcomingNode order : orders) {
      if (order.givenUp == null && pass.isDue(order.since.plus(timeout))) {
        giveUp(order, ScaleUpFailure.timeout("The cloud created no instance"), onFailure);
      }
    }
    instances.forEach(
        (providerId, instance) -> {
          if (instance.givenUp == null && pass.isDue(instance.since.plus(timeout))) {
            giveUp(
                instance,
                ScaleUpFailure.timeout("Instance " + providerId + " did not register"),
                onFailure);
          }
        });
  }

  /**
   * Protects unregistered instances from deletion if they could be a node whose provider ID matches
   * no instance. A provider that formats IDs wrongly would otherwise have busy nodes deleted as
   * never registered.
   */
  public void protectPossiblyRunningInstances(
      RegisteredNodes nodes, Optional<NodeShape> template, Pass pass) {
    instances.forEach(
        (providerId, instance) -> {
          Optional<Node> possibleNode =
              instance.givenUp == null || instance.failed
                  ? Optional.empty()
                  : nodes
                      .unidentifiedSince(
                          instance.inherited ? Instant.MIN : instance.since.minus(LISTING_SLACK))
                      .filter(
                          node ->
                              template.filter(shape -> namesAnotherGroup(node, shape)).isEmpty())
                      .findFirst();
          if (possibleNode.isPresent() && !instance.possiblyRunning) {
            pass.announceFailure(
                groupId,
                Reason.Code.MISCONFIGURED,
                "Instance "
                    + providerId
                    + " has no node, but is kept because it could be node "
                    + possibleNode.get()
                    + ", whose provider ID '"
                    + possibleNode.get().providerId()
                    + "' matches no instance; correct the ID, or delete the instance by hand.");
          }
          instance.possiblyRunning = possibleNode.isPresent();
        });
  }

  /** Gives up {@code count} of the newest, orders before instances. */
  public void withdraw(int count, boolean ordersToo, Reason reason) {
    List<UpcomingNode> oldestFirst = new ArrayList<>(instances.values());
    oldestFirst.addAll(ordersToo ? orders : List.of());
    Lists.reverse(oldestFirst).stream()
        .filter(upcoming -> upcoming.givenUp == null)
        .limit(count)
        .forEach(upcoming -> upcoming.givenUp = reason);
  }

  /** Restarts the timer of an instance that turned out to have a node which we do not see yet. */
  public void expectAgain(String providerId, Instant now) {
    instances.replace(providerId, new UpcomingNode(now));
  }

  /** Whether the instance is one that has no node yet. */
  public boolean contains(String providerId) {
    return instances.containsKey(providerId);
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
            Optional.ofNullable(instance.possiblyRunning ? null : instance.givenUp)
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
    return upcomingNodes ->
        upcomingNodes.instances.putIfAbsent(providerId, new UpcomingNode(since));
  }

  /**
   * Counts the live instances, except those that the cloud is about to remove because the target
   * was lowered. They would otherwise be taken for the result of our next scale-up, which would
   * then be repeated.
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
  private void dropOrders(int count, Predicate<UpcomingNode> preferred) {
    if (count > 0) {
      Set<UpcomingNode> dropped =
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
      UpcomingNode upcoming, ScaleUpFailure failure, Consumer<ScaleUpFailure> onFailure) {
    if (upcoming.givenUp == null) {
      upcoming.givenUp = failure.reason();
      onFailure.accept(failure);
    }
  }

  private static int countExpected(Collection<UpcomingNode> all) {
    int expected = 0;
    for (UpcomingNode upcoming : all) {
      expected += upcoming.givenUp == null ? 1 : 0;
    }
    return expected;
  }
}
