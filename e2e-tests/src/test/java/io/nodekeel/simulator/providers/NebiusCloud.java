package io.nodekeel.simulator.providers;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.nebius.emulator.AdviceDefinition;
import io.nodekeel.nebius.emulator.Call;
import io.nodekeel.nebius.emulator.CallFault;
import io.nodekeel.nebius.emulator.EmulatedNode;
import io.nodekeel.nebius.emulator.GroupDefinition;
import io.nodekeel.nebius.emulator.Method;
import io.nodekeel.nebius.emulator.NebiusEmulator;
import io.nodekeel.nebius.emulator.Quirk;
import io.nodekeel.nebius.emulator.Shortage;
import io.nodekeel.simulator.internal.faults.world.Fault;
import io.nodekeel.simulator.internal.faults.world.Pool;
import io.nodekeel.simulator.internal.faults.world.SimulationContext;
import java.util.stream.Stream;

/** Nebius's emulator, with a seed's choice of the behaviours that its documentation leaves open. */
final class NebiusCloud extends EmulatedCloud {
  private final NebiusEmulator nebius;

  NebiusCloud(SimulationContext context) {
    super(context);
    nebius = NebiusEmulator.start(context.time());
    settings.putAll(nebius.providerSettings());
    settings.put("provider.prices", "none");
    Stream.of(Quirk.values())
        .filter(quirk -> context.random().chance(0.15))
        .forEach(
            quirk -> {
              context.log("Nebius has the quirk %s", quirk);
              nebius.enable(quirk);
            });
    // The advice is never true to the supply, so that it shows if the engine takes it for a veto.
    boolean advised = context.random().chance(0.25);
    settings.put("provider.capacity-hints", Boolean.toString(advised));
    if (advised) {
      context.log("Nebius advises that there are no eight-GPU machines");
      nebius.advise(AdviceDefinition.of("gpu-h100-sxm", "8gpu-128vcpu-1600gb", "fabric-2"));
    }
  }

  @Override
  public Pool add(Pool wanted) {
    GroupDefinition group =
        GroupDefinition.of(
                wanted.id(),
                "gpu-h100-sxm",
                wanted.gpus() == 8 ? "8gpu-128vcpu-1600gb" : "1gpu-16vcpu-200gb")
            .fixedCount(wanted.initial());
    return optIn(wanted.placed(nebius.addGroup(wanted.spot() ? group.preemptible() : group), ""));
  }

  @Override
  public GroupSnapshot snapshot(Pool pool) {
    return new GroupSnapshot(
        nebius.group(pool.id()).target(),
        ImmutableMap.copyOf(
            Maps.transformValues(
                nebius.instanceStates(pool.id()),
                state ->
                    switch (state) {
                      case "RUNNING" -> State.UP;
                      case "STARTING", "JOINING" -> State.BOOTING;
                      default -> State.STOPPED;
                    })));
  }

  @Override
  public NodeShape shapeOf(Pool pool, String providerId) {
    EmulatedNode node = Iterables.find(nebius.nodes(), any -> any.providerId().equals(providerId));
    return NodeShape.builder(node.allocatable()).gpus(node.gpus()).labels(node.labels()).build();
  }

  @Override
  public String gpuModelOf(Pool pool) {
    return "H100";
  }

  @Override
  public boolean deletionLowersTarget() {
    return false;
  }

  @Override
  public void setSupply(Pool pool, Supply supply) {
    nebius.setShortage(
        pool.id(),
        switch (supply) {
          case NORMAL -> Shortage.NONE;
          case STOCKOUT -> Shortage.STOCKOUT;
          case SILENT_STOCKOUT -> Shortage.SILENT;
          case NO_QUOTA -> Shortage.QUOTA;
        });
  }

  @Override
  public void preempt(Pool pool, String providerId) {
    nebius.preempt(providerId);
  }

  @Override
  public boolean resize(Pool pool, int target) {
    nebius.resize(pool.id(), target);
    return true;
  }

  @Override
  public boolean disturb(Fault fault) {
    switch (fault) {
      case STALE_LISTING -> nebius.freezeListings();
      case PARTIAL_LISTING ->
          nebius.inject(CallFault.UNAVAILABLE, Integer.MAX_VALUE, Method.LIST_INSTANCES);
      case THROTTLING -> nebius.inject(CallFault.THROTTLED, Integer.MAX_VALUE, some(0.5));
      case LOST_REPLY -> nebius.inject(CallFault.LOST_REPLY, Integer.MAX_VALUE, Call::isChange);
      default -> {
        return false;
      }
    }
    return true;
  }

  @Override
  public void calm() {
    nebius.heal();
  }

  @Override
  public void close() {
    nebius.close();
  }
}
