package io.nodekeel.externalgrpc.internal.groups;

import com.google.common.collect.ImmutableMap;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Optional;

/** A group as Cluster Autoscaler is shown it. Immutable. */
public final class GroupSnapshot {
  private static final Duration STALE_AFTER = Duration.ofMinutes(3);
  private static final String STAND_IN = "nodekeel-unfulfilled://";

  private final String id;
  private final GroupState state;
  private final Instant observedAt;
  private final BridgeContext context;
  private final int unfulfilled;
  private final ImmutableMap<String, Instance> instances;

  /**
   * Cluster Autoscaler learns of failed growth only from failed instances, so growth that failed
   * without any is shown as stand-ins. Cluster Autoscaler backs the group off and deletes them,
   * which withdraws it.
   */
  GroupSnapshot(
      String id, GroupState state, Instant readAt, Instant lastGrowthAt, BridgeContext context) {
    this.id = id;
    this.state = state;
    this.context = context;
    observedAt = state.observedAt().orElse(readAt);
    long counted =
        state.instances().stream().filter(each -> each.state() != Instance.State.DELETING).count();
    unfulfilled = (int) Math.max(0, state.targetSize() - counted);
    ImmutableMap.Builder<String, Instance> byId = ImmutableMap.builder();
    state.instances().forEach(instance -> byId.put(instance.providerId(), instance));
    state
        .growthFailure()
        .filter(failure -> !failure.occurredAt().isBefore(lastGrowthAt))
        .ifPresent(
            failure -> {
              for (int i = 0; i < unfulfilled; i++) {
                String name = STAND_IN + id + "/" + i;
                byId.put(
                    name, Instance.of(name, Instance.State.CREATING).withError(failure.error()));
              }
            });
    instances = byId.buildKeepingLast();
  }

  static boolean isStandIn(String providerId) {
    return providerId.startsWith(STAND_IN);
  }

  public String id() {
    return id;
  }

  public GroupState state() {
    return state;
  }

  Instant observedAt() {
    return observedAt;
  }

  /** How much of the target has no instance. */
  int unfulfilled() {
    return unfulfilled;
  }

  /** The instances, including the stand-ins for failed growth. */
  public Collection<Instance> instances() {
    return instances.values();
  }

  boolean holds(String providerId) {
    return instances.containsKey(providerId);
  }

  /** Whether deleting it would lower the target. */
  boolean counts(String providerId) {
    Instance instance = instances.get(providerId);
    return instance != null && instance.state() != Instance.State.DELETING;
  }

  Optional<String> whyNotGrow() {
    return staleness().or(state::growthPause);
  }

  Optional<String> whyNotShrink() {
    return state.has(GroupState.Trait.STRICT_SHRINKING)
        ? Optional.of("it is strict about protected pods, and the bridge cannot see pods")
        : staleness().or(state::shrinkPause);
  }

  /**
   * Raised to the target size while the group cannot shrink, so that no node is drained for
   * nothing.
   */
  public int minSize() {
    return whyNotShrink().isPresent()
        ? Math.max(state.minSize(), state.targetSize())
        : state.minSize();
  }

  /** Lowered to the target size while the group cannot grow, so that another group is chosen. */
  public int maxSize() {
    return Math.max(
        minSize(),
        whyNotGrow().isPresent() ? Math.min(state.maxSize(), state.targetSize()) : state.maxSize());
  }

  private Optional<String> staleness() {
    return context.hasPassed(STALE_AFTER, observedAt)
        ? Optional.of("it has not been read since " + observedAt)
        : Optional.empty();
  }
}
