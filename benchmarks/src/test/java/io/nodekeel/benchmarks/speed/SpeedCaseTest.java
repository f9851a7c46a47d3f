package io.nodekeel.benchmarks.speed;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpeedCaseTest {
  @ParameterizedTest
  @CsvSource({
    "SCALE_UP, 1000 pods on 20 new nodes",
    "SCALE_DOWN, 24 of 40 nodes removed",
    "CONSTRAINTS, 100 pods on",
    "DEVICES, 100 pods on 20 nodes",
    "PASS, 2975 pods bound"
  })
  void aFiftiethOfEachCaseGivesItsPlan(SpeedCase speedCase, String outcome) {
    try (SpeedBenchmark benchmark = speedCase.benchmark(50)) {
      benchmark.prepare();
      assertThat(benchmark.check(benchmark.run())).contains(outcome);
    }
  }
}
