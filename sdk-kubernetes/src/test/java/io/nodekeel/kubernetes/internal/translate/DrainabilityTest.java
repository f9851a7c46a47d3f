package io.nodekeel.kubernetes.internal.translate;

import static io.nodekeel.kubernetes.fixtures.Manifests.annotated;
import static io.nodekeel.kubernetes.fixtures.Manifests.budget;
import static io.nodekeel.kubernetes.fixtures.Manifests.labelled;
import static io.nodekeel.kubernetes.fixtures.Manifests.node;
import static io.nodekeel.kubernetes.fixtures.Manifests.offering;
import static io.nodekeel.kubernetes.fixtures.Manifests.on;
import static io.nodekeel.kubernetes.fixtures.Manifests.ownedBy;
import static io.nodekeel.kubernetes.fixtures.Manifests.pod;
import static io.nodekeel.kubernetes.fixtures.Manifests.with;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Pod.Mobility;
import io.nodekeel.kubernetes.fixtures.Scene;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What keeps a pod, or a node, where it is. */
class DrainabilityTest {
  private static final String CA = "cluster-autoscaler.kubernetes.io/";
  private static final String DO_NOT_DISRUPT = "karpenter.sh/do-not-disrupt";
  private static final String EXPENDABLE = "spec: {priority: -11}";
  private static final String DRAINING =
      "spec: {taints: [{key: nodekeel.io/closed, value: removing, effect: NoSchedule}]}";

