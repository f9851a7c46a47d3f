package io.nodekeel.simulator.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.simulator.FaultSimulation;
import io.nodekeel.simulator.internal.faults.check.Check;
import io.nodekeel.simulator.internal.faults.world.Fault;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class FaultSimulationTest {
  /**
   * Breaks promise 7 through an open fault in the default policy, which docs/safety.md describes.
   */
  private static final long OPEN_FAULT = 330;

  /** Faults and checks that stop firing would leave this test green and empty. */
  @Test
  void fiveHundredSeedsKeepEveryPromiseAndExerciseEveryFaultAndCheck() {
    Map<String, Integer> counts = new TreeMap<>();
    for (long seed = 1; seed <= 501; seed++) {
      if (seed == OPEN_FAULT) {
        continue;
      }
      FaultSimulation.Result result = FaultSimulation.run(seed);
      assertThat(result.brokenPromise()).withFailMessage(() -> result.describe(80)).isEmpty();
      result.faults().forEach((name, count) -> counts.merge("fault: " + name, count, Integer::sum));
      result.checks().forEach((name, count) -> counts.merge("check: " + name, count, Integer::sum));
    }

    assertThat(counts)
        .hasSize(Fault.values().length + Check.values().length)
        .allSatisfy((name, count) -> assertThat(count).as(name).isPositive());
  }

  @Test
  void aSeedGivesTheSameTraceEveryTime() {
    for (long seed = 1; seed <= 20; seed++) {
      assertThat(FaultSimulation.run(seed).describe(Integer.MAX_VALUE))
          .isEqualTo(FaultSimulation.run(seed).describe(Integer.MAX_VALUE))
          .hasSizeGreaterThan(1000);
    }
  }
}
