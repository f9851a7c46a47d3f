package io.nodekeel.scheduling.constants;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Pins the spelling of what other programs read. */
class ConstantsTest {

  static Stream<Arguments> groups() {
    return Stream.of(
        arguments(
            KaiResources.class,
            "nvidia.com/gpu amd.com/gpu gpu run.ai/gpu.memory nvidia.com/mig- -1.0"),
        arguments(
            KaiAnnotations.class,
            """
            pod-group-name gpu-fraction gpu-memory gpu-fraction-num-devices gpu-fraction-container-name
            received-resource-type mps runai/shared-gpu-configmap ~/skip-podgrouper
            ~/numa-placement-predicted ~/numa-placement-observed nvidia.com/container.
            .gpu-memory.request .gpu-memory.limit ~/top-owner-metadata ~/stale-podgroup-timestamp
            ~/last-start-timestamp ~/last-eviction-timestamp
            resource.kubernetes.io/extended-resource-claim"""),
        arguments(
            KaiLabels.class,
            "app ~/queue ~/node-pool ~/subgroup-name runai-gpu-group runai-gpu-group/ ~/accounting true"),
        arguments(
            NodeLabels.class,
            """
            nvidia.com/gpu.memory nvidia.com/gpu.count nvidia.com/mig.strategy
            node-role.kubernetes.io/cpu-worker node-role.kubernetes.io/gpu-worker
            node-role.kubernetes.io/mig-enabled kubernetes.io/hostname"""),
        arguments(
            KaiDefaults.class,
            """
            100 50 default kai kai-scheduler kai-scheduler kai-resource-reservation kai-scale-adjust
            kai-config nvidia PT2M NVIDIA_VISIBLE_DEVICES MS_REPOSITORY MS_TAG [v2] [v2alpha2]"""),
        arguments(
            ScenarioSearch.class,
            "default reclaim preempt consolidation NodeLocalGreedy MultiNodeGang PT5M PT4M PT0S PT2M PT30S PT2M"),
        arguments(
            KaiConditions.class,
            """
            Reconciling Deployed Available DependenciesFulfilled Ready deployed available reconciled
            reconciling ready not_ready dependencies_fulfilled dependencies_missing
            prometheus_connected prometheus_connection_failed"""),
        arguments(
            PodGrouper.class,
            """
            project user priorityClassName ~/preemptibility ~/preemption-delay ~/staleness-grace-period
            ~/safe-to-disrupt ~/batch-min-member ~/topology ~/topology-required-placement
            ~/topology-preferred-placement ~/segment-size ~/segment-topology-required-placement
            ~/segment-topology-preferred-placement pg default-queue types train build-preemptible build
            inference PodGrouperWarning"""));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("groups")
  void haveKaisValues(Class<?> group, String expected) throws IllegalAccessException {
    List<String> values = new ArrayList<>();
    for (var constant : group.getFields()) {
      values.add(constant.get(null).toString());
    }

    assertThat(values)
        .containsExactlyInAnyOrder(expected.replace("~/", "kai.scheduler/").split("\\s+", -1));
  }
}