  private final Scene scene = new Scene().put(node("host"));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      no controller        | metadata: {ownerReferences: []}
      no controller        | metadata: {ownerReferences: [{kind: ReplicaSet}]}
      its Job              | metadata: {ownerReferences: [{kind: Job, controller: true}]}
      its RayCluster       | metadata: {ownerReferences: [{kind: RayCluster, controller: true}]}
      kube-system          | metadata: {namespace: kube-system}
      its volume scratch   | spec: {volumes: [{name: scratch, emptyDir: {}}]}
      its volume logs      | spec: {volumes: [{name: logs, hostPath: {path: /var/log}}]}
      """)
  void aPodThatCouldLoseWorkStaysUnlessItIsMarkedSafeOrExpendable(String cause, String piece) {
    assertThat(running(piece).protection().orElseThrow()).contains(cause, "safe-to-evict=true");
    assertThat(running(piece, annotated(CA + "safe-to-evict", "true")).mobility())
        .isEqualTo(Mobility.MOVABLE);
    assertThat(running(piece, EXPENDABLE).mobility()).isEqualTo(Mobility.MOVABLE);
  }

  @Test
  void labelsAndOwnersAreSeenAndSharedAndMakeNoNewShape() {
    String owned =
        "metadata: {namespace: ml, labels: {app: %s}, ownerReferences: [{kind: Job, name: etl, controller: true}]}";
    Pod first = running(owned.formatted("a"));
    Pod replica = scene.put(with(pod("replica", on("host")), owned.formatted("a"))).pod("replica");
    Pod other = running(owned.formatted("b"));

    assertThat(first.namespace()).isEqualTo("ml");
    assertThat(first.labels()).containsEntry("app", "a").isSameAs(replica.labels());
    assertThat(first.owner().orElseThrow())
        .hasToString("Owner[kind=Job, name=etl]")
        .isSameAs(other.owner().orElseThrow());
    assertThat(other.labels()).as("after a change of labels alone").containsEntry("app", "b");
    assertThat(other.shape()).isSameAs(first.shape());
  }

  @ParameterizedTest
  @CsvSource({
    CA + "safe-to-evict, false, PROTECTED, 0",
    CA + "safe-to-evict, on-completion, PROTECTED, 0",
    CA + "safe-to-evict, False, PROTECTED, 1",
    CA + "daemonset-pod, true, NODE_BOUND, 0",
    DO_NOT_DISRUPT + ", true, PROTECTED, 0",
    DO_NOT_DISRUPT + ", false, MOVABLE, 0",
    DO_NOT_DISRUPT + ", 1h, PROTECTED, 0",
    DO_NOT_DISRUPT + ", for ever, PROTECTED, 1",
    "kubernetes.io/config.mirror, abc, NODE_BOUND, 0",
    "unrelated, false, MOVABLE, 0"
  })
  void annotations(String key, String value, Mobility mobility, int warnings) {
    assertThat(running(annotated(key, value)).mobility()).isEqualTo(mobility);
    assertThat(scene.warnings).hasSize(warnings);
  }

  @Test
  void memoryAndListedVolumesAreNoLoss() {
    Pod pod =
        running(
            ownedBy("StatefulSet"),
            annotated(CA + "safe-to-evict-local-volumes", "cache, logs"),
            "spec: {volumes: [{name: shm, emptyDir: {medium: Memory}}, {name: cache, emptyDir: {}}, {name: logs, hostPath: {path: /x}}]}");

    assertThat(pod.mobility()).isEqualTo(Mobility.MOVABLE);
  }

  @Test
  void aTimedProtectionRunsFromThePodsStartAndOutranksSafeToEvict() {
    running(
        annotated(DO_NOT_DISRUPT, "1h"),
        annotated(CA + "safe-to-evict", "true"),
        "status: {startTime: '2029-12-31T23:30:00Z'}");

    scene.advance(Duration.ofMinutes(29));
    assertThat(scene.pod("p").mobility()).isEqualTo(Mobility.PROTECTED);
    scene.advance(Duration.ofMinutes(1));
    assertThat(scene.pod("p").mobility()).isEqualTo(Mobility.MOVABLE);
  }

  @Test
  void aDaemonEndsWithItsNodeAndIsEvictedOnlyIfItAsks() {
    Pod daemon = running(ownedBy("DaemonSet"), annotated(CA + "safe-to-evict", "false"));
    assertThat(daemon.mobility()).isEqualTo(Mobility.NODE_BOUND);
    assertThat(daemon.evictedLast()).isFalse();

    Pod asking = running(ownedBy("DaemonSet"), annotated(CA + "enable-ds-eviction", "true"));
    assertThat(asking.evictedLast()).isTrue();
    assertThat(asking.shape().requests().cpuMillis()).isEqualTo(1000);
  }

  @Test
  void anExpendablePodNeedsNoRoomElsewhereButExplicitProtectionsHold() {
    Pod expendable =
        running(EXPENDABLE, "spec: {resourceClaims: [{name: a, resourceClaimName: gone}]}");
    assertThat(expendable.mobility()).isEqualTo(Mobility.MOVABLE);
    assertThat(expendable.hindrance()).isPresent();
    assertThat(expendable.shape().unevaluatedConstraint()).isEmpty();

    assertThat(running(EXPENDABLE, annotated(CA + "safe-to-evict", "false")).mobility())
        .isEqualTo(Mobility.PROTECTED);
    assertThat(running(EXPENDABLE, annotated(DO_NOT_DISRUPT, "true")).mobility())
        .isEqualTo(Mobility.PROTECTED);
    assertThat(running(EXPENDABLE, labelled("scheduling.x-k8s.io/pod-group: g")).mobility())
        .isEqualTo(Mobility.PROTECTED);
    scene.put(budget("all", "{}"));
    assertThat(running(EXPENDABLE).disruptionBudgets()).containsExactly("default/all");
  }

  @Test
  void anExpendablePodThatWouldComeBackIsEvictedLastUnlessABudgetCoversIt() {
    assertThat(running(EXPENDABLE, "spec: {tolerations: [{operator: Exists}]}").mobility())
        .isEqualTo(Mobility.MOVABLE);

    Pod inDrain = scene.put(node("host", DRAINING)).pod("p");
    assertThat(inDrain.mobility()).isEqualTo(Mobility.NODE_BOUND);
    assertThat(inDrain.evictedLast()).isTrue();

    assertThat(scene.put(budget("all", "{}")).pod("p").mobility()).isEqualTo(Mobility.PROTECTED);
  }

  @Test
  void aPodThatIsNotReadyIsExemptFromItsBudgetWhileThatIsMet() {
    String healthy = "status: {desiredHealthy: 2, currentHealthy: %s}";
    running(
        "metadata: {namespace: kube-system}",
        "status: {phase: Running, conditions: [{type: Ready, status: 'False'}]}");
    GenericKubernetesResource budget = budget("b", "{}", "metadata: {namespace: kube-system}");

    Pod exempt = scene.put(with(budget, healthy.formatted(2))).pod("p");
    assertThat(exempt.disruptionBudgets()).isEmpty();
    assertThat(exempt.mobility()).isEqualTo(Mobility.MOVABLE);
    assertThat(scene.put(with(budget, healthy.formatted(1))).pod("p").disruptionBudgets())
        .containsExactly("kube-system/b");
  }

  @Test
  void aPodThatWouldComeBackToTheTaintedNodeHoldsIt() {
    assertThat(
            running("spec: {tolerations: [{operator: Exists}]}", ownedBy("ReplicaSet"))
                .protection())
        .get()
        .asString()
        .contains("tolerates every taint");
  }

  @Test
  void aDrainWaitsForATerminatingPodUntilItIsLongOverdue() {
    running(
        "metadata: {deletionTimestamp: '2030-01-01T00:00:30Z'}", annotated(DO_NOT_DISRUPT, "true"));
    GenericKubernetesResource draining = node("host", DRAINING);

    scene.advance(Duration.ofSeconds(149));
    assertThat(scene.put(draining).pod("p").mobility()).isEqualTo(Mobility.TERMINATING);
    scene.advance(Duration.ofSeconds(1));
    assertThat(scene.pod("p").mobility()).isEqualTo(Mobility.NODE_BOUND);
    assertThat(scene.put(node("host")).pod("p").mobility()).isEqualTo(Mobility.TERMINATING);
  }

  @Test
  void budgetsCoverTheMatchingPodsOfTheirNamespace() {
    String system = "metadata: {namespace: kube-system}";
    running(system, labelled("app: dns"));
    scene.put(budget("elsewhere", "{}"), budget("other", "{matchLabels: {app: web}}", system));
    assertThat(scene.pod("p").disruptionBudgets()).isEmpty();

    scene.put(
        budget(
            "dns",
            "{matchExpressions: [{key: app, operator: Exists}]}",
            system,
            "status: {disruptionsAllowed: 2}"));
    assertThat(scene.pod("p").disruptionBudgets()).containsExactly("kube-system/dns");
    assertThat(scene.pod("p").mobility()).isEqualTo(Mobility.MOVABLE);
    assertThat(scene.state().disruptionBudgets()).containsEntry("kube-system/dns", 2);

    assertThat(scene.put(budget("other", "{}", system)).pod("p").protection().orElseThrow())
        .contains("several disruption budgets");
  }

  @Test
  void aBudgetThatIsOutOfDateOrUnreadableAllowsNothing() {
    running(labelled("app: web"));
    scene.put(
        budget(
            "stale",
            "{matchLabels: {app: db}}",
            "metadata: {generation: 2}",
            "status: {observedGeneration: 1, disruptionsAllowed: 5}"),
        budget(
            "broken",
            "{matchExpressions: [{key: app, operator: Like}]}",
            "status: {disruptionsAllowed: 5}"));

    assertThat(scene.state().disruptionBudgets())
        .isEqualTo(Map.of("default/stale", 0, "default/broken", 0));
    assertThat(scene.pod("p").disruptionBudgets()).containsExactly("default/broken");
  }

  @ParameterizedTest
  @CsvSource({
    CA + "scale-down-disabled, true, true, false",
    CA + "scale-down-disabled, false, false, false",
    DO_NOT_DISRUPT + ", true, true, false",
    "delay-deletion." + CA + "logs, x, false, true"
  })
  void nodeAnnotations(String key, String value, boolean isProtected, boolean delayed) {
    Node node = scene.put(node("host", annotated(key, value))).node("host");

    assertThat(node.protection().isPresent()).isEqualTo(isProtected);
    assertThat(node.deletionDelayed()).isEqualTo(delayed);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "spec: {containers: 7}",
        "spec: {containers: [{resources: {requests: {cpu: lots}}}]}",
        "spec: {overhead: {cpu: -1}}",
        "metadata: {creationTimestamp: yesterday}"
      })
  void aMalformedPodHoldsItsNodeAndAffectsNoOther(String piece) {
    scene.put(pod("sound", on("host")));

    assertThat(running(piece).protection().orElseThrow()).contains("malformed");
    assertThat(scene.pod("sound").mobility()).isEqualTo(Mobility.MOVABLE);
    assertThat(scene.warnings)
        .extracting(warning -> warning.subject().getName())
        .containsExactly("p");
  }

  @Test
  void aMalformedNodeOffersNothingAndStays() {
    Node node = scene.put(node("host", offering("cpu: many"))).node("host");

    assertThat(node.protection().orElseThrow()).contains("\"many\"");
    assertThat(List.of(node.providerId(), node.shape().maxPods()))
        .containsExactly("test://host", 0);
  }

  private Pod running(String... pieces) {
    return scene.put(with(pod("p", on("host")), pieces)).pod("p");
  }
}
