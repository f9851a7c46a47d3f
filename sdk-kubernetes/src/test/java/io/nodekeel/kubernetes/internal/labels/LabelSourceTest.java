package io.nodekeel.kubernetes.internal.labels;

import static io.nodekeel.kubernetes.fixtures.Manifests.UNSCHEDULABLE;
import static io.nodekeel.kubernetes.fixtures.Manifests.annotated;
import static io.nodekeel.kubernetes.fixtures.Manifests.inGroup;
import static io.nodekeel.kubernetes.fixtures.Manifests.labelled;
import static io.nodekeel.kubernetes.fixtures.Manifests.node;
import static io.nodekeel.kubernetes.fixtures.Manifests.on;
import static io.nodekeel.kubernetes.fixtures.Manifests.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.kubernetes.fixtures.Scene;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LabelSourceTest {
  private static final String OF_THREE =
      "metadata: {annotations: {nodekeel.io/gang: g, nodekeel.io/gang-size: '3'}}";
  private static final String JOBSET = labelled("jobset.sigs.k8s.io/jobset-name: g");

  private final Scene scene = new Scene().put(node("n"));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      gang:default/g              | annotations: {nodekeel.io/gang: g, nodekeel.io/gang-size: '2'}
      kueue:default/g             | labels: {kueue.x-k8s.io/pod-group-name: g}, annotations: {kueue.x-k8s.io/pod-group-total-count: '2'}
      kueue:default/g             | annotations: {kueue.x-k8s.io/pod-group-name: g, kueue.x-k8s.io/pod-group-total-count: '2'}
      leaderworkerset:default/g/0 | labels: {leaderworkerset.sigs.k8s.io/name: g, leaderworkerset.sigs.k8s.io/group-index: '0'}, annotations: {leaderworkerset.sigs.k8s.io/size: '2'}
      jobset:default/g            | labels: {jobset.sigs.k8s.io/jobset-name: g}
      """)
  void eachConventionMakesAGang(String id, String metadata) {
    String member = "metadata: {" + metadata + "}";
    scene.put(pod("a", member, UNSCHEDULABLE), pod("b", member));

    assertThat(scene.state().pendingPods()).hasSize(2).allMatch(Pod::mayPreempt);
    assertThat(gangOf("b").id()).isEqualTo(id);
    assertThat(gangOf("b").requiredSets()).containsExactly(entry("default", 2));
    assertThat(gangOf("b").topologyKeys()).contains("topology.kubernetes.io/zone");
  }

  @Test
  void aGangThatLacksPodsWaitsALittleForThem() {
    scene.put(waiting("a", 0), waiting("b", 10));
    assertThat(scene.pod("a").scaleUpDelay()).hasSeconds(40);
    assertThat(scene.pod("b").scaleUpDelay()).hasSeconds(30);
    assertThat(gangOf("a").requiredSets()).containsExactly(entry("default", 2));

    assertThat(scene.put(waiting("b", 110)).pod("a").scaleUpDelay()).hasMinutes(2);
    assertThat(scene.put(waiting("c", 111)).pod("a").scaleUpDelay()).isZero();
    assertThat(gangOf("a").requiredSets()).containsExactly(entry("default", 3));
  }

  @Test
  void aGangWaitsForItsGatedPodsUnlessItHasStarted() {
    scene.put(
        waiting("a", 0),
        pod("b", OF_THREE, "spec: {schedulingGates: [{name: kueue.x-k8s.io/admission}]}"));
    assertThat(scene.pod("a").hindrance().orElseThrow()).contains("behind a scheduling gate");

    assertThat(scene.put(pod("c", OF_THREE, on("n"))).pod("a").hindrance()).isEmpty();
  }

  @Test
  void onceAMemberIsBoundOnlyAStatedTopologyIsRequired() {
    scene.put(pod("runs", OF_THREE, on("n")), waiting("a", 0));
    assertThat(gangOf("a").topologyKeys()).isEmpty();
    assertThat(gangOf("a").preferredTopologyKeys()).contains("topology.kubernetes.io/zone");

    scene.put(pod("a", OF_THREE, UNSCHEDULABLE, annotated("nodekeel.io/gang-topology", "rack")));
    assertThat(gangOf("a").topologyKeys()).containsExactly("rack");
  }

  @Test
  void aLoneMemberIsInAGangEvenBeforeTheViewHasIt() {
    PodInfo info = scene.parser.parse(Kinds.POD, pod("a", OF_THREE, on("n"))).info();

    Pod pod =
        scene
            .view
            .translate(scene.view.find(Kinds.NODE, "n").orElseThrow(), List.of(info), List.of())
            .pods()
            .get(0);

    assertThat(pod.gang().orElseThrow().hasSeveralPods()).isTrue();
  }

  @Test
  void ourSizeOverridesAnyOtherAndOneMakesOrdinaryPods() {
    String single = annotated("nodekeel.io/gang-size", "1");
    scene.put(pod("a", JOBSET, single, on("n")), pod("b", JOBSET, single, UNSCHEDULABLE));

    assertThat(scene.pod("a").gang()).isEmpty();
    assertThat(scene.pod("b").scaleUpDelay()).isZero();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      nodekeel.io/gang: g                             | lacks the annotation nodekeel.io/gang-size
      nodekeel.io/gang-size: '2'                      | without nodekeel.io/gang
      nodekeel.io/gang: g, nodekeel.io/gang-size: '0' | not a positive whole number
      kueue.x-k8s.io/pod-group-name: g                | lacks the annotation kueue.x-k8s.io/pod-group-total-count
      """)
  void aBadDeclarationHoldsThePod(String annotations, String cause) {
    scene.put(pod("a", on("n"), "metadata: {annotations: {" + annotations + "}}"));

    assertThat(scene.pod("a").protection().orElseThrow()).contains(cause);
    assertThat(scene.warnings).singleElement().asString().contains(cause);
  }

  @Test
  void aSchedulersOwnGroupComesFirstEvenIfItCannotBeRead() {
    scene.put(pod("a", JOBSET, UNSCHEDULABLE, inGroup("g"), "spec: {schedulerName: other}"));

    assertThat(scene.pod("a").shape().unevaluatedConstraint())
        .contains("a pod group of the scheduler other");
  }

  private Gang gangOf(String pod) {
    return scene.pod(pod).gang().orElseThrow();
  }

  private static HasMetadata waiting(String name, int second) {
    return pod(
        name,
        OF_THREE,
        UNSCHEDULABLE,
        "metadata: {creationTimestamp: '%s'}".formatted(Scene.START.plusSeconds(second)));
  }
}
