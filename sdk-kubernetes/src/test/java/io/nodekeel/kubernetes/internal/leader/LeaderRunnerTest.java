package io.nodekeel.kubernetes.internal.leader;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.kubernetes.internal.store.BrakeMap;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

class LeaderRunnerTest {
  @Test
  void anErrorThatKeepsTheEngineFromStartingIsAProblem() {
    LeaderRunner runner =
        new LeaderRunner(
            () -> OptionalLong.of(1),
            leads -> {
              throw new NoClassDefFoundError("com/example/CloudClient");
            },
            () -> BrakeMap.ReadResult.NONE);

    runner.reconcile();

    assertThat(runner.isLeading()).isFalse();
    assertThat(runner.troubles())
        .singleElement()
        .asString()
        .contains("cannot start", "com/example/CloudClient");
  }
}
