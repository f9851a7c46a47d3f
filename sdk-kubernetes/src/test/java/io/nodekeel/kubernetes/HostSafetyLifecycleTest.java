package io.nodekeel.kubernetes;

import static io.nodekeel.kubernetes.fixtures.SharedPlane.eventually;
import static io.nodekeel.kubernetes.fixtures.SharedPlane.ourThreads;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.UnixOperatingSystemMXBean;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.engine.Brake;
import io.nodekeel.kubernetes.fixtures.CountingGroup;
import io.nodekeel.kubernetes.fixtures.SharedPlane;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Autoscalers that come, go and live side by side in one JVM, on a real API server. */
@RequiresControlPlane
class HostSafetyLifecycleTest {
  @RegisterExtension static final SharedPlane PLANE = new SharedPlane();

  private static final int CYCLES = Integer.getInteger("nodekeel.cycles", 40);

  /** The host's client keeps a few connections for later calls. */
  private static final int POOLED_CONNECTIONS = 10;

  private final String name = "test-" + UUID.randomUUID();
  private final MeterRegistry registry = new SimpleMeterRegistry();

  @Test
  void startAndCloseCyclesLeakNoThreadWatchConnectionOrMeter() {
    Set<Thread> threads = ourThreads();
    eventually().until(() -> openWatches() == 0);
    cycle(Health::isLeading, health -> eventually().until(() -> openWatches() == 1));
    long descriptors = openDescriptors();

    for (int i = 1; i < CYCLES; i++) {
      // It is closed at once, while it lists and opens watches, once it is ready, and as the
      // leader.
      AtomicInteger looks = new AtomicInteger(i % 7 * 4);
      Predicate<Health> stage =
          i % 20 == 0
              ? Health::isLeading
              : health -> health.isReady() || looks.getAndDecrement() <= 0;
      cycle(stage, health -> assertThat(health.isLive()).isTrue());
    }

    eventually()
        .untilAsserted(
            () -> {
              assertThat(ourThreads()).isSubsetOf(threads);
              assertThat(openWatches()).isZero();
              assertThat(openDescriptors()).isLessThan(descriptors + POOLED_CONNECTIONS);
            });
    assertThat(registry.getMeters()).isEmpty();
  }

  @Test
  void twoShareAClientAndARegistryAndOneOutlivesTheOther() {
    CountingGroup mine = new CountingGroup("a");
    CountingGroup theirs = new CountingGroup("a");
    mine.min = 1;
    theirs.min = 2;

    try (KubernetesAutoscaler first = PLANE.autoscaler(name, mine).meters(registry).start()) {
      try (KubernetesAutoscaler second =
          PLANE.autoscaler(name + "-2", theirs).meters(registry).start()) {
        eventually().until(() -> groupSize(name) == 1 && groupSize(name + "-2") == 2);
        assertThat(List.of(first.health(), second.health())).allMatch(Health::isLeading);
      }
      first.brake(Brake.RELEASED.withMinSize("a", 3));

      eventually().until(() -> groupSize(name) == 3);
      assertThat(theirs.target).hasValue(2);
      assertThat(registry.getMeters())
          .allMatch(meter -> name.equals(meter.getId().getTag("autoscaler")));
    }
  }

  @Test
  void twoOfOneNameNeedTheirOwnTagsToShareARegistry() {
    try (KubernetesAutoscaler first = PLANE.autoscaler(name).meters(registry).start()) {
      assertThatThrownBy(PLANE.autoscaler(name).meters(registry)::start)
          .isInstanceOf(ConfigException.class)
          .hasMessageContaining("already has the meters");

      try (KubernetesAutoscaler second = PLANE.autoscaler(name).meters(registry, "b").start()) {
        assertThat(List.of(first.health(), second.health())).allMatch(Health::isLive);
        assertThat(registry.get("nodekeel.leader").gauges())
            .extracting(gauge -> gauge.getId().getTag("autoscaler"))
            .containsExactlyInAnyOrder(name, "b");
      }
    }
  }

  private void cycle(Predicate<Health> until, Consumer<Health> check) {
    try (KubernetesAutoscaler autoscaler =
        PLANE.autoscaler(name, new CountingGroup("a")).meters(registry).start()) {
      check.accept(
          eventually().pollInterval(Duration.ofMillis(2)).until(autoscaler::health, until));
    }
  }

  private double groupSize(String autoscaler) {
    return registry.get("nodekeel.group.size").tag("autoscaler", autoscaler).gauge().value();
  }

  /** Those of DaemonSets, which nothing else watches, as the server counts them. */
  private static int openWatches() {
    return PLANE
        .client()
        .raw("/metrics")
        .lines()
        .filter(line -> line.startsWith("apiserver_longrunning_requests{"))
        .filter(line -> line.contains("resource=\"daemonsets\""))
        .mapToInt(line -> Integer.parseInt(line.substring(line.lastIndexOf(' ') + 1)))
        .sum();
  }

  private static long openDescriptors() {
    return ((UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
        .getOpenFileDescriptorCount();
  }
}
