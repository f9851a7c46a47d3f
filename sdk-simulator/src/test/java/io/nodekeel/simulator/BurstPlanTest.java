package io.nodekeel.simulator;

import static io.nodekeel.simulator.Workloads.group;
import static io.nodekeel.simulator.Workloads.job;
import static io.nodekeel.simulator.Workloads.policy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Settings;
import io.nodekeel.engine.Policies;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BurstPlanTest {
  @ParameterizedTest
  @ValueSource(strings = {Policies.DEFAULT, Policies.CLASSIC, Policies.CLASSIC_PRICE})
  void plansAllJobsAtOnceAndListsNoPartOfAGang(String policy) {
    Workload workload =
        Workloads.of(
            List.of(group("gpu", 1, 3), group("cpu", 0, 1)),
            job("half#0", 0, 1, 1, 16, GpuRequest.NONE, true),
            job("half", 500, 1, 2, 1, GpuRequest.fraction(0.5), true),
            job("wide", 900, 1, 30, 16, GpuRequest.whole(1), true));

    BurstPlan plan = BurstPlan.of(workload, policy(policy));

    assertThat(plan.nodes())
        .flatExtracting(BurstPlan.PlannedNode::pods)
        .extracting(BurstPlan.PlannedPod::job)
        .doesNotContain("wide");
    assertThat(plan.unplaced()).extracting(UnplacedJob::job).contains("wide");
  }

  @Test
  void saysWhereEachReplicaGoes() {
    BurstPlan plan =
        BurstPlan.of(
            Workloads.of(
                List.of(group("gpu", 2, 3)),
                job("a#0", 0, 1, 1, 1, GpuRequest.whole(1), true),
                job("a", 9, 1, 2, 1, GpuRequest.fraction(0.5), true)),
            Settings.EMPTY);

    assertThat(plan.costPerHour()).isEqualTo(3);
    assertThat(plan.nodes().get(0).pods())
        .extracting(pod -> pod.job() + "/" + pod.replica() + pod.devices())
        .containsExactly("a#0/0[0]", "a/0[1]", "a/1[1]");
  }

  @Test
  void aSettingForAnUnknownGroupIsBadInput() {
    Settings settings = Settings.of(Map.of("groups.l4x11.priority", 1));

    assertThatThrownBy(() -> BurstPlan.of(Workload.sample(1), settings))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("did you mean 'l4x1'?");
  }
}
