package io.nodekeel.simulator;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.simulator.internal.cloud.CloudEvent;
import io.nodekeel.simulator.internal.cloud.Machine;
import io.nodekeel.simulator.internal.cloud.Outage;
import io.nodekeel.simulator.internal.cloud.SimulatedCloud;
import io.nodekeel.simulator.internal.cloud.SimulatedGroup;
import io.nodekeel.simulator.internal.workload.GroupSpec;
import io.nodekeel.testkit.contract.CloudFixture;
import io.nodekeel.testkit.contract.ManualClock;
import io.nodekeel.testkit.contract.ProviderContract;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

class SimulatedProviderContractTest extends ProviderContract {
  @Override
  protected CloudFixture newCloud() {
    return new Fixture();
  }

  /** The provider is the cloud, so the machines are counted as they are billed. */
  private static final class Fixture implements CloudFixture, Machine.Observer {
    private final ManualClock clock = new ManualClock(Instant.EPOCH);
    private final SimulatedCloud cloud = new SimulatedCloud(clock);
    private final Map<String, SimulatedGroup> groups = new HashMap<>();
    private final Set<Machine> billed = ConcurrentHashMap.newKeySet();

    Fixture() {
      cloud.observe(this);
    }

    @Override
    public String addGroup(int minSize, int maxSize) {
      return addGroup(minSize, maxSize, CapacityType.ON_DEMAND);
    }

    @Override
    public String addSpotGroup(int minSize, int maxSize) {
      return addGroup(minSize, maxSize, CapacityType.SPOT);
    }

    private String addGroup(int minSize, int maxSize, CapacityType type) {
      String id = "group-" + groups.size();
      NodeShape shape = NodeShape.builder(Resources.ofMib(4000, 8192)).build();
      groups.put(
          id,
          cloud.addGroup(
              new GroupSpec(
                  id,
                  shape,
                  minSize,
                  maxSize,
                  OptionalDouble.empty(),
                  Duration.ofMinutes(2),
                  type)));
      return id;
    }

    @Override
    public CloudProvider connect() {
      return cloud;
    }

    @Override
    public void elapse(Duration time) {
      clock.advance(time);
    }

    @Override
    public int targetSize(String groupId) {
      return groups.get(groupId).target();
    }

    @Override
    public Set<String> instances(String groupId) {
      return billed.stream()
          .filter(machine -> machine.group().name().equals(groupId))
          .map(Machine::providerId)
          .collect(toImmutableSet());
    }

    @Override
    public boolean inject(Fault fault) {
      if (fault != Fault.NO_NEW_INSTANCES) {
        return false;
      }
      for (String id : groups.keySet()) {
        cloud.addOutage(
            new Outage(id, Outage.Kind.SILENT_STOCKOUT, Duration.ZERO, Duration.ofDays(1)));
      }
      return true;
    }

    @Override
    public boolean changeImage(String groupId) {
      befall(groupId, CloudEvent.Kind.IMAGE, Duration.ZERO);
      return true;
    }

    @Override
    public Optional<Instant> giveNotice(String providerId, Duration after) {
      befall(groupWhoseOldestIs(providerId), CloudEvent.Kind.MAINTENANCE, after);
      return Optional.of(clock.instant().plus(after));
    }

    @Override
    public boolean preempt(String providerId) {
      befall(groupWhoseOldestIs(providerId), CloudEvent.Kind.PREEMPTION, Duration.ZERO);
      return true;
    }

    /** An event names no machine, and takes the oldest. */
    private String groupWhoseOldestIs(String providerId) {
      return groups.values().stream()
          .filter(
              group ->
                  group.refresh().instances().stream()
                      .limit(1)
                      .anyMatch(oldest -> oldest.providerId().equals(providerId)))
          .findFirst()
          .orElseThrow()
          .id();
    }

    private void befall(String groupId, CloudEvent.Kind kind, Duration notice) {
      cloud.addEvent(
          new CloudEvent(
              groupId,
              kind,
              new CloudEvent.Time(clock.instant(), Duration.ZERO),
              1,
              notice,
              Duration.ZERO,
              1));
      cloud.catchUp();
    }

    @Override
    public void requested(Machine machine) {
      billed.add(machine);
    }

    @Override
    public void removed(Machine machine) {
      billed.remove(machine);
    }
  }
}
