package io.nodekeel.kubernetes.internal.translate;

import static io.nodekeel.kubernetes.fixtures.Manifests.UNSCHEDULABLE;
import static io.nodekeel.kubernetes.fixtures.Manifests.asking;
import static io.nodekeel.kubernetes.fixtures.Manifests.bindRequest;
import static io.nodekeel.kubernetes.fixtures.Manifests.inGroup;
import static io.nodekeel.kubernetes.fixtures.Manifests.node;
import static io.nodekeel.kubernetes.fixtures.Manifests.offering;
import static io.nodekeel.kubernetes.fixtures.Manifests.on;
import static io.nodekeel.kubernetes.fixtures.Manifests.pod;
import static io.nodekeel.kubernetes.fixtures.Manifests.podGroup;
import static io.nodekeel.kubernetes.fixtures.Manifests.with;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.kubernetes.fixtures.Scene;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A pod on its way to a node holds it only while it can be expected to get there. */
class NominationsTest {
  private static final GenericKubernetesResource HOST = node("host", offering("nvidia.com/gpu: 8"));

  private final Scene scene = new Scene().put(HOST);

  @Test
  void itHoldsUntilItsVictimIsOverdue() {
    scene.put(ending("victim", 8, ofMinutes(9)), nominee("p", 8));
    assertThat(pendingAfter(ofMinutes(11).minusSeconds(1))).isEmpty();
    assertThat(scene.pod("p").mobility()).isEqualTo(Pod.Mobility.PROTECTED);

    assertThat(pendingAfter(ofSeconds(1))).containsExactly("default/p");
    assertThat(scene.node("host").pods()).extracting(Pod::id).containsExactly("default/victim");
  }

  @Test
  void theRoomOfAnEndingPodIsCountedOnOnlyIfItEndsSoon() {
    scene.put(
        ending("soon", 2, ofMinutes(1)),
        ending("late", 2, ofMinutes(60)),
        ending("hung", 2, ofMinutes(-60)));

    assertThat(scene.node("host").pods())
        .filteredOn(pod -> pod.hindrance().isEmpty())
        .extracting(Pod::id)
        .containsExactly("default/soon");
  }

  @Test
  void aVictimWithALongGracePeriodIsWaitedForOnlyNearItsEnd() {
    scene.put(ending("victim", 8, ofMinutes(60)), nominee("p", 8));

    assertThat(pendingAfter(ofMinutes(49))).containsExactly("default/p");
    assertThat(pendingAfter(ofMinutes(1))).isEmpty();
  }

  @Test
  void withNoVictimLeftItHoldsForThreeMinutesFromThen() {
    scene.put(ending("victim", 8, ofMinutes(9)), nominee("p", 8));
    assertThat(pendingAfter(ofMinutes(8))).isEmpty();
    scene.delete(pod("victim"));

    assertThat(pendingAfter(ofMinutes(2))).isEmpty();
    scene.put(
        pod("bystander", on("host")),
        with(ending("peer", 0, ofMinutes(12)), "spec: {priority: 10}"));
    assertThat(pendingAfter(ofSeconds(59))).isEmpty();
    assertThat(pendingAfter(ofSeconds(1))).containsExactly("default/p");
  }

  @Test
  void anotherNodeOrASuccessorStartsAfresh() {
    scene.put(node("other"), nominee("p", 0));
    assertThat(pendingAfter(ofMinutes(3))).containsExactly("default/p");

    scene.put(with(nominee("p", 0), "metadata: {uid: successor}"));
    assertThat(pendingAfter(ofMinutes(2))).isEmpty();
    scene.put(
        with(nominee("p", 0), "metadata: {uid: successor}", "status: {nominatedNodeName: other}"));
    assertThat(pendingAfter(ofMinutes(2))).isEmpty();
    assertThat(scene.node("host").pods()).isEmpty();
  }

  @Test
  void aStuckPodSpoilsOnlyTheNominationsThatNeedItsRoom() {
    scene.put(
        ending("stuck", 2, ofMinutes(-180)),
        ending("victim", 6, ofMinutes(5)),
        nominee("a", 4),
        nominee("b", 4),
        nominee("c", 2));

    assertThat(pendingAfter(ofMinutes(4))).containsExactly("default/b");
    scene.delete(pod("stuck"));
    assertThat(pendingAfter(Duration.ZERO)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"2029-12-31T23:57:01Z, 0", "2029-12-31T23:57:00Z, 1"})
  void aReportCountsFromTheTimeOfTheCondition(String time, int pending) {
    Scene dump =
        new Scene(ViewMode.REPORT)
            .put(
                HOST,
                with(
                    nominee("p", 8),
                    "status: {conditions: [{type: PodScheduled, status: 'False', lastTransitionTime: '%s'}]}"
                        .formatted(time)));

    assertThat(dump.state().pendingPods()).hasSize(pending);
  }

  @Test
  void aBindRequestThatHangsGivesUpItsNodeAndIsReported() {
    scene.put(
        podGroup("g", ""),
        pod("p", inGroup("g")),
        bindRequest("p", "host", "metadata: {creationTimestamp: '%s'}".formatted(Scene.START)));

    assertThat(pendingAfter(ofMinutes(9))).isEmpty();
    assertThat(scene.node("host").pods()).hasSize(1);
    assertThat(pendingAfter(ofMinutes(1))).containsExactly("default/p");
    assertThat(scene.node("host").pods()).isEmpty();
    assertThat(scene.pod("p").hindrance().orElseThrow()).contains("BindRequest for node host");
  }

  private List<String> pendingAfter(Duration length) {
    scene.state();
    scene.advance(length);
    return scene.state().pendingPods().stream().map(Pod::id).toList();
  }

  private static GenericKubernetesResource nominee(String name, int gpus) {
    return pod(
        name,
        asking("nvidia.com/gpu: " + gpus),
        UNSCHEDULABLE,
        "spec: {priority: 10}",
        "status: {nominatedNodeName: host}");
  }

  private static GenericKubernetesResource ending(String name, int gpus, Duration fromStart) {
    return pod(
        name,
        on("host"),
        asking("nvidia.com/gpu: " + gpus),
        "metadata: {deletionTimestamp: '%s'}".formatted(Scene.START.plus(fromStart)));
  }
}
