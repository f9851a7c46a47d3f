package io.nodekeel.simulator.internal.faults.world;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static java.util.Objects.requireNonNull;

import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.StateStore;
import java.time.Clock;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A cloud in memory, cheap enough for thousands of seeds. */
public final class ModelCloud implements Cloud {
  private final SimulationContext context;
  private final Map<String, ModelGroup> groups = new LinkedHashMap<>();

  public ModelCloud(SimulationContext context) {
    this.context = context;
  }

  @Override
  public Pool add(Pool wanted) {
    groups.put(wanted.id(), new ModelGroup(wanted, context));
    return wanted;
  }

  /** Its provider lists every group, which leaves the opting in to the engine. */
  @Override
  public Map<String, String> engineSettings() {
    return groups.values().stream()
        .filter(group -> !group.pool().optedIn())
        .collect(
            toImmutableMap(group -> "groups." + group.pool().id() + ".managed", group -> "false"));
  }

  @Override
  public CloudProvider connect(Clock clock, StateStore store) {
    List<NodeGroup> clients =
        groups.values().stream().<NodeGroup>map(group -> new ModelClient(group, clock)).toList();
    return () -> clients;
  }

  @Override
  public GroupSnapshot snapshot(Pool pool) {
    return group(pool).snapshot();
  }

  @Override
  public NodeShape shapeOf(Pool pool, String providerId) {
    return group(pool).shape();
  }

  @Override
  public String gpuModelOf(Pool pool) {
    return group(pool).shape().labels().getOrDefault(NodeLabels.GPU_MODEL, "");
  }

  @Override
  public void setSupply(Pool pool, Supply supply) {
    group(pool).instances().setSupply(supply);
  }

  @Override
  public boolean setCapacity(Pool pool, int machines) {
    group(pool).instances().setCapacity(machines);
    return true;
  }

  @Override
  public void preempt(Pool pool, String providerId) {
    group(pool).instances().preempt(providerId);
  }

  @Override
  public boolean changeImage(Pool pool) {
    group(pool).instances().outdateAll();
    return true;
  }

  @Override
  public boolean giveNotice(Pool pool, String providerId, Instant deadline) {
    group(pool).instances().giveNotice(providerId, deadline);
    return true;
  }

  @Override
  public void restart(Pool pool, String providerId) {
    group(pool).instances().restart(providerId);
  }

  @Override
  public boolean resize(Pool pool, int target) {
    group(pool).instances().setTarget(target);
    return true;
  }

  @Override
  public boolean disturb(Fault fault) {
    if (!ModelGroup.DISTURBANCES.contains(fault)) {
      return false;
    }
    groups.values().forEach(group -> group.disturb(fault));
    return true;
  }

  @Override
  public void calm() {
    groups.values().forEach(ModelGroup::calm);
  }

  private ModelGroup group(Pool pool) {
    return requireNonNull(groups.get(pool.id()));
  }
}
