package io.nodekeel.simulator.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.simulator.internal.faults.Outcome;
import io.nodekeel.simulator.internal.faults.Simulation;
import io.nodekeel.simulator.internal.faults.check.Check;
import io.nodekeel.simulator.internal.faults.world.Fault;
import java.util.EnumSet;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FaultSimulationTest {
  private static final int SEEDS = Integer.getInteger("nodekeel.seeds", 150);

  /** Faults and checks that stop firing would leave this test green and empty. */
  @Test
  void seedsKeepEveryPromiseAndExerciseEveryFaultAndCheck() {
    Set<Fault> injected = EnumSet.noneOf(Fault.class);
    Set<Check> made = EnumSet.noneOf(Check.class);
    for (long seed = 1; seed <= SEEDS; seed++) {
      Outcome outcome = Simulation.run(seed);
      assertThat(outcome.breach()).withFailMessage(() -> outcome.describe(80)).isEmpty();
      injected.addAll(outcome.faults().elementSet());
      made.addAll(outcome.checks().elementSet());
    }

    assertThat(injected).containsExactly(Fault.values());
    assertThat(made).containsExactly(Check.values());
  }

  @Test
  void aSeedGivesTheSameTraceEveryTime() {
    for (long seed = 1; seed <= 10; seed++) {
      assertThat(Simulation.run(seed).describe(Integer.MAX_VALUE))
          .isEqualTo(Simulation.run(seed).describe(Integer.MAX_VALUE))
          .hasSizeGreaterThan(1000);
    }
  }

  /**
   * Each of these once failed, through a rare fault in the engine or a false alarm of the checker.
   */
  @ParameterizedTest
  @ValueSource(longs = {365, 604, 811, 870, 971, 1043, 15650})
  void aSeedWithRareTimingKeepsEveryPromise(long seed) {
    Outcome outcome = Simulation.run(seed);

    assertThat(outcome.breach()).withFailMessage(() -> outcome.describe(80)).isEmpty();
  }
}
