package io.nodekeel.simulator;

import static io.nodekeel.simulator.Workloads.group;
import static io.nodekeel.simulator.Workloads.job;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.api.policy.ScalingPolicy;
import io.nodekeel.engine.Policies;
import io.nodekeel.simulator.internal.workload.Job;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Eight services start on dear nodes during a stockout, and can each move to a cheaper one. */
class ReplacementReplayTest {
  private static final ScalingPolicy USUAL = Policies.create(Policies.DEFAULT, Settings.EMPTY);

  @Test
  void eachReplacementIsBoughtWhenItsTurnComes() {
    ReplayReport report = replay(USUAL);

    assertThat(report.nodesBought()).isEqualTo(16);
    assertThat(report.peakNodes()).isEqualTo(9);
    assertThat(report.evictions()).isEqualTo(8);
  }

  @Test
  void aPolicyThatPutsOffRemovalsPaysForNoReplacementMeanwhile() {
    ScalingPolicy notBeforeTen =
        (snapshot, context) -> {
          ScalingPlan plan = USUAL.plan(snapshot, context);
          return context.now().atZone(ZoneOffset.UTC).getHour() >= 10
              ? plan
              : plan.toBuilder()
                  .actions(
                      plan.actions().stream()
                          .filter(action -> !(action instanceof Action.Remove))
                          .toList())
                  .revisitAt(context.now().plus(Duration.ofMinutes(10)))
                  .build();
        };

    ReplayReport report = replay(notBeforeTen);

    assertThat(report.nodesBought()).isEqualTo(16);
    assertThat(report.peakNodes()).isEqualTo(9);
    assertThat(report.cost()).as("less than staying on the dear nodes").isLessThan(8 * 12 * 1.11);
  }

  private static ReplayReport replay(ScalingPolicy policy) {
    Job[] services =
        IntStream.range(0, 8)
            .mapToObj(i -> job("serve-" + i, 0, 43_200, 1, 4, GpuRequest.whole(1), true))
            .toArray(Job[]::new);
    return Replay.of(
            Workloads.of(List.of(group("dear", 1, 1.11), group("cheap", 1, 0.4)), services))
        .settings(Settings.of(Map.of("provider.outages", List.of("cheap stockout 0 1800"))))
        .policy(policy)
        .run();
  }
}
