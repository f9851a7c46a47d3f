package io.nodekeel.kubernetes.internal.kai;

import static io.nodekeel.kubernetes.fixtures.Manifests.UNSCHEDULABLE;
import static io.nodekeel.kubernetes.fixtures.Manifests.annotated;
import static io.nodekeel.kubernetes.fixtures.Manifests.asking;
import static io.nodekeel.kubernetes.fixtures.Manifests.bindRequest;
import static io.nodekeel.kubernetes.fixtures.Manifests.inGroup;
import static io.nodekeel.kubernetes.fixtures.Manifests.labelled;
import static io.nodekeel.kubernetes.fixtures.Manifests.node;
import static io.nodekeel.kubernetes.fixtures.Manifests.object;
import static io.nodekeel.kubernetes.fixtures.Manifests.offering;
import static io.nodekeel.kubernetes.fixtures.Manifests.on;
import static io.nodekeel.kubernetes.fixtures.Manifests.pod;
import static io.nodekeel.kubernetes.fixtures.Manifests.podGroup;
import static io.nodekeel.kubernetes.fixtures.Manifests.queue;
import static io.nodekeel.kubernetes.fixtures.Manifests.with;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Pod.Mobility;
import io.nodekeel.api.cluster.Queue;
import io.nodekeel.api.cluster.Quota;
import io.nodekeel.kubernetes.fixtures.Scene;
import io.nodekeel.kubernetes.internal.ObjectWarning;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** KAI's objects in the terms of the planner. */
class KaiTest {
  private static final String POOL = "kai.scheduler/node-pool";

  private final Scene scene =
      new Scene()
          .put(
              queue("team", 4, 8),
              node(
                  "gpu", offering("nvidia.com/gpu: 4"), labelled("nvidia.com/gpu.memory: '81559'")),
              object(
                  "kai.scheduler/v1alpha1",
                  "Topology",
                  "dc",
                  "spec: {levels: [{nodeLabel: block}, {nodeLabel: example.com/rack, alias: rack}, {nodeLabel: kubernetes.io/hostname}]}"));

  @Test
  void aGangKeepsToOneZoneAndFabricAndOffSpot() {
    Pod pod = member("minMember: 4");

    Gang gang = pod.gang().orElseThrow();
    assertThat(gang.requiredSets()).isEqualTo(Map.of("default", 4));
    assertThat(gang.topologyKeys()).containsExactly(NodeLabels.ZONE, NodeLabels.GPU_FABRIC);
    assertThat(gang.spotAllowed()).isFalse();
    assertThat(pod.queue()).contains("team");
    assertThat(pod.hindrance()).isEmpty();
  }

  @Test
  void annotationsOnTheGroupOrItsPodsOptOut() {
    Gang gang =
        member(
                "minMember: 2",
                annotated("nodekeel.io/gang-topology", "none"),
                annotated("nodekeel.io/spot", "true"))
            .gang()
            .orElseThrow();
    assertThat(gang.topologyKeys()).isEmpty();
    assertThat(gang.spotAllowed()).isTrue();

    scene.put(
        pod("cautious", inGroup("g"), UNSCHEDULABLE),
        podGroup(
            "g",
            "minMember: 2",
            annotated("nodekeel.io/gang-topology", "region, example.com/hall")));
    gang = scene.pod("p").gang().orElseThrow();
    assertThat(gang.topologyKeys()).containsExactly("region", "example.com/hall");
    assertThat(gang.spotAllowed()).isFalse();
    assertThat(scene.pod("cautious").gang()).containsSame(gang);
  }

  @Test
  void aGroupOfOneIsNoGangAndItsPodsMove() {
    scene.put(
        podGroup("g", "minMember: 1"),
        pod("p", inGroup("g"), on("gpu")),
        pod("q", inGroup("g"), on("gpu")));
    assertThat(scene.pod("p").gang()).isEmpty();
    assertThat(scene.pod("p").mobility()).isEqualTo(Mobility.MOVABLE);

    assertThat(scene.put(podGroup("g", "safeToDisrupt: false")).pod("p").protection().orElseThrow())
        .contains("safeToDisrupt");
    assertThat(
            scene
                .put(podGroup("g", within("requiredTopologyLevel: rack")))
                .pod("p")
                .protection()
                .orElseThrow())
        .contains("one topology domain");
    assertThat(scene.delete(podGroup("g", "")).pod("p").protection().orElseThrow())
        .contains("default/g was not found");
  }

