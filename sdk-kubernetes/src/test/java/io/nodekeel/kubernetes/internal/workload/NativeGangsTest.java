package io.nodekeel.kubernetes.internal.workload;

import static io.nodekeel.kubernetes.fixtures.Manifests.UNSCHEDULABLE;
import static io.nodekeel.kubernetes.fixtures.Manifests.labelled;
import static io.nodekeel.kubernetes.fixtures.Manifests.node;
import static io.nodekeel.kubernetes.fixtures.Manifests.object;
import static io.nodekeel.kubernetes.fixtures.Manifests.on;
import static io.nodekeel.kubernetes.fixtures.Manifests.pod;
import static io.nodekeel.kubernetes.fixtures.Manifests.with;
import static io.nodekeel.kubernetes.fixtures.SharedPlane.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.kubernetes.fixtures.FakeListerWatcher;
import io.nodekeel.kubernetes.fixtures.Scene;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.watch.ClusterInformer;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NativeGangsTest {
  private static final String MEMBER = "spec: {schedulingGroup: {podGroupName: g}}";
  private static final String GANG = "schedulingPolicy: {gang: {minCount: 2}}";
  private static final String BASIC = "schedulingPolicy: {basic: {}}";
  private static final HasMetadata WORKLOAD =
      object(
          "scheduling.k8s.io/v1alpha1",
          "Workload",
          "w",
          "spec: {podGroups: [{name: workers, policy: {gang: {minCount: 2}}}, {name: driver, policy: {basic: {}}}]}");

  private final Scene scene = new Scene().put(node("n"));

  @Test
  void eachReplicaOfAWorkloadsPodGroupIsAGang() {
    scene.put(
        WORKLOAD,
        linked("a", "workers, podGroupReplicaKey: '0'"),
        linked("b", "workers, podGroupReplicaKey: '1'"),
        linked("driver", "driver"),
        linked("lost", "other"));

    assertThat(gangOf("a").id()).isEqualTo("workload:default/w/workers/0");
    assertThat(gangOf("b").id()).isEqualTo("workload:default/w/workers/1");
    assertThat(gangOf("b").requiredSets()).containsExactly(entry("default", 2));
    assertThat(scene.pod("driver").gang()).isEmpty();
    assertThat(scene.pod("driver").hindrance()).isEmpty();
    assertThat(scene.pod("lost").hindrance())
        .contains("its Workload default/w has no pod group other");

    assertThat(scene.delete(WORKLOAD).pod("a").hindrance().orElseThrow())
        .contains("Workload default/w was not found");
    assertThat(scene.view.missingKinds(Set.of(Kinds.NODE, Kinds.POD)))
        .singleElement()
        .asString()
        .startsWith("The dump has no workloads.scheduling.k8s.io");
  }

  @ParameterizedTest
  @CsvSource({"v1alpha2", "v1alpha3", "v1beta1"})
  void aPodGroupGivesItsMinimumTopologyAndPriority(String version) {
    scene.put(
        object(
            "scheduling.k8s.io/" + version,
            "Workload",
            "template",
            "spec: {podGroupTemplates: []}"),
        group(
            version,
            GANG + ", priority: 7, schedulingConstraints: {topology: [{key: rack}]}",
            "status: {conditions: [{type: PodGroupScheduled, status: 'False', reason: Unschedulable}]}"),
        pod("a", MEMBER),
        pod("b", MEMBER),
        node("racked", labelled("rack: r")));

    assertThat(scene.state().pendingPods()).hasSize(2).allMatch(pod -> pod.priority() == 7);
    assertThat(gangOf("a").requiredSets()).containsExactly(entry("default", 2));
    assertThat(gangOf("a").topologyKeys()).containsExactly("rack");
    assertThat(scene.admits("racked", "a")).isTrue();
    assertThat(scene.admits("n", "a")).isFalse();
    assertThat(scene.warnings).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "Pod, MOVABLE",
    "PodGroup, PROTECTED",
    "{single: {}}, MOVABLE",
    "{all: {}}, PROTECTED"
  })
  void theDisruptionModeDecidesForPodsThatAreNoGang(String mode, Pod.Mobility mobility) {
    scene.put(
        group("v1alpha2", BASIC + ", disruptionMode: " + mode),
        pod("a", MEMBER, on("n")),
        pod("b", MEMBER, on("n")));

    assertThat(scene.pod("a").mobility()).isEqualTo(mobility);
    assertThat(scene.pod("a").gang()).isEmpty();
  }

  @Test
  void whatCannotBeReadIsReported() {
    scene.put(
        pod("a", MEMBER, UNSCHEDULABLE),
        pod("odd", UNSCHEDULABLE, "spec: {schedulingGroup: {future: x}}"));

    assertThat(scene.pod("odd").hindrance().orElseThrow()).contains("has no podGroupName");
    assertThat(hindranceIn(group("v9", GANG))).contains("it is of scheduling.k8s.io/v9");
    assertThat(hindranceIn(group("v1beta1", "schedulingPolicy: {future: {}}")))
        .contains("neither basic nor a gang");
    assertThat(hindranceIn(group("v1beta1", GANG + ", parentCompositePodGroupName: all")))
        .contains("CompositePodGroup all");
  }

  @Test
  void bothFormsAreWatched() {
    FakeListerWatcher server = new FakeListerWatcher();
    server.others.put(Kinds.POD, List.of(pod("a", MEMBER, UNSCHEDULABLE), linked("b", "workers")));
    for (HasMetadata object : List.of(WORKLOAD, group("v1alpha2", GANG))) {
      server.others.put(
          scene.parser.kindOf(object.getApiVersion(), object.getKind()).orElseThrow(),
          List.of(object));
    }

    try (ClusterInformer informer =
        new ClusterInformer(server, scene.parser, scene.view, warning -> {})) {
      informer.start();
      eventually().until(() -> informer.state().isPresent());
    }

    assertThat(gangOf("a").id()).isEqualTo("podgroup:default/g");
    assertThat(gangOf("b").id()).isEqualTo("workload:default/w/workers");
  }

  private String hindranceIn(HasMetadata group) {
    return scene.put(group).pod("a").hindrance().orElseThrow();
  }

  private Gang gangOf(String pod) {
    return scene.pod(pod).gang().orElseThrow();
  }

  private static HasMetadata linked(String name, String podGroup) {
    return pod(name, UNSCHEDULABLE, "spec: {workloadRef: {name: w, podGroup: " + podGroup + "}}");
  }

  private static HasMetadata group(String version, String spec, String... pieces) {
    return with(
        object("scheduling.k8s.io/" + version, "PodGroup", "g", "spec: {" + spec + "}"), pieces);
  }
}
