package io.nodekeel.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.management.UnixOperatingSystemMXBean;
import io.nodekeel.api.config.Settings;
import io.nodekeel.engine.Autoscaler;
import io.nodekeel.engine.Cluster;
import io.nodekeel.gcp.emulator.ComputeEmulator;
import io.nodekeel.kubernetes.ClusterDump;
import io.nodekeel.nebius.emulator.GroupDefinition;
import io.nodekeel.nebius.emulator.NebiusEmulator;
import java.lang.management.ManagementFactory;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** An autoscaler that made its provider closes it, and that leaves no thread or connection. */
class HostSafetyProvidersTest {
  private static final int CYCLES = Integer.getInteger("nodekeel.cycles", 50);

  /**
   * Allows for thread pools that the emulators and the JDK share, which shrink only after a delay.
   */
  private static final int SLACK = 12;

  @Test
  void nebius() {
    try (NebiusEmulator nebius = NebiusEmulator.start(Clock.systemUTC())) {
      nebius.addGroup(GroupDefinition.of("a", "gpu-h100-sxm", "8gpu-128vcpu-1600gb"));

      assertCyclesLeakNothing(nebius.providerSettings());
    }
  }

  @Test
  void gcp() {
    try (ComputeEmulator compute = ComputeEmulator.start(Clock.systemUTC())) {
      compute.addGroup(io.nodekeel.gcp.emulator.GroupDefinition.zonal("gpu-a", "a3-highgpu-8g"));
      Map<String, String> settings = new HashMap<>(compute.providerSettings());
      settings.put("provider.name-prefixes", "gpu-");

      assertCyclesLeakNothing(settings);
    }
  }

  private static void assertCyclesLeakNothing(Map<String, String> connection) {
    Settings settings =
        Settings.of(connection)
            .overriddenBy(Settings.of(Map.of("provider.group-defaults.max-size", 4)));
    cycle(settings);
    int threads = threads();
    long descriptors = descriptors();

    for (int i = 1; i < CYCLES; i++) {
      cycle(settings);
    }

    await()
        .untilAsserted(
            () -> {
              assertThat(threads()).as("threads").isLessThan(threads + SLACK);
              assertThat(descriptors()).as("sockets and files").isLessThan(descriptors + SLACK);
            });
  }

  private static void cycle(Settings settings) {
    Cluster empty = ClusterDump.builder(Settings.EMPTY, Clock.systemUTC()).build();
    try (Autoscaler autoscaler = Autoscaler.builder().cluster(empty).settings(settings).build()) {
      await()
          .atMost(Duration.ofMinutes(1))
          .pollInSameThread()
          .pollInterval(Duration.ofMillis(1))
          .until(() -> autoscaler.step().snapshot().groups().size() == 1);
      autoscaler.start();
    }
  }

  private static int threads() {
    return ManagementFactory.getThreadMXBean().getThreadCount();
  }

  private static long descriptors() {
    return ((UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
        .getOpenFileDescriptorCount();
  }
}
