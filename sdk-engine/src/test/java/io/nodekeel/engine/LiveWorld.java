package io.nodekeel.engine;

import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.engine.internal.placement.Room;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.Predicate;

/**
 * Brings a {@link World} to life: ordered nodes are ready after three minutes, and a scheduler
 * binds the pods that fit.
 */
final class LiveWorld {
  private static final Duration BOOT = Duration.ofMinutes(3);

  final World world;

  /** The scheduler's rules beyond our model. */
  BiPredicate<Pod, Node> admits = (pod, node) -> true;

  /** What the node of this name offers at this age; by default its group's template. */
  BiFunction<String, Duration, Optional<NodeShape>> realShape = (name, age) -> Optional.empty();

  /** Whether the group takes orders and delivers nothing. */
  Predicate<FakeGroup> isDead = group -> false;

  /**
   * Which of the nodes that fit the scheduler takes, PreferNoSchedule taints aside; by default the
   * first.
   */
  Comparator<Node> prefers = Comparator.comparingInt(node -> 0);

  /** The id of each evicted pod that has been made again, in order. */
  final List<String> restarted = new ArrayList<>();

  private final Map<FakeGroup, Instant> orderedAt = new HashMap<>();

  LiveWorld(World world) {
    this.world = world;
  }

  void runMinutes(long minutes) {
    for (int tick = 0; tick < minutes * 4; tick++) {
      world.groups.forEach(this::boot);
      List.copyOf(world.cluster.nodes.values()).forEach(this::report);
      restartEvictedPods();
      schedule();
      world.runSeconds(15);
    }
  }

  /** The minutes until no pod is pending, or {@code most}. */
  long minutesUntilAllRun(long most) {
    Instant start = world.now;
    for (int minute = 0; minute < most && !world.cluster.pending.isEmpty(); minute++) {
      runMinutes(1);
    }
    return Duration.between(start, world.now).toMinutes();
  }

  /** All nodes that have been ordered. */
  int bought() {
    return world.decisions(Decision.Kind.GROW).stream().mapToInt(Decision::count).sum();
  }

  private void boot(FakeGroup group) {
    if (group.target <= group.instances.size() || isDead.test(group)) {
      orderedAt.remove(group);
    } else if (!orderedAt.computeIfAbsent(group, any -> world.now).plus(BOOT).isAfter(world.now)) {
      while (group.instances.size() < group.target) {
        group.addNode();
      }
    }
  }

  private void report(Node node) {
    realShape
        .apply(node.name(), Duration.between(node.createdAt(), world.now))
        .map(
            shape ->
                shape.toBuilder()
                    .label(NodeLabels.HOSTNAME, node.name())
                    .taints(node.shape().taints())
                    .build())
        .filter(shape -> !shape.equals(node.shape()))
        .ifPresent(shape -> world.cluster.edit(node.name(), builder -> builder.shape(shape)));
  }

  private void restartEvictedPods() {
    for (Pod pod : world.cluster.evicted.subList(restarted.size(), world.cluster.evicted.size())) {
      restarted.add(pod.id());
      world.cluster.pending.add(pod.toBuilder().devices(List.of()).createdAt(world.now).build());
    }
  }

  private static boolean isAvoided(Node node) {
    return node.shape().taints().stream()
        .anyMatch(taint -> taint.effect() == Taint.Effect.PREFER_NO_SCHEDULE);
  }

  private void schedule() {
    for (Pod pod : List.copyOf(world.cluster.pending)) {
      List<Pod> together =
          world.cluster.pending.stream()
              .filter(
                  other ->
                      pod.gang().isPresent() ? other.gang().equals(pod.gang()) : other.equals(pod))
              .toList();
      Map<String, Node> before = Map.copyOf(world.cluster.nodes);
      if (together.stream().allMatch(this::bind)) {
        world.cluster.pending.removeAll(together);
      } else {
        world.cluster.nodes.putAll(before);
      }
    }
  }

  private boolean bind(Pod pod) {
    Optional<Node> chosen =
        world.cluster.nodes.values().stream()
            .filter(node -> node.ready() && !node.cordoned() && node.shape().admits(pod.shape()))
            .filter(node -> Room.of(node).accepts(pod.shape()) && admits.test(pod, node))
            .min(Comparator.comparing(LiveWorld::isAvoided).thenComparing(prefers));
    chosen.ifPresent(node -> world.cluster.bind(node.name(), pod.toBuilder()));
    return chosen.isPresent();
  }
}
