package io.nodekeel.kubernetes.internal.coscheduling;

import static io.nodekeel.kubernetes.fixtures.Manifests.UNSCHEDULABLE;
import static io.nodekeel.kubernetes.fixtures.Manifests.labelled;
import static io.nodekeel.kubernetes.fixtures.Manifests.node;
import static io.nodekeel.kubernetes.fixtures.Manifests.object;
import static io.nodekeel.kubernetes.fixtures.Manifests.on;
import static io.nodekeel.kubernetes.fixtures.Manifests.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.kubernetes.fixtures.Scene;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CoschedulingTest {
  private static final String MEMBER = labelled("scheduling.x-k8s.io/pod-group: g");

  private final Scene scene = new Scene().put(node("n"));

  @Test
  void oneMarkedMemberMakesDemandOfAll() {
    scene.put(
        group(3),
        pod("a", MEMBER),
        pod("b", MEMBER),
        pod("c", MEMBER, "status: {nominatedNodeName: n}"));
    assertThat(scene.state().pendingPods()).isEmpty();

    scene.put(pod("a", MEMBER, UNSCHEDULABLE));
    assertThat(scene.state().pendingPods())
        .hasSize(2)
        .noneMatch(pod -> pod.mayPreempt() || pod.hindrance().isPresent());
    assertThat(Stream.of("a", "b", "c").map(name -> scene.pod(name).gang().orElseThrow()))
        .allSatisfy(
            gang -> {
              assertThat(gang.id()).isEqualTo("coscheduling:default/g");
              assertThat(gang.requiredSets()).containsExactly(entry("default", 3));
            });
  }

  @Test
  void aPodIsHeldWithoutItsGroupAndIsOrdinaryInAGroupOfOne() {
    scene.put(pod("a", MEMBER, on("n")));
    assertThat(scene.pod("a").protection().orElseThrow())
        .contains("not found among the podgroups.scheduling.x-k8s.io");

    assertThat(scene.put(group(1)).pod("a").mobility()).isEqualTo(Pod.Mobility.MOVABLE);
    assertThat(scene.pod("a").gang()).isEmpty();
  }

  private static HasMetadata group(int minMember) {
    return object(
        "scheduling.x-k8s.io/v1alpha1", "PodGroup", "g", "spec: {minMember: " + minMember + "}");
  }
}
