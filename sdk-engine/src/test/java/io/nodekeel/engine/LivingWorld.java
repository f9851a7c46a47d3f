package io.nodekeel.engine;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.placement.Room;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Adds to a {@link World} a cloud that delivers, controllers that remake evicted pods, and a
 * scheduler that prefers the oldest node.
 */
final class LivingWorld {
  static final Duration BOOT = Duration.ofMinutes(3);

  /** By pod, how often it or its successors were evicted. */
  final Multiset<String> evictions = HashMultiset.create();

  final Set<FakeGroup> outOfStock = new HashSet<>();
  int mostRemoving;
  int fewestNodes = Integer.MAX_VALUE;

  private final World world;
  private final Map<String, Instant> booting = new HashMap<>();
  private int remade;

  LivingWorld(World world) {
    this.world = world;
  }

  void runMinutes(long minutes) {
    Instant end = world.now.plus(Duration.ofMinutes(minutes));
    while (world.now.isBefore(end)) {
      PassResult result = world.step();
      assertThat(result.skipped().filter(reason -> reason.code() == Reason.Code.POLICY_FAILED))
          .isEmpty();
      assertThat(result.refusals()).isEmpty();
      mostRemoving = Math.max(mostRemoving, tainted(Taint.REMOVING).size());
      fewestNodes = Math.min(fewestNodes, world.cluster.nodes.size());
      world.now = world.now.plusSeconds(5);
      world.groups.forEach(this::deliver);
      for (Pod pod : Iterables.skip(world.cluster.evicted, remade)) {
        remade++;
        evictions.add(pod.id());
        world.cluster.pending.add(pod.toBuilder().createdAt(world.now).build());
      }
      world.cluster.pending.removeIf(this::schedule);
    }
  }

  List<String> tainted(Taint taint) {
    return world.cluster.nodes.keySet().stream()
        .filter(name -> world.cluster.taints(name).contains(taint))
        .toList();
  }

  /** Ends the node's pods without an eviction. */
  void finishPodsOn(String node) {
    world.cluster.edit(node, builder -> builder.pods(List.of()));
  }

  private void deliver(FakeGroup group) {
    while (group.instances.size() < group.target && !outOfStock.contains(group)) {
      booting.put(group.addInstance(), world.now.plus(BOOT));
    }
    for (String name : group.instances.keySet()) {
      if (booting.containsKey(name) && !booting.get(name).isAfter(world.now)) {
        booting.remove(name);
        group.register(name);
      }
    }
  }

  private static boolean isOpen(Node node) {
    return Collections.disjoint(node.shape().taints(), List.of(Taint.CLOSED, Taint.REMOVING));
  }

  private boolean schedule(Pod pod) {
    Optional<Node> target =
        world.cluster.nodes.values().stream()
            .filter(
                node ->
                    node.ready()
                        && !node.cordoned()
                        && isOpen(node)
                        && Room.of(node).accepts(pod.shape()))
            .findFirst();
    target.ifPresent(node -> world.cluster.bind(node.name(), pod.toBuilder()));
    return target.isPresent();
  }
}
