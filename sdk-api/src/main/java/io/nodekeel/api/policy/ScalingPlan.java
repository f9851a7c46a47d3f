package io.nodekeel.api.policy;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a policy wants done, and why the rest stays as it is. Immutable. */
public final class ScalingPlan {
  /** Nothing to do and nothing to say. */
  public static final ScalingPlan EMPTY = builder().build();

  private final ImmutableList<Action> actions;
  private final ImmutableList<Assignment> assignments;
  private final ImmutableMap<String, Reason> waitingPods;
  private final ImmutableMap<String, Reason> keptNodes;
  private final ImmutableMap<String, Reason> capacityRequests;
  private final ImmutableSet<String> timers;
  private final @Nullable Instant revisitAt;

  /** The latest first. */
  private final ImmutableList<Object> memory;

  private ScalingPlan(Builder builder) {
    actions = ImmutableList.copyOf(builder.actions);
    assignments = ImmutableList.copyOf(builder.assignments);
    waitingPods = builder.waitingPods.buildKeepingLast();
    capacityRequests = builder.capacityRequests.buildKeepingLast();
    ImmutableMap<String, Reason> explained = builder.keptNodes.buildKeepingLast();
    Set<String> removed =
        actions.stream()
            .flatMap(
                action ->
                    action instanceof Action.Remove remove
                        ? Stream.of(remove.nodeName())
                        : Stream.empty())
            .filter(explained::containsKey)
            .collect(toImmutableSet());
    keptNodes =
        removed.isEmpty()
            ? explained
            : ImmutableMap.copyOf(Maps.filterKeys(explained, name -> !removed.contains(name)));
    timers = builder.timers.build();
    revisitAt = builder.revisitAt;
    memory = ImmutableList.copyOf(builder.memory);
  }

  public static Builder builder() {
    return new Builder();
  }

  /** A builder that starts as this plan, for a policy that adjusts another's. */
  public Builder toBuilder() {
    Builder builder = new Builder();
    builder.actions.addAll(actions);
    builder.assignments.addAll(assignments);
    builder.waitingPods.putAll(waitingPods);
    builder.keptNodes.putAll(keptNodes);
    builder.capacityRequests.putAll(capacityRequests);
    builder.timers.addAll(timers);
    builder.revisitAt = revisitAt;
    builder.memory.addAll(memory);
    return builder;
  }

  /** In order of importance: the guard checks each on top of those before it. */
  public ImmutableList<Action> actions() {
    return actions;
  }

  /** The pending pods that the plan has room for. */
  public ImmutableList<Assignment> assignments() {
    return assignments;
  }

  /** Why each pending pod waits, by id. Covers those that have an assignment too. */
  public ImmutableMap<String, Reason> waitingPods() {
    return waitingPods;
  }

  /** Why each node that the plan does not remove stays, by name. */
  public ImmutableMap<String, Reason> keptNodes() {
    return keptNodes;
  }

  /**
   * The answer to each of the cluster's capacity requests, by id. {@link
   * Reason.Code#FITS_EXISTING_NODE} means that ready nodes have room for all of its pods, and
   * {@link Reason.Code#NODE_ON_ITS_WAY} that they will. A policy that does not serve requests gives
   * none.
   */
  public ImmutableMap<String, Reason> capacityRequests() {
    return capacityRequests;
  }

  /** The timers to start or keep running. All others are reset. */
  public ImmutableSet<String> timers() {
    return timers;
  }

  /** When the answer may change even if the snapshot does not. */
  public Optional<Instant> revisitAt() {
    return Optional.ofNullable(revisitAt);
  }

  /** The value that was last given to {@link Builder#memory}. */
  public Optional<Object> memory() {
    return memory(Object.class);
  }

  /** The latest of the values for the next pass that is of this type. */
  public <T> Optional<T> memory(Class<T> type) {
    for (Object value : memory) {
      if (type.isInstance(value)) {
        return Optional.of(type.cast(value));
      }
    }
    return Optional.empty();
  }

  @Override
  public String toString() {
    return "ScalingPlan" + actions;
  }

  /** Builds a {@link ScalingPlan}. Not thread-safe. */
  public static final class Builder {
    private final List<Action> actions = new ArrayList<>();
    private final List<Assignment> assignments = new ArrayList<>();
    private final ImmutableMap.Builder<String, Reason> waitingPods = ImmutableMap.builder();
    private final ImmutableMap.Builder<String, Reason> keptNodes = ImmutableMap.builder();
    private final ImmutableMap.Builder<String, Reason> capacityRequests = ImmutableMap.builder();
    private final ImmutableSet.Builder<String> timers = ImmutableSet.builder();
    private @Nullable Instant revisitAt;
    private final List<Object> memory = new ArrayList<>(2);

    private Builder() {}

    public Builder add(Action action) {
      actions.add(requireNonNull(action));
      return this;
    }

    /** Replaces all actions. */
    public Builder actions(List<Action> replacement) {
      actions.clear();
      actions.addAll(replacement);
      return this;
    }

    public Builder assign(Assignment assignment) {
      assignments.add(requireNonNull(assignment));
      return this;
    }

    /** Replaces all assignments. */
    public Builder assignments(List<Assignment> replacement) {
      assignments.clear();
      assignments.addAll(replacement);
      return this;
    }

    /** Says why a pod waits. The last reason given counts. */
    public Builder waiting(String podId, Reason reason) {
      waitingPods.put(podId, reason);
      return this;
    }

    /** Answers a capacity request. The last answer given counts. */
    public Builder answer(String requestId, Reason reason) {
      capacityRequests.put(requestId, reason);
      return this;
    }

    /** Says why a node stays. The last reason given counts, and none if the plan removes it. */
    public Builder keep(String nodeName, Reason reason) {
      keptNodes.put(nodeName, reason);
      return this;
    }

    public Builder timer(String name) {
      timers.add(name);
      return this;
    }

    /** Asks for a pass at this time. The earliest time given counts. */
    public Builder revisitAt(Instant time) {
      revisitAt = revisitAt == null ? requireNonNull(time) : Comparators.min(revisitAt, time);
      return this;
    }

    /**
     * Hands an immutable value to the next pass; a dry run discards it. It replaces only a value of
     * the same class, so a policy that adjusts another's plan leaves that one's memory alone.
     */
    public Builder memory(Object memory) {
      Class<?> type = memory.getClass();
      this.memory.removeIf(other -> other.getClass() == type);
      this.memory.add(0, memory);
      return this;
    }

    public ScalingPlan build() {
      return new ScalingPlan(this);
    }
  }
}
