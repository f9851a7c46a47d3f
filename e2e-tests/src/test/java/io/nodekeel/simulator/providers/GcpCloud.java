package io.nodekeel.simulator.providers;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.gcp.emulator.Call;
import io.nodekeel.gcp.emulator.CallFault;
import io.nodekeel.gcp.emulator.ComputeEmulator;
import io.nodekeel.gcp.emulator.Delay;
import io.nodekeel.gcp.emulator.EmulatedVm;
import io.nodekeel.gcp.emulator.GroupDefinition;
import io.nodekeel.gcp.emulator.Shortage;
import io.nodekeel.simulator.internal.faults.world.Fault;
import io.nodekeel.simulator.internal.faults.world.Pool;
import io.nodekeel.simulator.internal.faults.world.SimulationContext;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/**
 * Compute Engine's emulator. Every other group is regional, the atomic ones are flex-start, and the
 * plain ones have a standby VM that must outlast the run.
 */
final class GcpCloud extends EmulatedCloud {
  private final ComputeEmulator compute;
  private final Map<String, Shortage> shortages = new HashMap<>();
  private final Map<String, String> standby = new HashMap<>();

  GcpCloud(SimulationContext context) {
    super(context);
    compute = ComputeEmulator.start(context.time());
    settings.putAll(compute.providerSettings());
  }

  @Override
  public Pool add(Pool wanted) {
    String type = "a3-highgpu-" + wanted.gpus() + "g";
    boolean regional = compute.groupIds().size() % 2 == 1;
    GroupDefinition group =
        (regional
                ? inOneZoneOfTheRegion(wanted.id(), type)
                : GroupDefinition.zonal(wanted.id(), type))
            .size(wanted.initial());
    // The first instances are up at once.
    compute.setDelay(Delay.CREATION, Duration.ZERO);
    compute.setDelay(Delay.BOOT, Duration.ZERO);
    String id =
        compute.addGroup(
            wanted.spot() ? group.spot() : wanted.atomic() ? group.flexStart() : group);
    if (!wanted.spot() && !wanted.atomic()) {
      standby.put(id, compute.addStandby(id, "STOPPED"));
    }
    compute.setDelay(Delay.CREATION, Duration.ofSeconds(10));
    compute.setDelay(Delay.BOOT, Duration.ofSeconds(50));
    return optIn(wanted.placed(id, ComputeEmulator.ZONE));
  }

  private static GroupDefinition inOneZoneOfTheRegion(String name, String type) {
    return GroupDefinition.regional(name, type)
        .singleZone()
        .editGroup(
            group ->
                group
                    .getDistributionPolicyBuilder()
                    .addZonesBuilder()
                    .setZone("zones/" + ComputeEmulator.ZONE));
  }

  @Override
  public GroupSnapshot snapshot(Pool pool) {
    Map<String, String> statuses = compute.instanceStatuses(pool.id());
    return new GroupSnapshot(
        statuses.size(),
        ImmutableMap.copyOf(
            Maps.transformValues(
                statuses,
                status ->
                    switch (status) {
                      case "RUNNING" -> State.UP;
                      case "STAGING" -> State.BOOTING;
                      default -> State.WAITING;
                    })));
  }

  @Override
  public NodeShape shapeOf(Pool pool, String providerId) {
    EmulatedVm vm =
        Iterables.find(compute.runningVms(), any -> any.providerId().equals(providerId));
    return NodeShape.builder(Resources.ofMib(1000L * vm.vcpus(), vm.memoryMib()))
        .gpus(vm.gpus())
        .labels(vm.labels())
        .build();
  }

  @Override
  public void setSupply(Pool pool, Supply supply) {
    shortages.put(
        pool.id(),
        switch (supply) {
          case NORMAL -> Shortage.NONE;
          case STOCKOUT -> Shortage.STOCKOUT;
          case SILENT_STOCKOUT -> Shortage.SILENT;
          case NO_QUOTA -> Shortage.QUOTA;
        });
    shortages.forEach(compute::setShortage);
  }

  @Override
  public void preempt(Pool pool, String providerId) {
    compute.preempt(providerId);
  }

  @Override
  public boolean resize(Pool pool, int target) {
    boolean free = !compute.resizeRequests(pool.id()).contains("ACCEPTED");
    if (free) {
      compute.resize(pool.id(), target);
    }
    return free;
  }

  @Override
  public boolean disturb(Fault fault) {
    switch (fault) {
      case STALE_LISTING -> compute.freezeListings();
      case PARTIAL_LISTING ->
          compute.inject(
              CallFault.UNAVAILABLE, Integer.MAX_VALUE, call -> call.is("listManagedInstances"));
      case LATE_EFFECT -> compute.setDelay(Delay.OPERATION, context.random().seconds(3, 90));
      case THROTTLING -> compute.inject(CallFault.RATE_LIMITED, Integer.MAX_VALUE, some(0.3));
      case LOST_REPLY -> compute.inject(CallFault.LOST_REPLY, Integer.MAX_VALUE, Call::isChange);
      default -> {
        return false;
      }
    }
    return true;
  }

  @Override
  public void calm() {
    compute.heal();
    compute.setDelay(Delay.OPERATION, Duration.ZERO);
    shortages.forEach(compute::setShortage);
  }

  @Override
  public void close() {
    try (compute) {
      standby.forEach(
          (id, vm) -> assertThat(compute.instances(id)).as("the standby VM").contains(vm));
    }
  }
}
