package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.C16;
import static io.nodekeel.engine.Shapes.cpus;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Sets;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.engine.internal.log.UntrustedText;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Autoscalers leave the JVM and its logs as they found them. */
@Timeout(120)
class HostSafetyLifecycleTest {
  @Test
  void aThousandStartAndCloseCyclesLeaveNoThreadOrWatch() throws InterruptedException {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    Set<Thread> used = ConcurrentHashMap.newKeySet();

    for (int cycle = 0; cycle < 1000; cycle++) {
      World world = new World();
      FakeGroup group = world.group("a", C16);
      group.onRefresh = () -> used.add(Thread.currentThread());
      world.pend(1, cpus(1));
      try (Autoscaler autoscaler =
          world.builderOnOwnThreads().listener(each -> used.add(Thread.currentThread())).build()) {
        if (cycle % 2 == 0) {
          autoscaler.step();
        }
        autoscaler.start();
      }
      assertThat(world.cluster.watchers).isEmpty();
      assertThat(world.failures()).isEmpty();
    }

    assertThat(used).hasSizeGreaterThanOrEqualTo(1000);
    for (Thread thread : Sets.difference(Thread.getAllStackTraces().keySet(), before)) {
      // A pool counts as ended a moment before its last thread does.
      thread.join(10_000);
      assertThat(thread.isAlive()).as(thread.getName()).isFalse();
    }
  }

  @Test
  void oneThatIsStuckAndThenClosedDoesNotDisturbAnother() {
    World stuck = new World();
    World sound = new World();
    FakeGroup group = sound.group("a", C16);
    try (Autoscaler second = sound.builderOnOwnThreads().build()) {
      try (Autoscaler first = stuck.builderOnOwnThreads().build();
          Misdeeds.Trap trap = new Misdeeds.Trap()) {
        stuck.group("a", C16).onRefresh = trap::enter;
        first.brake(Brake.RELEASED.pausingScaleUp());
        first.start();
        await().until(() -> trap.entries.get() > 0);

        sound.pend(1, cpus(16));
        sound.stepUntil(second, () -> group.resizes.size() == 1);
      }
      sound.pend(1, cpus(16));
      sound.stepUntil(second, () -> group.resizes.size() == 2);
    }

    assertThat(group.target).isEqualTo(2);
    assertThat(sound.failures()).isEmpty();
  }

  @Test
  void aDecisionAndAnExceptionForgeNoLineInALog() {
    String hostile = "x\r\nERROR forged\u2028\u001b[2J\u202e";
    World world = new World();
    world.group(hostile, C16).onRefresh =
        () -> {
          throw new CloudException(CloudError.Kind.DENIED, hostile);
        };
    world.step();
    ByteArrayOutputStream trace = new ByteArrayOutputStream();
    UntrustedText.loggable(new IllegalStateException(hostile, new IOException(hostile)))
        .printStackTrace(new PrintStream(trace, true, UTF_8));

    assertThat(world.failures())
        .singleElement()
        .asString()
        .contains("x\\u000d\\nERROR forged\\u2028\\u001b[2J\\u202e")
        .doesNotContainPattern("[\\p{Cc}\\p{Cf}\\p{Zl}]");
    assertThat(trace.toString(UTF_8).lines())
        .noneMatch(line -> line.startsWith("ERROR"))
        .anyMatch(line -> line.startsWith("Caused by") && line.contains("IOException"));
  }
}
