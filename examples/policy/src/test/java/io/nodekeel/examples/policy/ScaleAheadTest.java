package io.nodekeel.examples.policy;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.simulator.ReplayReport;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneOffset;
import org.junit.jupiter.api.Test;

class ScaleAheadTest {
  @Test
  void theRushFindsItsNodesReadyAndTheyGoWhenTheWindowCloses() {
    ReplayReport usual = Main.replay(Main.usual()).run();
    ReplayReport scheduled = Main.replay(Main.scheduled()).run();

    assertThat(usual.meanWait()).isGreaterThan(Duration.ofMinutes(3));
    assertThat(scheduled.waitAtQuantile(1)).isLessThan(Duration.ofSeconds(5));
    assertThat(scheduled.finishedPods()).isEqualTo(8);
    assertThat(scheduled.nodesBought()).as("kept through the lull").isEqualTo(4);
    assertThat(scheduled.nodesLeft()).isZero();
    // Four nodes at 1 an hour, from 8:30 until 12:00 or a little later.
    assertThat(scheduled.cost()).isBetween(14.0, 16.0).isGreaterThan(usual.cost());
  }

  @Test
  void aWindowMaySpanMidnight() {
    DailyWindow night = new DailyWindow(LocalTime.of(22, 0), LocalTime.of(2, 0), ZoneOffset.UTC);

    assertThat(night.contains(Instant.parse("2030-01-01T22:00:00Z"))).isTrue();
    assertThat(night.contains(Instant.parse("2030-01-02T01:59:59Z"))).isTrue();
    assertThat(night.contains(Instant.parse("2030-01-02T02:00:00Z"))).isFalse();
    assertThat(night.nextEdge(Instant.parse("2030-01-01T22:00:00Z")))
        .isEqualTo("2030-01-02T02:00:00Z");
  }
}
