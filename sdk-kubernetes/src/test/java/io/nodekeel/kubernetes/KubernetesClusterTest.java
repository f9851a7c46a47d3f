package io.nodekeel.kubernetes;

import static io.nodekeel.kubernetes.fixtures.Manifests.UNSCHEDULABLE;
import static io.nodekeel.kubernetes.fixtures.Manifests.annotated;
import static io.nodekeel.kubernetes.fixtures.Manifests.bindRequest;
import static io.nodekeel.kubernetes.fixtures.Manifests.budget;
import static io.nodekeel.kubernetes.fixtures.Manifests.inGroup;
import static io.nodekeel.kubernetes.fixtures.Manifests.labelled;
import static io.nodekeel.kubernetes.fixtures.Manifests.node;
import static io.nodekeel.kubernetes.fixtures.Manifests.object;
import static io.nodekeel.kubernetes.fixtures.Manifests.on;
import static io.nodekeel.kubernetes.fixtures.Manifests.pod;
import static io.nodekeel.kubernetes.fixtures.Manifests.podGroup;
import static io.nodekeel.kubernetes.fixtures.Manifests.queue;
import static io.nodekeel.kubernetes.fixtures.SharedPlane.ourThreads;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.config.Settings;
import io.nodekeel.engine.Cluster;
import io.nodekeel.kubernetes.fixtures.Manifests;
import io.nodekeel.kubernetes.fixtures.Metrics;
import io.nodekeel.kubernetes.internal.ObjectWarning;
import io.nodekeel.scheduling.client.KaiCrds;
import io.nodekeel.testkit.controlplane.ControlPlane;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** The port against a real API server, with no more rights than the manual lists. */
@RequiresControlPlane
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class KubernetesClusterTest {
  private static final String EXCLUSION_LABEL =
      "node.kubernetes.io/exclude-from-external-load-balancers";
  private static final String RULES =
      """
      rules:
      - {apiGroups: [''], resources: [nodes], verbs: [get, list, watch, patch]}
      - {apiGroups: [''], resources: [pods], verbs: [get, list, watch]}
      - {apiGroups: [''], resources: [pods/eviction], verbs: [create]}
      - {apiGroups: [''], resources: [namespaces, persistentvolumes, persistentvolumeclaims], verbs: [list, watch]}
      - {apiGroups: [apps], resources: [daemonsets], verbs: [list, watch]}
      - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch]}
      - {apiGroups: [storage.k8s.io], resources: [storageclasses, csinodes, volumeattachments], verbs: [list, watch]}
      - {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [list, watch]}
      - {apiGroups: [resource.k8s.io], resources: [resourceclaims, resourceslices], verbs: [list, watch]}
      - {apiGroups: [resource.k8s.io], resources: [resourceclaimtemplates, deviceclasses], verbs: [list, watch]}
      - {apiGroups: [scheduling.run.ai], resources: [podgroups, queues, bindrequests], verbs: [list, watch]}
      - {apiGroups: [kai.scheduler], resources: [topologies], verbs: [list, watch]}
      """;

  private final List<ObjectWarning> objectWarnings = new CopyOnWriteArrayList<>();
  private ControlPlane plane;
  private KubernetesClient admin;
  private KubernetesClient limited;
  private KubernetesCluster cluster;

  @BeforeAll
  void start() {
    plane = ControlPlane.builder().start();
    admin =
        new KubernetesClientBuilder().withConfig(Config.fromKubeconfig(plane.kubeconfig())).build();
    create(role("watcher", RULES));
    grant("watcher");
    limited = clientOf("watcher");
    cluster =
        KubernetesCluster.start(limited, Settings.EMPTY, Clock.systemUTC(), objectWarnings::add);
    soon().until(() -> cluster.trouble().isEmpty());
  }

  @AfterAll
  void stop() {
    cluster.close();
    limited.close();
    admin.close();
    plane.close();
  }

  @Test
  void anUnschedulablePodWakesTheWatcherAndLeavesOtherNodesAlone() {
    create(node("quiet"));
    Node quiet = seen("quiet", node -> true);
    create(pod("waits"));
    AtomicBoolean toldOfPod = new AtomicBoolean();

    Cluster.Subscription subscription =
        cluster.watch(() -> toldOfPod.compareAndSet(false, isPending("default/waits")));
    setStatus(pod("waits", UNSCHEDULABLE));

    soon().untilTrue(toldOfPod);
    subscription.close();
    assertThat(seen("quiet", node -> true)).isSameAs(quiet);
    assertThat(cluster.podReference("default/waits").orElseThrow().getUid())
        .isEqualTo(uidOf("waits"));
    assertThat(cluster.nodeReference("quiet").orElseThrow().getUid()).isNotEmpty();
    assertThat(cluster.nodeReference("absent")).isEmpty();
  }

  @Test
  void aFinishedPodGivesUpItsRoom() {
    create(node("batch"), pod("finishes", on("batch")));
    seen("batch", node -> node.pods().size() == 1);

    setStatus(pod("finishes", "status: {phase: Succeeded}"));

    assertThat(seen("batch", node -> node.pods().isEmpty()).ready()).isTrue();
  }

  @Test
  void readsANodeFromTheServerThoughTheViewKnowsNothingOfIt() throws IOException {
    KubernetesCluster blind =
        KubernetesCluster.start(
            limited, Settings.EMPTY, Clock.fixed(Instant.EPOCH, ZoneOffset.UTC));
    blind.close();
    create(node("nameless", "spec: {providerID: ''}"));
    assertThat(blind.readNode("test://first")).isEmpty();

    admin
        .nodes()
        .withName("nameless")
        .edit(
            node ->
                new NodeBuilder(node).editSpec().withProviderID("test://named").endSpec().build());
    assertThat(blind.readNode("test://named").orElseThrow().name()).isEqualTo("nameless");

    create(
        node("fresh"), pod("late", on("fresh"), annotated("karpenter.sh/do-not-disrupt", "true")));
    assertThat(blind.readNode("test://fresh").orElseThrow().pods())
        .extracting(Pod::mobility)
        .containsExactly(Pod.Mobility.PROTECTED);
    assertThat(blind.readNode("")).isEmpty();
  }

  @Test
  void aMachineThatRegisteredUnderTwoNamesStaysUntilOneIsDeleted() throws IOException {
    create(node("twin"), node("twin-again", "spec: {providerID: 'test://twin'}"));
    seen("twin-again", node -> true);

    assertThat(cluster.readNode("test://twin").orElseThrow().protection())
        .get()
        .asString()
        .contains("[twin, twin-again] share its provider ID");

    admin.nodes().withName("twin").delete();
    soon().until(() -> cluster.nodeReference("twin").isEmpty());
    Node left = cluster.readNode("test://twin").orElseThrow();
    assertThat(left.name()).isEqualTo("twin-again");
    assertThat(left.protection()).isEmpty();
  }

  @Test
  void taintsThatRaceAllLandAndOthersStay() throws Exception {
    create(
        node("raced", "spec: {unschedulable: true, taints: [{key: theirs, effect: NoExecute}]}"));
    List<Taint> ours =
        IntStream.range(0, 6).mapToObj(i -> Taint.parse("key" + i + "=v:NoSchedule")).toList();
    ExecutorService threads = Executors.newFixedThreadPool(ours.size());
    List<Callable<Taint>> writes = new ArrayList<>();
    ours.forEach(
        taint ->
            writes.add(
                () -> {
                  cluster.taint("raced", taint);
                  return taint;
                }));
    for (Future<Taint> write : threads.invokeAll(writes)) {
      write.get();
    }
    threads.shutdown();
    cluster.taint("raced", Taint.CLOSED);
    cluster.taint("raced", Taint.REMOVING);
    assertThat(taintsOf("raced")).containsAll(ours).contains(Taint.REMOVING).hasSize(8);

    for (Taint taint : Iterables.concat(ours, List.of(Taint.CLOSED))) {
      cluster.untaint("raced", taint.key());
    }
    cluster.taint("absent", Taint.CLOSED);
    cluster.untaint("absent", Taint.OWN_KEY);

    assertThat(taintsOf("raced")).containsExactly(Taint.parse("theirs:NoExecute"));
    assertThat(cluster.readNode("test://raced").orElseThrow().cordoned()).isTrue();
  }

  @Test
  void marksForLoadBalancersComeOnlyWithARemovalAndAreNoPartOfTheShape() throws IOException {
    create(node("balanced", labelled("team: a")));
    NodeShape before = cluster.readNode("test://balanced").orElseThrow().shape();
    assertThat(cluster.excludeFromLoadBalancers("balanced")).isFalse();
    assertThat(cluster.excludeFromLoadBalancers("absent")).isFalse();
    assertThat(marksOf("balanced")).isEmpty();

    cluster.taint("balanced", Taint.REMOVING);
    assertThat(cluster.excludeFromLoadBalancers("balanced")).isTrue();
    assertThat(cluster.excludeFromLoadBalancers("balanced")).isTrue();
    cluster.untaint("balanced", Taint.OWN_KEY);

    assertThat(marksOf("balanced")).containsExactly("taint nodekeel:NoSchedule", "label nodekeel");
    seen("balanced", node -> node.excludedFromLoadBalancers() && node.shape().equals(before));

    cluster.restoreToLoadBalancers("balanced");
    cluster.restoreToLoadBalancers("absent");

    assertThat(marksOf("balanced")).isEmpty();
    seen("balanced", node -> !node.excludedFromLoadBalancers() && node.shape().equals(before));
  }

  @Test
  void marksForLoadBalancersThatOthersHaveSetStay() throws IOException {
    create(
        node("their-label", labelled(EXCLUSION_LABEL + ": ''")),
        node(
            "their-taint",
            "spec: {taints: [{key: ToBeDeletedByClusterAutoscaler, value: '1700000000', effect: NoSchedule}]}"));
    for (String name : List.of("their-label", "their-taint")) {
      Node before = cluster.readNode("test://" + name).orElseThrow();
      List<String> theirs = marksOf(name);
      assertThat(before.excludedFromLoadBalancers()).isFalse();

      cluster.taint(name, Taint.REMOVING);
      cluster.excludeFromLoadBalancers(name);
      assertThat(marksOf(name)).hasSize(2).containsAll(theirs);
      cluster.restoreToLoadBalancers(name);

      assertThat(marksOf(name)).hasSize(1).isEqualTo(theirs);
    }
    assertThat(taintsOf("their-taint"))
        .contains(Taint.parse("ToBeDeletedByClusterAutoscaler=1700000000:NoSchedule"));
  }

  @Test
  void theVolumesOfPodsThatStayAreNotAwaited() throws IOException {
    String csi = "kubernetes.io/csi/disk.example.com^";
    String status = "status: {volumesInUse: [%s], volumesAttached: [%s]}";
    Function<Stream<String>, String> attached =
        names -> names.map(name -> "{name: '" + name + "', devicePath: ''}").collect(joining(", "));
    create(node("disks"));
    assertThat(cluster.detachingVolumes("disks")).isEmpty();
    assertThat(cluster.detachingVolumes("absent")).isEmpty();
    createPodWithVolume("disks", "agent", "csi: {driver: disk.example.com, volumeHandle: agents}");
    createPodWithVolume("disks", "sharer", "nfs: {server: files.example.com, path: /}");
    createPodWithVolume(
        "disks", "finished", "csi: {driver: disk.example.com, volumeHandle: results}");
    setStatus(pod("finished", "status: {phase: Succeeded}"));
    setStatus(
        node(
            "disks",
            status.formatted(
                "'" + csi + "db'",
                attached.apply(Stream.of(csi + "agents", csi + "db", csi + "results")))));

    soon()
        .untilAsserted(
            () ->
                assertThat(cluster.detachingVolumes("disks"))
                    .containsExactly(csi + "db", csi + "results"));

    createPodWithVolume(
        "disks",
        "legacy",
        "iscsi: {targetPortal: 'disks.example.com:3260', iqn: 'iqn.2001-04.com.example:a', lun: 0}");
    setStatus(
        node(
            "disks",
            status.formatted(
                "'kubernetes.io/iscsi/a'",
                attached.apply(Stream.of(csi + "agents", csi + "db", "kubernetes.io/iscsi/a")))));

    soon()
        .untilAsserted(
            () -> assertThat(cluster.detachingVolumes("disks")).containsExactly(csi + "db"));
  }

  @Test
  void withThePermissionAVolumeIsAwaitedUntilItsAttachmentIsGone() throws IOException {
    create(node("attached"));
    createPodWithVolume(
        "attached", "daemon", "csi: {driver: disk.example.com, volumeHandle: daemons}");
    for (String volume : List.of("daemon", "former")) {
      create(
          object(
              "storage.k8s.io/v1",
              "VolumeAttachment",
              volume,
              "spec: {attacher: disk.example.com, nodeName: attached, source: {persistentVolumeName: %s}}"
                  .formatted(volume)));
    }
    try (KubernetesCluster permitted =
        KubernetesCluster.start(admin, Settings.EMPTY, Clock.systemUTC())) {
      soon().until(() -> permitted.observe().isPresent());
      soon()
          .untilAsserted(
              () -> assertThat(permitted.detachingVolumes("attached")).containsExactly("former"));

      admin.storage().v1().volumeAttachments().withName("former").delete();

      soon().until(() -> permitted.detachingVolumes("attached").isEmpty());
    }
  }

  @Test
  void aBudgetRefusesAnEvictionWithOneRequestAndThenAllowsIt() throws IOException {
    create(
        node("drained"),
        pod("served", on("drained"), labelled("app: served")),
        budget("served", "{matchLabels: {app: served}}", "spec: {minAvailable: 1}"));
    setStatus(
        pod("served", "status: {phase: Running, conditions: [{type: Ready, status: 'True'}]}"));
    Pod pod =
        seen(
                "drained",
                node -> node.pods().stream().anyMatch(each -> !each.disruptionBudgets().isEmpty()))
            .pods()
            .get(0);

    long refusedBefore = refusedEvictions();
    assertThat(cluster.evict(pod)).as("before the budget has a status").isFalse();
    allow("served", 0);
    assertThat(cluster.evictOrExplain(pod).orElseThrow()).contains("disruption budget served");
    assertThat(refusedEvictions() - refusedBefore).isEqualTo(2);

    allow("served", 1);
    soon()
        .until(
            () ->
                cluster
                    .observe()
                    .map(state -> state.disruptionBudgets().get("default/served"))
                    .equals(Optional.of(1)));
    assertThat(cluster.evict(pod)).isTrue();
    seen("drained", node -> node.pods().get(0).mobility() == Pod.Mobility.TERMINATING);
  }

  @Test
  void budgetsHoldJustThePodsThatTheEvictionApiRefuses() throws IOException {
    String unready = "status: {phase: Running, conditions: [{type: Ready, status: 'False'}]}";
    String ready = "status: {phase: Running, conditions: [{type: Ready, status: 'True'}]}";
    String noneAllowed =
        "status: {observedGeneration: 1, disruptionsAllowed: 0, expectedPods: 2, currentHealthy: %s, desiredHealthy: %s}";
    create(node("budgeted"));
    List<List<String>> cases =
        Lists.cartesianProduct(
            List.of("status: {phase: Pending}", unready, ready),
            List.of("", "spec: {unhealthyPodEvictionPolicy: AlwaysAllow}"),
            List.of(
                noneAllowed.formatted(1, 1),
                noneAllowed.formatted(0, 1),
                noneAllowed.formatted(0, 0)),
            List.of("a", "ab"));
    for (int i = 0; i < cases.size(); i++) {
      List<String> each = cases.get(i);
      String name = "case-" + i;
      create(pod(name, on("budgeted"), labelled("case: " + name)));
      setStatus(pod(name, each.get(0)));
      for (char suffix : Lists.charactersOf(each.get(3))) {
        create(budget(name + suffix, "{matchLabels: {case: " + name + "}}", each.get(1)));
        setStatus(budget(name + suffix, "{}", each.get(2)));
      }
    }
    // Budgets arrive in order, so the view has all once it has the last.
    create(budget("case-last", "{matchLabels: {case: none}}"));
    soon()
        .until(
            () ->
                cluster
                    .observe()
                    .filter(state -> state.disruptionBudgets().containsKey("default/case-last"))
                    .isPresent());

    List<Boolean> outcomes = new ArrayList<>();
    for (Pod pod : cluster.readNode("test://budgeted").orElseThrow().pods()) {
      List<String> each = cases.get(Integer.parseInt(pod.id().replace("default/case-", "")));
      if (pod.mobility() == Pod.Mobility.PROTECTED) {
        assertThatThrownBy(() -> cluster.evict(pod), "%s", each)
            .hasMessageContaining("more than one");
      } else {
        boolean evicted = cluster.evict(pod);
        assertThat(pod.disruptionBudgets().isEmpty()).as("%s", each).isEqualTo(evicted);
        outcomes.add(evicted);
      }
    }
    assertThat(outcomes).hasSize(24).filteredOn(evicted -> evicted).hasSize(16);
  }

  @Test
  void theLastReadSeesANominatedPodUntilItsNominationIsStale() throws IOException {
    AtomicReference<Instant> now = new AtomicReference<>(Instant.now());
    InstantSource time = now::get;
    create(node("promised"), node("unpromised"), pod("nominee"));
    setStatus(pod("nominee", UNSCHEDULABLE, "status: {nominatedNodeName: promised}"));
    KubernetesCluster blind = KubernetesCluster.start(limited, Settings.EMPTY, Clock.systemUTC());
    blind.close();

    assertThat(blind.readNode("test://promised").orElseThrow().pods())
        .extracting(Pod::id, Pod::mobility)
        .containsExactly(tuple("default/nominee", Pod.Mobility.PROTECTED));
    assertThat(blind.readNode("test://unpromised").orElseThrow().pods()).isEmpty();

    try (KubernetesCluster watching =
        KubernetesCluster.start(limited, Settings.EMPTY, time.withZone(ZoneOffset.UTC))) {
      soon().until(() -> watching.observe().isPresent());
      assertThat(watching.readNode("test://promised").orElseThrow().pods()).hasSize(1);

      now.updateAndGet(before -> before.plus(Duration.ofMinutes(3)));

      assertThat(watching.readNode("test://promised").orElseThrow().pods()).isEmpty();
      soon()
          .untilAsserted(
              () ->
                  assertThat(watching.observe().orElseThrow().pendingPods())
                      .extracting(Pod::id)
                      .contains("default/nominee"));
    }
  }

  @Test
  void aSuccessorOfTheSameNameIsNotEvicted() throws IOException {
    create(node("stateful"), pod("db-0", on("stateful")));
    Pod first = cluster.readNode("test://stateful").orElseThrow().pods().get(0);
    admin.pods().inNamespace("default").withName("db-0").withGracePeriod(0).delete();
    assertThat(cluster.evict(first)).isTrue();
    create(pod("db-0", on("stateful")));

    assertThat(cluster.evict(first)).isTrue();
    assertThat(cluster.evict(first.toBuilder().createdAt(Instant.EPOCH).build())).isTrue();

    Pod second = cluster.readNode("test://stateful").orElseThrow().pods().get(0);
    assertThat(second.mobility()).isEqualTo(Pod.Mobility.MOVABLE);
    assertThat(cluster.evict(second.toBuilder().build())).isTrue();
    assertThat(admin.pods().inNamespace("default").withName("db-0").get().isMarkedForDeletion())
        .isTrue();
  }

  @Test
  void withoutRightsItSeesNothingAndSaysWhyUntilTheyAreGranted() {
    create(node("hidden"));
    try (KubernetesClient client = clientOf("stranger");
        KubernetesCluster refused =
            KubernetesCluster.start(client, Settings.EMPTY, Clock.systemUTC())) {
      soon()
          .untilAsserted(
              () ->
                  assertThat(refused.trouble().orElseThrow())
                      .contains("HTTP 403", "cannot list resource \"pods\""));
      assertThat(refused.observe()).isEmpty();
      assertThatThrownBy(() -> refused.taint("hidden", Taint.CLOSED))
          .isInstanceOf(IOException.class)
          .hasMessageContainingAll("node hidden", "403");

      grant("stranger");

      soon().until(() -> refused.trouble().isEmpty());
      assertThat(refused.observe().orElseThrow().nodes()).extracting(Node::name).contains("hidden");
    }
  }

  @Test
  void withoutRightsToDraItHoldsOnlyThePodsWithClaimsUntilTheyAreGranted() throws IOException {
    create(
        role("no-dra", RULES.replace("resourceclaims, resourceslices", "deviceclasses")),
        node("open"),
        pod("plain", on("open")),
        pod("unseen", on("open"), "spec: {resourceClaims: [{name: a, resourceClaimName: a}]}"));
    grant("no-dra", "no-dra");
    try (KubernetesClient client = clientOf("no-dra");
        KubernetesCluster partial =
            KubernetesCluster.start(client, Settings.EMPTY, Clock.systemUTC())) {
      soon().until(() -> partial.trouble().isEmpty());
      String permission = "resourceclaims in the API group \"resource.k8s.io\" is missing";
      assertThat(partial.warnings())
          .hasSize(2)
          .first()
          .asString()
          .contains("list and watch " + permission);
      ClusterDump dump = ClusterDump.take(client, Settings.EMPTY, Clock.systemUTC());
      assertThat(dump.warnings()).anyMatch(warning -> warning.contains("to list " + permission));
      for (Cluster each : List.of(partial, dump)) {
        List<Pod> pods = each.readNode("test://open").orElseThrow().pods();
        assertThat(pods.get(0).mobility()).isEqualTo(Pod.Mobility.MOVABLE);
        assertThat(pods.get(1).protection().orElseThrow()).endsWith(permission);
      }

      admin.resource(role("no-dra", RULES)).update();

      soon().until(() -> partial.warnings().isEmpty());
      assertThat(partial.readNode("test://open").orElseThrow().pods())
          .allMatch(pod -> pod.protection().isEmpty());
    }
  }

  @Test
  void recoversFromARestartOfTheServerAndRepeatsNoNotice() {
    create(
        node("before"), pod("typo", on("before"), annotated("karpenter.sh/do-not-disrupt", "yes")));
    seen("before", node -> node.pods().size() == 1);

    plane.stopApiServer();
    soon()
        .untilAsserted(
            () -> assertThat(cluster.trouble().orElse("")).contains("nodes", "did not answer"));
    assertThat(cluster.observe()).isPresent();
    assertThatThrownBy(() -> cluster.readNode("test://before")).isInstanceOf(IOException.class);
    plane.startApiServer();
    admin.nodes().withName("before").delete();
    create(node("after"));

    seen("after", node -> true);
    soon().until(() -> cluster.trouble().isEmpty() && cluster.nodeReference("before").isEmpty());
    assertThat(objectWarnings)
        .filteredOn(warning -> warning.subject().getName().equals("typo"))
        .extracting(ObjectWarning::reason)
        .containsExactly("Malformed");
  }

  @Test
  void findsKaiWhenItIsInstalledAndForgetsItWhenItIsRemoved() throws IOException {
    KaiCrds.all().forEach(crd -> admin.resource(crd).create());
    soon().ignoreExceptions().untilAsserted(() -> create(queue("team", 4, 8)));
    soon().ignoreExceptions().untilAsserted(() -> create(podGroup("train", "minMember: 2")));
    soon()
        .ignoreExceptions()
        .untilAsserted(
            () -> create(bindRequest("worker", "target", labelled("selected-node: target"))));
    create(
        node("target"),
        pod("worker", inGroup("train")),
        podGroup("looped", "subGroups: [{name: a, parent: a, minMember: 1}]"));

    assertThat(cluster.readNode("test://target").orElseThrow().pods())
        .extracting(Pod::id)
        .containsExactly("default/worker");
    Pod worker =
        seen("target", node -> node.pods().stream().anyMatch(pod -> pod.gang().isPresent()))
            .pods()
            .get(0);
    assertThat(worker.queue()).contains("team");
    soon()
        .until(
            () ->
                cluster.observe().filter(state -> state.queues().containsKey("team")).isPresent());
    soon()
        .until(
            () ->
                objectWarnings.stream()
                    .anyMatch(warning -> warning.subject().getName().equals("looped")));

    checkTheLossOfRightsToBindRequests();

    KaiCrds.all().forEach(crd -> admin.resource(crd).delete());

    soon()
        .until(
            () ->
                admin.apiextensions().v1().customResourceDefinitions().list().getItems().isEmpty());
    seen("target", node -> node.pods().isEmpty());
    soon()
        .until(
            () ->
                cluster.trouble().isEmpty()
                    && cluster.observe().filter(state -> state.queues().isEmpty()).isPresent());
    soon().ignoreExceptions().until(() -> cluster.readNode("test://target").isPresent());
  }

  @Test
  void countsGpusThatAreOfferedAndClaimedThroughDra() {
    create(
        node("dra"),
        object(
            "resource.k8s.io/v1",
            "ResourceSlice",
            "dra",
            "spec: {driver: gpu.nvidia.com, nodeName: dra, pool: {name: dra, generation: 1, resourceSliceCount: 1}, devices: [{name: a}, {name: b}]}"),
        object(
            "resource.k8s.io/v1",
            "ResourceClaim",
            "two",
            "spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.nvidia.com, count: 2}}]}}"),
        pod("claims", on("dra"), "spec: {resourceClaims: [{name: gpu, resourceClaimName: two}]}"));

    Node node =
        seen(
            "dra",
            each ->
                each.shape().gpus() == 2
                    && each.pods().stream().anyMatch(pod -> pod.shape().gpus().devices() == 2));

    assertThat(node.pods().get(0).shape().gpus().resource())
        .isEqualTo(node.shape().gpuResource())
        .isEqualTo(GpuRequest.DRA);
  }

  @Test
  void closingEndsItsThreadsAndLeavesTheClientOpen() {
    Set<Thread> before = ourThreads();
    KubernetesCluster another = KubernetesCluster.start(limited, Settings.EMPTY, Clock.systemUTC());
    soon().until(() -> another.trouble().isEmpty());
    Set<Thread> started = Sets.difference(ourThreads(), before);

    another.close();

    assertThat(started).isNotEmpty();
    soon().until(() -> started.stream().noneMatch(Thread::isAlive));
    assertThat(limited.nodes().list()).isNotNull();
  }

  /** Needs KAI, and an unbound pod of KAI's that the node "target" could take. */
  private void checkTheLossOfRightsToBindRequests() throws IOException {
    create(role("revoked", RULES), node("tiny", Manifests.offering("cpu: 100m")));
    grant("revoked", "revoked");
    try (KubernetesClient client = clientOf("revoked");
        KubernetesCluster before =
            KubernetesCluster.start(client, Settings.EMPTY, Clock.systemUTC())) {
      soon().until(() -> before.trouble().isEmpty() && before.warnings().isEmpty());
      String permission = "list and watch bindrequests in the API group \"scheduling.run.ai\"";
      String without = RULES.replace("queues, bindrequests", "queues");

      admin.resource(role("revoked", without)).update();

      soon()
          .untilAsserted(
              () ->
                  assertThat(before.readNode("test://target").orElseThrow().protection().orElse(""))
                      .contains(permission));
      assertThat(before.readNode("test://tiny").orElseThrow().protection()).isEmpty();

      String listOnly =
          "- {apiGroups: [scheduling.run.ai], resources: [bindrequests], verbs: [list]}";
      admin.resource(role("revoked", without + listOnly)).update();
      soon().until(() -> before.readNode("test://target").orElseThrow().protection().isEmpty());
      try (KubernetesCluster after =
          KubernetesCluster.start(client, Settings.EMPTY, Clock.systemUTC())) {
        soon().until(() -> after.trouble().isEmpty());
        assertThat(after.warnings()).singleElement().asString().contains(permission);
      }
    }
  }

  private static ConditionFactory soon() {
    return await().atMost(Duration.ofMinutes(1)).pollInterval(Duration.ofMillis(20));
  }

  private Node seen(String name, Predicate<Node> condition) {
    return soon()
        .until(
            () ->
                cluster.observe().stream()
                    .flatMap(state -> state.nodes().stream())
                    .filter(node -> node.name().equals(name))
                    .filter(condition)
                    .findFirst(),
            Optional::isPresent)
        .orElseThrow();
  }

  private boolean isPending(String id) {
    return cluster.observe().stream()
        .flatMap(state -> state.pendingPods().stream())
        .anyMatch(pod -> pod.id().equals(id));
  }

  private List<String> marksOf(String name) {
    var node = admin.nodes().withName(name).get();
    return Stream.concat(
            node.getSpec().getTaints().stream()
                .filter(taint -> taint.getKey().equals("ToBeDeletedByClusterAutoscaler"))
                .map(taint -> "taint " + taint.getValue() + ":" + taint.getEffect()),
            Stream.ofNullable(node.getMetadata().getLabels().get(EXCLUSION_LABEL))
                .map(value -> "label " + value))
        .toList();
  }

  private void createPodWithVolume(String node, String name, String source) {
    String modes = "accessModes: [ReadWriteOnce]";
    create(
        object(
            "v1",
            "PersistentVolume",
            name,
            "spec: {%s, capacity: {storage: 1Gi}, %s}".formatted(modes, source)),
        object(
            "v1",
            "PersistentVolumeClaim",
            name,
            "metadata: {namespace: default}",
            "spec: {%s, volumeName: %s, resources: {requests: {storage: 1Gi}}}"
                .formatted(modes, name)),
        pod(
            name,
            on(node),
            "spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: %s}}]}"
                .formatted(name)));
  }

  private List<Taint> taintsOf(String node) throws IOException {
    return cluster.readNode("test://" + node).orElseThrow().shape().taints();
  }

  private long refusedEvictions() {
    return Metrics.requests(admin, "code=\"429\"", "eviction");
  }

  private String uidOf(String pod) {
    return admin.pods().inNamespace("default").withName(pod).get().getMetadata().getUid();
  }

  private void create(HasMetadata... objects) {
    Stream.of(objects).forEach(object -> admin.resource(object).create());
  }

  private void setStatus(GenericKubernetesResource object) {
    Manifests.setStatus(admin, object);
  }

  /** Does the work of the disruption controller. */
  private void allow(String budget, int evictions) {
    setStatus(
        budget(
            budget,
            "{}",
            "status: {observedGeneration: 1, disruptionsAllowed: %s, currentHealthy: %s, desiredHealthy: 1, expectedPods: 1}"
                .formatted(evictions, evictions + 1)));
  }

  private static GenericKubernetesResource role(String name, String rules) {
    return object("rbac.authorization.k8s.io/v1", "ClusterRole", name, rules);
  }

  private void grant(String account) {
    grant(account, "watcher");
  }

  private void grant(String account, String role) {
    create(
        object(
            "rbac.authorization.k8s.io/v1",
            "ClusterRoleBinding",
            account,
            "roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %s}"
                .formatted(role),
            "subjects: [{kind: ServiceAccount, namespace: default, name: %s}]".formatted(account)));
  }

  private KubernetesClient clientOf(String account) {
    create(object("v1", "ServiceAccount", account, "metadata: {namespace: default}"));
    String token =
        admin
            .serviceAccounts()
            .inNamespace("default")
            .withName(account)
            .tokenRequest()
            .getStatus()
            .getToken();
    return new KubernetesClientBuilder()
        .withConfig(Config.fromKubeconfig(plane.kubeconfigWithToken(token)))
        .build();
  }
}
