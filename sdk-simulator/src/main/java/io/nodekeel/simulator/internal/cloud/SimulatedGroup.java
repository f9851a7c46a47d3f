package io.nodekeel.simulator.internal.cloud;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.simulator.internal.workload.GroupSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One group of the {@link SimulatedCloud}. Deletions are exact and immediate. */
public final class SimulatedGroup implements NodeGroup {
  private static final Duration STOCKOUT_SHOWS_AFTER = Duration.ofSeconds(20);

  private final GroupSpec spec;
  private final SimulatedCloud cloud;
  private final Map<String, SimulatedInstance> members = new LinkedHashMap<>();

  /** The from and to of each atomic request that has no instances yet. */
  private NavigableMap<Integer, Integer> waitingWhole = new TreeMap<>();

  private int target;
  private @Nullable GroupState state;
  private Instant stateValidUntil = Instant.MIN;

  SimulatedGroup(GroupSpec spec, SimulatedCloud cloud) {
    this.spec = spec;
    this.cloud = cloud;
  }

  public GroupSpec spec() {
    return spec;
  }

  public int target() {
    synchronized (cloud) {
      return target;
    }
  }

  /** Raises the target as an operator might, behind the autoscaler's back. */
  public void raiseTo(int size) {
    synchronized (cloud) {
      target = Math.max(target, size);
      state = null;
      createMissing();
    }
  }

  @Override
  public String id() {
    return spec.name();
  }

  @Override
  public GroupState refresh() {
    synchronized (cloud) {
      cloud.catchUp();
      createMissing();
      if (state == null || !cloud.now().isBefore(stateValidUntil)) {
        state = describe(cloud.now());
      }
      return state;
    }
  }

  @Override
  public void grow(Resize request) throws CloudException {
    synchronized (cloud) {
      if (isDone(request)) {
        return;
      } else if (request.to() < request.from() || request.to() > spec.max()) {
        throw new CloudException(
            CloudError.Kind.INVALID,
            id() + " cannot grow " + request + "; its maximum is " + spec.max());
      } else if (cloud.suffers(id(), Outage.Kind.QUOTA)) {
        throw new CloudException(CloudError.Kind.QUOTA, "simulated quota of " + id());
      } else if (request.atomic() && cloud.suffers(id(), Outage.Kind.STOCKOUT)) {
        throw new CloudException(stockout().kind(), stockout().message());
      }
      raiseTo(request.to());
      if (request.atomic() && members.size() < target) {
        waitingWhole.put(request.from(), request.to());
      }
    }
  }

  @Override
  public void withdraw(Resize request) throws CloudException {
    synchronized (cloud) {
      if (isDone(request)) {
        return;
      } else if (request.to() > request.from() || request.to() < spec.min()) {
        throw new CloudException(
            CloudError.Kind.INVALID,
            id() + " cannot withdraw " + request + "; its minimum is " + spec.min());
      } else if (request.to() < members.size()) {
        throw new CloudException(
            CloudError.Kind.CONFLICT, id() + " has " + members.size() + " instances already");
      }
      // Withdrawing part of an atomic request cancels all of it.
      target = request.to();
      Map.Entry<Integer, Integer> split = waitingWhole.lowerEntry(target);
      if (split != null && split.getValue() > target) {
        target = split.getKey();
      }
      waitingWhole.tailMap(target).clear();
      state = null;
    }
  }

  @Override
  public Map<String, CloudError> delete(Deletion request) {
    Map<String, CloudError> refused = new LinkedHashMap<>();
    synchronized (cloud) {
      cloud.catchUp();
      for (String providerId : request.providerIds()) {
        if (cloud.isElsewhere(providerId, this)) {
          refused.put(
              providerId,
              new CloudError(CloudError.Kind.INVALID, providerId + " is not in " + id()));
        } else if (holds(providerId)) {
          remove(providerId);
        }
      }
    }
    return refused;
  }

  void addRunning(Machine machine) {
    members.put(machine.providerId(), new SimulatedInstance(machine, cloud.now(), null));
    raiseTo(members.size());
  }

  /** Oldest first. The next listing shows what is done to them. */
  List<SimulatedInstance> instancesToChange() {
    state = null;
    return List.copyOf(members.values());
  }

  Optional<SimulatedInstance> instanceToChange(String providerId) {
    state = null;
    return Optional.ofNullable(members.get(providerId));
  }

  boolean holds(String providerId) {
    return members.containsKey(providerId);
  }

  private void remove(String providerId) {
    SimulatedInstance member = requireNonNull(members.remove(providerId));
    target--;
    NavigableMap<Integer, Integer> lowered = new TreeMap<>();
    waitingWhole.forEach((from, to) -> lowered.put(from - 1, to - 1));
    waitingWhole = lowered;
    state = null;
    if (member.hasMachine()) {
      cloud.tell(observer -> observer.removed(member.machine));
    }
  }

  private boolean isDone(Resize request) throws CloudException {
    if (target != request.from() && target != request.to()) {
      throw new CloudException(
          CloudError.Kind.CONFLICT,
          "the target of " + id() + " is " + target + ", not " + request.from());
    }
    return target == request.to();
  }

  private void createMissing() {
    while (members.size() < target && !cloud.suffers(id(), Outage.Kind.SILENT_STOCKOUT)) {
      waitingWhole.clear();
      Machine machine = cloud.newMachine(spec);

      state = null;
      if (cloud.suffers(id(), Outage.Kind.STOCKOUT)) {
        members.put(
            machine.providerId(),
            new SimulatedInstance(machine, cloud.now().plus(STOCKOUT_SHOWS_AFTER), stockout()));
      } else {
        members.put(machine.providerId(), new SimulatedInstance(machine, machine.readyAt(), null));
        cloud.tell(observer -> observer.requested(machine));
      }
    }
  }

  private CloudError stockout() {
    return new CloudError(CloudError.Kind.OUT_OF_CAPACITY, "simulated stockout of " + id());
  }

  private GroupState describe(Instant now) {
    stateValidUntil = Instant.MAX;
    List<Instance> instances = new ArrayList<>(members.size());
    for (SimulatedInstance member : members.values()) {
      boolean settled = !member.settlesAt().isAfter(now);
      instances.add(member.describe(now));
      stateValidUntil =
          settled ? stateValidUntil : Comparators.min(stateValidUntil, member.settlesAt());
    }
    GroupState.Builder described =
        GroupState.builder(spec.min(), spec.max())
            .targetSize(target)
            .instances(instances)
            .template(spec.shape())
            .capacityType(spec.capacityType())
            .traits(Set.of(GroupState.Trait.ATOMIC_GROWTH));
    spec.pricePerHour().ifPresent(described::pricePerHour);
    return described.build();
  }
}