  @Test
  void aGroupThatDoesNotMarkItsPodsSpeaksForThem() {
    scene.put(podGroup("g", "minMember: 1, markUnschedulable: false"), pod("q", inGroup("g")));
    assertThat(scene.state().pendingPods()).isEmpty();

    scene.put(
        podGroup(
            "g",
            "minMember: 1, markUnschedulable: false",
            "status: {schedulingConditions: [{type: UnschedulableOnNodePool, transitionID: '1'}]}"));

    assertThat(scene.state().pendingPods()).extracting(Pod::id).containsExactly("default/q");
  }

  @Test
  void oneMarkedPodMakesItsWholeGroupDemand() {
    scene.put(
        podGroup("g", "minMember: 2"),
        pod("q", inGroup("g")),
        pod("gated", inGroup("g"), "spec: {schedulingGates: [{name: g}]}"));
    assertThat(scene.state().pendingPods()).isEmpty();

    member("minMember: 2");

    assertThat(scene.state().pendingPods())
        .extracting(Pod::id)
        .containsExactly("default/p", "default/q");
  }

  @Test
  void leavesBecomePodSetsAndAStrayPodIsHindered() {
    scene.put(
        podGroup(
            "g",
            "subGroups: [{name: all}, {name: leader, parent: all, minMember: 1}, {name: workers, parent: all, minMember: 8}]"),
        in("w", "workers"),
        in("stray", "all"));

    assertThat(scene.pod("w").podSet()).isEqualTo("workers");
    assertThat(scene.pod("w").gang().orElseThrow().requiredSets())
        .isEqualTo(Map.of("leader", 1, "workers", 8));
    assertThat(scene.pod("stray").hindrance().orElseThrow()).contains("no leaf subgroup");
  }

  @Test
  void minSubGroupRequiresTheSubgroupsThatKaiTriesNext() {
    scene.put(
        podGroup(
            "g",
            "minSubGroup: 1, subGroups: [{name: a}, {name: b}, {name: a1, parent: a, minMember: 1}, {name: a2, parent: a, minMember: 1},"
                + " {name: b1, parent: b, minMember: 1}, {name: b2, parent: b, minMember: 1}]"),
        in("a1", "a1"));
    assertThat(scene.pod("a1").hindrance().orElseThrow()).contains("a2, b1, b2");

    scene.put(in("a2", "a2"), in("b1", "b1"), in("b2", "b2"));
    assertThat(scene.pod("a1").gang().orElseThrow().requiredSets()).containsOnlyKeys("a1", "a2");
    assertThat(scene.pod("a1").hindrance()).isEmpty();
    assertThat(scene.pod("b1").hindrance().orElseThrow()).contains("before its subgroup b");

    scene.put(with(in("a1", "a1"), on("gpu")), bindRequest("a2", "gpu"));
    assertThat(scene.pod("b1").gang().orElseThrow().requiredSets())
        .containsOnlyKeys("a1", "a2", "b1", "b2");
    assertThat(scene.pod("b1").hindrance()).isEmpty();
  }

  @Test
  void aFurtherLeafIsAnOptionalSet() {
    scene.put(
        podGroup(
            "g", "minSubGroup: 1, subGroups: [{name: b, minMember: 2}, {name: a, minMember: 1}]"),
        in("a", "a"),
        in("b", "b"));

    assertThat(scene.pod("b").gang().orElseThrow().optionalSets()).isEqualTo(Map.of("b", 2));
    assertThat(scene.pod("b").hindrance()).isEmpty();
  }

  @Test
  void aRequiredLevelReplacesTheDefaultAndNodesNeedEveryLevel() {
    Gang gang =
        member(
                "minMember: 2, "
                    + within(
                        "requiredTopologyLevel: rack, preferredTopologyLevel: kubernetes.io/hostname"))
            .gang()
            .orElseThrow();
    scene.put(
        node("racked", labelled("block: b, example.com/rack: r")),
        node("half", labelled("block: b")));

    assertThat(gang.topologyKeys()).containsExactly("block", "example.com/rack");
    assertThat(gang.preferredTopologyKeys()).containsExactly(NodeLabels.HOSTNAME);
    assertThat(List.of(scene.admits("racked", "p"), scene.admits("half", "p")))
        .containsExactly(true, false);
  }

