package io.nodekeel.simulator.providers;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.simulator.internal.faults.Outcome;
import io.nodekeel.simulator.internal.faults.Simulation;
import io.nodekeel.simulator.internal.faults.check.Check;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The fault simulation through the real providers and their emulators. {@code -Dfaults.seeds=N} and
 * {@code -Dfaults.from=S} run other seeds.
 */
class ProviderFaultsTest {
  static LongStream seeds() {
    long from = Long.getLong("faults.from", 1);
    return LongStream.range(from, from + Long.getLong("faults.seeds", 4));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void nebiusKeepsThePromises(long seed) {
    assertKept(Simulation.run(seed, NebiusCloud::new));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void gcpKeepsThePromises(long seed) {
    assertKept(Simulation.run(seed, GcpCloud::new));
  }

  private static void assertKept(Outcome outcome) {
    assertThat(outcome.breach()).withFailMessage(() -> outcome.describe(120)).isEmpty();
    assertThat(outcome.checks()).contains(Check.NO_LEAKED_INSTANCE);
  }
}
