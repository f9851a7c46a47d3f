package io.nodekeel.scheduling.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.nodekeel.scheduling.Fixtures;
import io.nodekeel.scheduling.model.binding.BindPhase;
import io.nodekeel.scheduling.model.binding.BindRequest;
import io.nodekeel.scheduling.model.binding.BindRequestSpec;
import io.nodekeel.scheduling.model.binding.BindRequestStatus;
import io.nodekeel.scheduling.model.podgroup.PodGroup;
import io.nodekeel.scheduling.model.podgroup.PodGroupStatus;
import io.nodekeel.scheduling.model.podgroup.Preemptibility;
import io.nodekeel.scheduling.model.podgroup.SchedulingCondition;
import io.nodekeel.scheduling.model.shard.SchedulingShard;
import io.nodekeel.scheduling.model.shard.SchedulingShardSpec;
import io.nodekeel.scheduling.model.shard.UsageDbConfig;
import io.nodekeel.scheduling.model.shard.WindowType;
import io.nodekeel.scheduling.model.topology.TopologySpec;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KindBehaviourTest {

  @ParameterizedTest
  @CsvSource({
    "preemptible, 1000, preemptible",
    "non-preemptible, 0, non-preemptible",
    "semi-preemptible, 0, semi-preemptible",
    ", 99, preemptible",
    "'', 99, preemptible",
    "other, 99, preemptible",
    ", 100, non-preemptible",
    "other, 100, non-preemptible"
  })
  void calculatesPreemptibility(String stated, int priority, String expected) {
    assertThat(
            Preemptibility.calculate(stated == null ? null : Preemptibility.of(stated), priority)
                .value())
        .isEqualTo(expected);
  }

  @Test
  void parsesPreemptibility() {
    assertThat(Preemptibility.parse("preemptible")).contains(Preemptibility.PREEMPTIBLE);
    assertThat(Preemptibility.parse("non-preemptible")).contains(Preemptibility.NON_PREEMPTIBLE);
    assertThat(Preemptibility.parse("semi-preemptible")).contains(Preemptibility.SEMI_PREEMPTIBLE);
    assertThat(Preemptibility.parse("")).isEmpty();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Preemptibility.parse("Preemptible"))
        .withMessageContaining("is not one of [preemptible,");
  }

  @ParameterizedTest
  @CsvSource({"sliding, true", "tumbling, true", "cron, true", "Sliding, false", "'', false"})
  void knowsExactlyThreeWindowTypes(String value, boolean known) {
    assertThat(WindowType.of(value).isKnown()).isEqualTo(known);
  }

  @ParameterizedTest
  @CsvSource({
    "Failed, , , true",
    "Failed, 3, 2, false",
    "Failed, 3, 3, true",
    "Failed, 0, , true",
    "Pending, , 9, false",
    "Succeeded, 1, 1, false"
  })
  void aBindRequestFailsForGoodAtItsBackoffLimit(
      String phase, Integer limit, Integer attempts, boolean expected) {
    BindRequest request =
        new BindRequest("ml", "pod", BindRequestSpec.builder().setBackoffLimit(limit).build());
    request.setStatus(
        BindRequestStatus.builder()
            .setPhase(BindPhase.of(phase))
            .setFailedAttempts(attempts)
            .build());

    assertThat(request.hasFailedForGood()).isEqualTo(expected);
  }

  @Test
  void readsGpuGroupsInBothForms() {
    var older = Fixtures.yaml("selectedGPUGroups: [a]", BindRequestSpec.class);
    var newer =
        Fixtures.yaml(
            "{selectedGPUGroups: [a], selectedFractionalGpuGroups: [{id: b, computeSharingMode: sm-sharing}, {id: c}]}",
            BindRequestSpec.class);

    assertThat(
            Stream.concat(older.gpuGroups().stream(), newer.gpuGroups().stream())
                .map(group -> group.getId() + " " + group.getComputeSharingMode()))
        .containsExactly("a time-slicing", "b sm-sharing", "c time-slicing");
  }

  @Test
  void theLatestConditionHasTheHighestNumber() {
    var status =
        Fixtures.yaml(
            """
        schedulingConditions:
        - {transitionID: "9"}
        - {transitionID: "10", reasons: [{reason: OverLimit, message: too many GPUs}]}
        - {transitionID: x}
        """,
            PodGroupStatus.class);

    assertThat(status.latestSchedulingCondition().map(SchedulingCondition::describeReasons))
        .contains("OverLimit: too many GPUs\n");
    assertThat(new PodGroup().statusOrEmpty().latestSchedulingCondition()).isEmpty();
  }

  @Test
  void findsALevelByLabelOrAlias() {
    var spec =
        Fixtures.yaml(
            "levels: [{nodeLabel: zone}, {nodeLabel: example.com/rack, alias: rack}]",
            TopologySpec.class);

    assertThat(spec.indexOf("zone")).hasValue(0);
    assertThat(spec.indexOf("rack")).hasValue(1);
    assertThat(spec.indexOf("host")).isEmpty();
  }

  @Test
  void aUsageDatabaseDoesNotPrintItsCredentials() {
    var config =
        UsageDbConfig.builder()
            .setClientType("prometheus")
            .setConnectionString("https://user:hunter2@db")
            .putUnknownField("token", "hunter2")
            .build();

    assertThat(
            new SchedulingShard(
                    "default", SchedulingShardSpec.builder().setUsageDbConfig(config).build())
                .toString())
        .contains("prometheus")
        .doesNotContain("hunter2");
  }
}