  @Test
  void subgroupsBecomePartsFromTheOutsideIn() {
    scene.put(
        podGroup(
            "g",
            within("preferredTopologyLevel: block")
                + ", subGroups: [{name: x, parent: outer, minMember: 2, "
                + within("requiredTopologyLevel: rack")
                + "}, {name: z, parent: outer, minMember: 1}, {name: outer, "
                + within("requiredTopologyLevel: block")
                + "}]"),
        in("p", "x"));

    Gang gang = scene.pod("p").gang().orElseThrow();
    assertThat(gang.topologyKeys()).contains(NodeLabels.ZONE);
    assertThat(gang.preferredTopologyKeys()).containsExactly("block");
    assertThat(gang.parts())
        .map(part -> part.podSets() + " " + part.requiredKeys())
        .containsExactly("[x, z] [block]", "[x] [block, example.com/rack]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      Topology moon       | topologyConstraint: {topology: moon, requiredTopologyLevel: rack}
      the level shelf     | topologyConstraint: {topology: dc, requiredTopologyLevel: shelf}
      none of its levels  | topologyConstraint: {topology: dc}
      wider than          | topologyConstraint: {topology: dc, requiredTopologyLevel: rack, preferredTopologyLevel: block}
      names no queue      | queue: ""
      has child queues    | queue: department
      not in its node pool| queue: pooled
      its own ancestor    | subGroups: [{name: a, parent: a}]
      malformed           | minMember: many
      """)
  void whatNoNodeWouldCureIsAHindrance(String cause, String spec) {
    scene.put(
        queue("department", 1, 1),
        queue("leaf", 1, 1, "spec: {parentQueue: department}"),
        queue("pooled", 1, 1, labelled(POOL + ": east")));

    assertThat(member(spec).hindrance().orElseThrow()).contains(cause);
  }

  @ParameterizedTest
  @CsvSource({
    "gpu-fraction, 1.5",
    "gpu-fraction, half",
    "gpu-memory, 0",
    "nodekeel.io/spot, yes",
    "nodekeel.io/gang-topology, a b"
  })
  void aMalformedPodIsNeitherBoughtForNorMoved(String key, String value) {
    assertThat(member("", annotated(key, value)).hindrance().orElseThrow()).contains("malformed");
    assertThat(member("", annotated(key, value), on("gpu")).protection().orElseThrow())
        .contains("malformed");
    assertThat(scene.pod("p").shape().requests().cpuMillis()).isEqualTo(1000);
  }

  @Test
  void aJobSeesOnlyTheNodesOfItsPool() {
    scene.put(node("east", labelled(POOL + ": east")));
    member("");
    assertThat(List.of(scene.admits("gpu", "p"), scene.admits("east", "p")))
        .containsExactly(true, false);

    scene.put(podGroup("g", "", labelled(POOL + ": east")));
    assertThat(List.of(scene.admits("gpu", "p"), scene.admits("east", "p")))
        .containsExactly(false, true);
  }

  @Test
  void priorityDecidesPreemptibilityUnlessTheGroupSays() {
    assertThat(member("priorityClassName: inference").priority()).isEqualTo(50);
    scene.put(
        object(
            "scheduling.k8s.io/v1", "PriorityClass", "usual", "{value: 99, globalDefault: true}"));
    assertThat(List.of(scene.pod("p").priority(), scene.pod("p").preemptible()))
        .containsExactly(99, true);
    scene.put(object("scheduling.k8s.io/v1", "PriorityClass", "inference", "value: 125"));
    assertThat(List.of(scene.pod("p").priority(), scene.pod("p").preemptible()))
        .containsExactly(125, false);

    assertThat(member("priorityClassName: inference, preemptibility: preemptible").preemptible())
        .isTrue();
  }

  @Test
  void onlyTheMinimumOfASemiPreemptibleJobIsGuaranteed() {
    member("minMember: 2, preemptibility: semi-preemptible");
    scene.put(pod("q", inGroup("g")), pod("running", inGroup("g"), on("gpu")));

    assertThat(Stream.of("running", "p", "q").map(name -> scene.pod(name).preemptible()))
        .containsExactly(false, false, true);
  }

  @Test
  void queuesKeepTheirUnitsAndAnAbsentBoundIsZero() {
    scene.put(
        object(
            "scheduling.run.ai/v2",
            "Queue",
            "tight",
            "spec: {parentQueue: team, resources: {memory: {quota: 2, limit: -5}, gpu: {quota: -2, limit: -1}}}"));

    Queue queue = scene.state().queues().get("tight");
    assertThat(queue.parent()).contains("team");
    assertThat(queue.limit())
        .isEqualTo(new Quota(0, Double.POSITIVE_INFINITY, Double.POSITIVE_INFINITY));
    assertThat(queue.nonPreemptibleLimit()).isEqualTo(new Quota(0, 2e6, 0));
  }

  @Test
  void sharesAreReadAndChargedAsKaiDoes() {
    Pod fraction =
        member("", annotated("gpu-fraction", "0.333"), annotated("gpu-fraction-num-devices", "2"));
    assertThat(fraction.shape().gpus()).isEqualTo(GpuRequest.fraction(0.333).onDevices(2));
    assertThat(fraction.gpuCharge()).hasValue(0.66);

    assertThat(member("", annotated("gpu-memory", "40000")).shape().gpus())
        .isEqualTo(GpuRequest.memoryMib(40000));
    assertThat(
            member("", annotated("nvidia.com/container.main.gpu-memory.request", "8Gi"))
                .shape()
                .gpus())
        .isEqualTo(GpuRequest.memoryMib(8192));
    assertThat(member("", asking("nvidia.com/mig-3g.20gb: 2")).gpuCharge()).hasValue(6);
    assertThat(
            member("", asking("nvidia.com/gpu: 1"), annotated("gpu-fraction", "0.5"))
                .hindrance()
                .orElseThrow())
        .contains("both");
    assertThat(
            scene
                .put(pod("plain", UNSCHEDULABLE, annotated("gpu-fraction", "0.5")))
                .pod("plain")
                .shape()
                .gpus())
        .isEqualTo(GpuRequest.NONE);
  }

  @ParameterizedTest
  @CsvSource({"single, true", "mixed, false"})
  void aMigNodeSharesNoDevice(String strategy, boolean takesWholeGpus) {
    scene.put(
        node(
            "mig",
            labelled(
                "node-role.kubernetes.io/mig-enabled: 'true', nvidia.com/mig.strategy: "
                    + strategy)));

    member("", annotated("gpu-fraction", "0.5"));
    assertThat(List.of(scene.admits("gpu", "p"), scene.admits("mig", "p")))
        .containsExactly(true, false);
    member("", asking("nvidia.com/gpu: 1"));
    assertThat(scene.admits("mig", "p")).isEqualTo(takesWholeGpus);
  }

  @Test
  void sharedDevicesAreCountedOnceFromTheirUsers() {
    String half = annotated("gpu-fraction", "0.5");
    scene.put(
        podGroup("g", ""),
        pod("one", inGroup("g"), on("gpu"), half, labelled("runai-gpu-group: b")),
        pod(
            "two",
            inGroup("g"),
            on("gpu"),
            half,
            annotated("gpu-fraction-num-devices", "2"),
            labelled("runai-gpu-group/a: a, runai-gpu-group/b: b")),
        pod("coming", inGroup("g"), half, labelled("runai-gpu-group: outdated")),
        bindRequest("coming", "gpu", "spec: {selectedGPUGroups: [c]}"),
        pod(
            "reservation",
            on("gpu"),
            asking("cpu: 10m, nvidia.com/gpu: 1"),
            annotated("karpenter.sh/do-not-disrupt", "true"),
            "metadata: {namespace: kai-resource-reservation, ownerReferences: [], labels: {app: kai-resource-reservation, runai-gpu-group: b}}"));

    assertThat(Stream.of("one", "two", "coming").map(name -> scene.pod(name).devices().toString()))
        .containsExactly("[1]", "[0, 1]", "[2]");
    assertThat(scene.pod("reservation").mobility()).isEqualTo(Mobility.NODE_BOUND);
    assertThat(scene.pod("reservation").shape()).hasToString("10m CPU, 0 MiB");
    assertThat(scene.put(node("gpu", offering("nvidia.com/gpu: 1"))).pod("one").devices())
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      true  | status: {phase: Pending}
      true  | {spec: {backoffLimit: 3}, status: {phase: Failed, failedAttempts: 1}}
      false | status: {phase: Failed}
      false | spec: {selectedNode: gone}
      false | metadata: {ownerReferences: [{kind: Pod, uid: predecessor}]}
      """)
  void aBindRequestInFlightOccupiesItsNode(boolean occupies, String piece) {
    member("");

    scene.put(bindRequest("p", "gpu", piece));

    assertThat(scene.node("gpu").pods()).hasSize(occupies ? 1 : 0);
    assertThat(scene.state().pendingPods()).hasSize(occupies ? 0 : 1);
  }

  @Test
  void aScalingPodIsNoDemandAndGivesANotice() {
    scene.put(
        pod(
            "default-p",
            UNSCHEDULABLE,
            "metadata: {namespace: kai-scale-adjust, labels: {app: scaling-pod}}"));

    assertThat(scene.state().pendingPods()).isEmpty();
    assertThat(scene.warnings)
        .extracting(ObjectWarning::reason)
        .containsExactly("ScalingPodIgnored");
  }

  private Pod member(String groupSpec, String... pieces) {
    return scene
        .put(podGroup("g", groupSpec), with(pod("p", inGroup("g"), UNSCHEDULABLE), pieces))
        .pod("p");
  }

  private static GenericKubernetesResource in(String name, String subGroup) {
    return pod(
        name, inGroup("g"), UNSCHEDULABLE, labelled("kai.scheduler/subgroup-name: " + subGroup));
  }

  private static String within(String levels) {
    return "topologyConstraint: {topology: dc, " + levels + "}";
  }
}
