package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.cpus;
import static io.nodekeel.engine.Shapes.node;
import static io.nodekeel.engine.Shapes.pod;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.nodekeel.api.cluster.Pod;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** More nodes go at once than calls may be in flight. */
class RemovalWaveTest {
  private static final int NODES = 60;

  private final World world = new World();
  private final Deque<Runnable> calls = new ArrayDeque<>();

  @Test
  void noPodIsEvictedBeforeEveryNodeOfThePlanIsTainted() {
    world.set("group-defaults.unneeded-time", "0s").set("group-defaults.disruption-budget", "100%");
    world.set("scale-down.settle-time", "0s");
    FakeGroup group = world.group("a", node(32, 128, 0)).bounds(0, NODES);
    for (int i = 0; i < NODES; i++) {
      group.addNode(pod("p" + i, cpus(1)).mobility(Pod.Mobility.MOVABLE));
    }
    AtomicBoolean slow = new AtomicBoolean();
    world.executor =
        call -> (slow.get() ? (Executor) calls::add : (Executor) Runnable::run).execute(call);
    world.plan();
    slow.set(true);

    for (int second = 0; second < 60; second++) {
      world.step();
      while (!calls.isEmpty()) {
        calls.remove().run();
      }
      world.now = world.now.plusSeconds(1);
    }

    List<String> verbs = Lists.transform(world.cluster.writes, write -> write.substring(0, 5));
    assertThat(Collections.frequency(verbs, "evict")).isGreaterThan(NODES / 2);
    assertThat(verbs.subList(0, NODES - 2)).containsOnly("taint");
  }
}
