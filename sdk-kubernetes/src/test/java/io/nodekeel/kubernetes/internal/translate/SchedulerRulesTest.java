package io.nodekeel.kubernetes.internal.translate;

import static io.nodekeel.kubernetes.fixtures.Manifests.UNSCHEDULABLE;
import static io.nodekeel.kubernetes.fixtures.Manifests.annotated;
import static io.nodekeel.kubernetes.fixtures.Manifests.asking;
import static io.nodekeel.kubernetes.fixtures.Manifests.labelled;
import static io.nodekeel.kubernetes.fixtures.Manifests.node;
import static io.nodekeel.kubernetes.fixtures.Manifests.object;
import static io.nodekeel.kubernetes.fixtures.Manifests.offering;
import static io.nodekeel.kubernetes.fixtures.Manifests.on;
import static io.nodekeel.kubernetes.fixtures.Manifests.ownedBy;
import static io.nodekeel.kubernetes.fixtures.Manifests.pod;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.LabelRequirement;
import io.nodekeel.api.cluster.NeighborRule;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.kubernetes.fixtures.Scene;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What decides where a pod fits, and which pods are demand. */
class SchedulerRulesTest {
  private final Scene scene = new Scene();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      1000 | containers: [ONE]
      3000 | containers: [ONE, TWO]
      2000 | containers: [ONE], initContainers: [TWO]
      3000 | containers: [TWO], initContainers: [SIDECAR]
      5000 | containers: [ONE], initContainers: [SIDECAR, FOUR]
      4000 | containers: [ONE], initContainers: [FOUR, SIDECAR]
      1250 | containers: [ONE], overhead: {cpu: 250m}
      6250 | containers: [ONE], resources: {requests: {cpu: 6}}, overhead: {cpu: 250m}
      1000 | containers: [ONE], resources: {requests: {memory: 1Gi}, limits: {cpu: 6}}
      6000 | containers: [{name: c}], resources: {limits: {cpu: 6}}
      500  | containers: [{resources: {requests: {cpu: 0.5}, limits: {cpu: 2}}}]
      1    | containers: [{resources: {requests: {cpu: 100u}}}]
      """)
  void theEffectiveRequest(long cpuMillis, String spec) {
    String full =
        spec.replace("ONE", "{resources: {requests: {cpu: 1}}}")
            .replace("TWO", "{resources: {requests: {cpu: 2}}}")
            .replace("FOUR", "{resources: {requests: {cpu: 4}}}")
            .replace("SIDECAR", "{restartPolicy: Always, resources: {requests: {cpu: 1}}}");

    assertThat(shapeOf("spec: {" + full + "}").requests().cpuMillis()).isEqualTo(cpuMillis);
  }

  @Test
  void aPodThatIsResizedHoldsTheLargerAmountUnlessThatIsInfeasible() {
    String actual = "status: {containerStatuses: [{name: main, resources: {requests: {cpu: 2}}}]}";
    scene.put(
        node("n"),
        pod("shrinks", on("n"), actual),
        pod("grows", on("n"), asking("cpu: 3"), actual),
        pod(
            "cannot",
            on("n"),
            asking("cpu: 99"),
            actual,
            "status: {conditions: [{type: PodResizePending, reason: Infeasible}]}"));

    assertThat(
            Stream.of("shrinks", "grows", "cannot")
                .map(name -> scene.pod(name).shape().requests().cpuMillis()))
        .containsExactly(2000L, 3000L, 2000L);
  }

  @Test
  void gpusAreSplitFromOtherResources() {
    PodShape shape =
        shapeOf(asking("amd.com/gpu: 2, ephemeral-storage: 20Gi, nvidia.com/mig-1g.5gb: 1"));
    scene.put(
        node("n", offering("amd.com/gpu: 8, nvidia.com/gpu: 0, pods: 30, hugepages-2Mi: 4Mi")));

    assertThat(shape.gpus()).isEqualTo(GpuRequest.whole(2).ofResource("amd.com/gpu"));
    assertThat(shape.requests())
        .isEqualTo(
            Resources.NONE.with("ephemeral-storage", 20L << 30).with("nvidia.com/mig-1g.5gb", 1));
    NodeShape node = scene.node("n").shape();
    assertThat(List.of(node.gpus(), node.gpuResource(), node.maxPods()))
        .containsExactly(8, "amd.com/gpu", 30);
    assertThat(node.allocatable())
        .isEqualTo(Resources.of(16_000, 64L << 30).with("hugepages-2Mi", 4 << 20));
  }

  @ParameterizedTest
  @CsvSource({"81559, 81559", "85899345920, 81920", "plenty, 0", "-1, 0"})
  void gpuMemoryComesFromItsLabel(String label, long mebibytes) {
    scene.put(node("n", labelled("nvidia.com/gpu.memory: '" + label + "'")));

    assertThat(scene.node("n").shape().gpuMemoryMib()).isEqualTo(mebibytes);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      true  | [{matchExpressions: [{key: cores, operator: Gt, values: ['8']}]}]
      false | [{matchExpressions: [{key: cores, operator: Lt, values: ['8']}]}]
      true  | [{matchExpressions: [{key: absent, operator: NotIn, values: [x]}]}]
      true  | [{matchExpressions: [{key: absent, operator: Exists}]}, {matchFields: [{key: metadata.name, operator: In, values: [big]}]}]
      false | [{matchFields: [{key: metadata.name, operator: NotIn, values: [big]}]}]
      false | [{}]
      false | []
      """)
  void nodeAffinity(boolean admitted, String terms) {
    scene.put(node("big", labelled("cores: '16'")));
    shapeOf(
        "spec: {nodeSelector: {cores: '16'}, affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: "
            + terms
            + "}}}}");

    assertThat(scene.admits("big", "p")).isEqualTo(admitted);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      true  | {operator: Exists}
      true  | {key: gpu, operator: Exists}
      true  | {key: gpu, value: h100}
      false | {key: gpu}
      false | {key: gpu, operator: Exists, effect: NoExecute}
      """)
  void tolerations(boolean tolerated, String toleration) {
    assertThat(
            shapeOf("spec: {tolerations: [" + toleration + "]}")
                .tolerates(Taint.parse("gpu=h100:NoSchedule")))
        .isEqualTo(tolerated);
  }

  @Test
  void hostPortsComeFromContainersSidecarsAndTheHostNetwork() {
    PodShape shape =
        shapeOf(
            """
            spec:
              hostNetwork: true
              containers: [{ports: [{containerPort: 80}, {containerPort: 53, hostPort: 53, protocol: UDP, hostIP: 10.0.0.1}]}]
              initContainers: [{ports: [{containerPort: 1}]}, {restartPolicy: Always, ports: [{containerPort: 2}]}]
            """);

    assertThat(shape.hostPorts())
        .map(String::valueOf)
        .containsExactlyInAnyOrder("80/TCP", "10.0.0.1:53/UDP", "2/TCP");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      operator Gt       | spec: {tolerations: [{key: sla, operator: Gt, value: '9'}]}
      scheduler other   | {spec: {schedulerName: other}, metadata: {annotations: {pod-group-name: g}}}
      Namespaces        | spec: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: z, labelSelector: {}, namespaceSelector: {matchLabels: {a: b}}}]}}}
      """)
  void whatCannotBeEvaluatedIsSaid(String words, String piece) {
    assertThat(shapeOf(piece).unevaluatedConstraint().orElseThrow()).contains(words);
  }

  @Test
  void onlyKubeSchedulerIsKnownToPreemptAndNotUnderThePolicyNever() {
    scene.put(
        pod("usual", UNSCHEDULABLE),
        pod("polite", UNSCHEDULABLE, "spec: {preemptionPolicy: Never}"),
        pod("foreign", UNSCHEDULABLE, "spec: {schedulerName: other}"));

    assertThat(scene.state().pendingPods())
        .filteredOn(Pod::mayPreempt)
        .extracting(Pod::id)
        .containsExactly("default/usual");
    assertThat(
            scene
                .put(pod("usual", UNSCHEDULABLE, "spec: {preemptionPolicy: Never}"))
                .pod("usual")
                .mayPreempt())
        .isFalse();
  }

  @Test
  void onlyPodsThatTheSchedulerHasRefusedAreDemand() {
    scene.put(
        pod("refused", UNSCHEDULABLE),
        pod("new"),
        pod("gated", UNSCHEDULABLE, "spec: {schedulingGates: [{name: g}]}"),
        pod(
            "error",
            "status: {conditions: [{type: PodScheduled, status: 'False', reason: SchedulerError}]}"),
        pod("deleted", UNSCHEDULABLE, "metadata: {deletionTimestamp: '2030-01-01T00:00:00Z'}"),
        pod("daemon", UNSCHEDULABLE, ownedBy("DaemonSet")),
        pod("failed", UNSCHEDULABLE, "status: {phase: Failed}"));

    assertThat(scene.state().pendingPods()).extracting(Pod::id).containsExactly("default/refused");
  }

  @Test
  void aNominatedPodOccupiesItsNodeWhileThatExists() {
    scene.put(node("n"), pod("p", UNSCHEDULABLE, "status: {nominatedNodeName: 'n'}"));
    assertThat(scene.state().pendingPods()).isEmpty();
    assertThat(scene.node("n").pods())
        .extracting(Pod::mobility)
        .containsExactly(Pod.Mobility.PROTECTED);

    assertThat(scene.delete(node("n")).state().pendingPods()).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({
    "DiskPressure, disk-pressure, true",
    "MemoryPressure, memory-pressure, true",
    "PIDPressure, pid-pressure, true",
    "NetworkUnavailable, network-unavailable, false"
  })
  void aConditionKeepsPodsOffBeforeItsTaintIsThere(String type, String taint, boolean ready) {
    String conditions =
        "status: {conditions: [{type: Ready, status: 'True'}, {type: " + type + ", status: '%s'}]}";
    String key = "node.kubernetes.io/" + taint;
    scene.put(
        node("ill", conditions.formatted("True")),
        node(
            "tainted",
            conditions.formatted("True"),
            "spec: {taints: [{key: %s, effect: NoSchedule}]}".formatted(key)),
        node("well", conditions.formatted("False")),
        pod("plain", UNSCHEDULABLE),
        pod(
            "tolerant",
            UNSCHEDULABLE,
            "spec: {tolerations: [{key: %s, operator: Exists}]}".formatted(key)));

    assertThat(scene.node("ill").ready()).isEqualTo(ready);
    assertThat(scene.admits("ill", "plain")).isFalse();
    assertThat(scene.admits("ill", "tolerant")).isTrue();
    assertThat(scene.node("tainted").shape().taints())
        .hasSize(1)
        .isEqualTo(scene.node("ill").shape().taints());
    assertThat(scene.node("well").ready()).isTrue();
    assertThat(scene.admits("well", "plain")).isTrue();
  }

  @Test
  void delayAndPriorityDecideWhetherANodeIsBought() {
    String delay = "cluster-autoscaler.kubernetes.io/pod-scale-up-delay";
    scene.put(
        pod("patient", UNSCHEDULABLE, annotated(delay, "1m30s"), "spec: {priority: -10}"),
        pod("typo", UNSCHEDULABLE, annotated(delay, "90")),
        pod("expendable", UNSCHEDULABLE, "spec: {priority: -11}"));

    assertThat(scene.pod("patient").scaleUpDelay()).hasSeconds(90);
    assertThat(scene.pod("patient").hindrance()).isEmpty();
    assertThat(scene.pod("typo").hindrance()).isEmpty();
    assertThat(scene.pod("typo").scaleUpDelay()).isZero();
    assertThat(scene.warnings)
        .singleElement()
        .satisfies(warning -> assertThat(warning.message()).contains("typo", delay, "\"90\""));
    assertThat(scene.pod("expendable").hindrance().orElseThrow())
        .contains("-11", "expendable-priority");
  }

  @Test
  void aDaemonSetIsAShapeThatToleratesNodeConditions() {
    GenericKubernetesResource daemonSet =
        object(
            "apps/v1",
            "DaemonSet",
            "agent",
            "spec: {template: {spec: {nodeSelector: {gpu: 'true'}, containers: [{resources: {limits: {cpu: 200m}}}]}}}");

    PodShape daemon = scene.put(daemonSet).state().daemons().get(0);

    assertThat(daemon.requests().cpuMillis()).isEqualTo(200);
    assertThat(daemon.selector().matches(Map.of())).isFalse();
    assertThat(daemon.tolerates(Taint.parse("node.kubernetes.io/unschedulable:NoSchedule")))
        .isTrue();
    assertThat(daemon.tolerates(Taint.parse("gpu:NoSchedule"))).isFalse();
    assertThat(scene.delete(daemonSet).state().daemons()).isEmpty();
  }

  @Test
  void podsBearATagOnlyWhileSomeRuleUsesIt() {
    scene.put(
        node("n"),
        pod("web", on("n"), labelled("app: web")),
        pod("foreign", on("n"), labelled("app: web"), "metadata: {namespace: other}"));
    assertThat(scene.pod("web").shape().tags()).isEmpty();

    PodShape shy =
        shapeOf(
            rule(
                "podAntiAffinity",
                "{topologyKey: zone, labelSelector: {matchLabels: {app: web}}}"));
    assertThat(shy.neighborRules())
        .containsExactly(new NeighborRule.Apart("app=web in default", "zone"));
    assertThat(scene.pod("web").shape().tags()).containsExactly("app=web in default");
    assertThat(scene.pod("foreign").shape().tags()).isEmpty();

    assertThat(scene.delete(pod("p")).pod("web").shape().tags()).isEmpty();
  }

  @Test
  void affinityCountsOnlyPodsThatMatchAllTerms() {
    scene.put(
        node("n"),
        pod("both", on("n"), labelled("a: x, b: x")),
        pod("one", on("n"), labelled("a: x")));

    PodShape shape =
        shapeOf(
            rule(
                "podAffinity",
                "{topologyKey: zone, labelSelector: {matchLabels: {a: x}}}, {topologyKey: rack, labelSelector: {matchLabels: {b: x}}}"));

    String tag = Iterables.getOnlyElement(scene.pod("both").shape().tags());
    assertThat(shape.neighborRules())
        .containsExactly(new NeighborRule.Near(tag, "zone"), new NeighborRule.Near(tag, "rack"));
    assertThat(scene.pod("one").shape().tags()).isEmpty();
  }

  @Test
  void aNamespaceSelectorFollowsTheLabelsOfNamespaces() {
    scene.put(
        node("n"),
        object("v1", "Namespace", "default"),
        object("v1", "Namespace", "ml"),
        pod("peer", on("n"), "metadata: {namespace: ml}"));
    shapeOf(
        rule(
            "podAffinity",
            "{topologyKey: zone, labelSelector: {}, namespaceSelector: {matchLabels: {team: ml}}}"));
    assertThat(scene.pod("peer").shape().tags()).isEmpty();

    scene.put(object("v1", "Namespace", "ml", labelled("team: ml")));

    assertThat(scene.pod("peer").shape().tags())
        .containsExactly("any labels in namespaces with team=ml");
  }

  @Test
  void spreadTakesThePodsOwnValuesAndIsIgnoredForKai() {
    String spread =
        """
        metadata: {labels: {app: web, version: v2}}
        spec:
          nodeSelector: {pool: a}
          topologySpreadConstraints:
          - {topologyKey: zone, maxSkew: 2, minDomains: 3, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}, matchLabelKeys: [version], nodeTaintsPolicy: Honor}
          - {topologyKey: rack, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: web}}}
        """;
    NodeSelector among =
        NodeSelector.allOf(
            List.of(
                new LabelRequirement("zone", LabelRequirement.Operator.EXISTS, ImmutableSet.of()),
                LabelRequirement.in("pool", "a")));

    assertThat(shapeOf(spread).neighborRules())
        .containsExactly(
            new NeighborRule.Spread("app=web,version=v2 in default", "zone", 2, 3, among, true));
    assertThat(shapeOf(spread + "  schedulerName: kai-scheduler").neighborRules()).isEmpty();
  }

  private static String rule(String kind, String terms) {
    return "spec: {affinity: {%s: {requiredDuringSchedulingIgnoredDuringExecution: [%s]}}}"
        .formatted(kind, terms);
  }

  private PodShape shapeOf(String piece) {
    return scene.put(pod("p", UNSCHEDULABLE, piece)).pod("p").shape();
  }
}
