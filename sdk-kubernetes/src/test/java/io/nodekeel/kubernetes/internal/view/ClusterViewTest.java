package io.nodekeel.kubernetes.internal.view;

import static io.nodekeel.kubernetes.fixtures.Manifests.UNSCHEDULABLE;
import static io.nodekeel.kubernetes.fixtures.Manifests.annotated;
import static io.nodekeel.kubernetes.fixtures.Manifests.asking;
import static io.nodekeel.kubernetes.fixtures.Manifests.bindRequest;
import static io.nodekeel.kubernetes.fixtures.Manifests.budget;
import static io.nodekeel.kubernetes.fixtures.Manifests.inGroup;
import static io.nodekeel.kubernetes.fixtures.Manifests.labelled;
import static io.nodekeel.kubernetes.fixtures.Manifests.node;
import static io.nodekeel.kubernetes.fixtures.Manifests.object;
import static io.nodekeel.kubernetes.fixtures.Manifests.offering;
import static io.nodekeel.kubernetes.fixtures.Manifests.on;
import static io.nodekeel.kubernetes.fixtures.Manifests.pod;
import static io.nodekeel.kubernetes.fixtures.Manifests.podGroup;
import static io.nodekeel.kubernetes.fixtures.Manifests.queue;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.kubernetes.fixtures.Scene;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.kind.ParsedObject;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.objects.NodeInfo;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** The view redoes what has changed, all of it, and no more. */
class ClusterViewTest {
  private final Scene scene = new Scene();

  @Test
  void changesThatThePlannerCannotSeeGiveTheSameState() {
    ClusterState before = scene.put(node("a"), pod("p", on("a")), pod("w", UNSCHEDULABLE)).state();

    scene.put(
        node("a", annotated("heartbeat", "2"), "metadata: {resourceVersion: '9'}"),
        pod("p", on("a"), annotated("unused", "note"), "status: {phase: Running, podIP: 10.0.0.1}"),
        pod("unjudged"),
        object("v1", "PersistentVolumeClaim", "unused", "spec: {}"),
        podGroup("empty", "minMember: 2"));

    assertThat(scene.state()).isSameAs(before);
  }

  @Test
  void onlyTheNodeThatChangedIsNewAndEqualShapesAreShared() {
    scene.put(node("a"), node("b"), pod("p", on("a")));
    Node a = scene.node("a");

    scene.put(pod("q", on("b")));

    assertThat(scene.node("a")).isSameAs(a);
    assertThat(scene.node("b").pods().get(0).shape()).isSameAs(a.pods().get(0).shape());
  }

  @Test
  void anUpdateThatIsCutShortLosesNoOtherChange() {
    scene.put(node("a"), pod("p", on("a")), pod("w", UNSCHEDULABLE)).state();
    scene.put(pod("q", on("a")), pod("v", UNSCHEDULABLE));
    // A summary that no parser would give makes the translation of nodes throw.
    NodeInfo poison =
        new NodeInfo(
            "0",
            "",
            "",
            null,
            Scene.START,
            true,
            false,
            false,
            false,
            false,
            ImmutableList.of(),
            null);
    scene.view.put(Kinds.NODE, new ParsedObject<>("0", poison, ImmutableList.of()));
    assertThatNullPointerException().isThrownBy(scene::state);

    scene.delete(node("0"));

    assertThat(scene.node("a").pods()).hasSize(2);
    assertThat(scene.state().pendingPods()).hasSize(2);
  }

  @Test
  void afterAnyChangesItAgreesWithAViewThatIsBuiltAfresh() {
    Random random = new Random(4);
    Map<String, HasMetadata> objects = new TreeMap<>();
    Set<String> distinct = new HashSet<>();
    List<Kind<?>> unreadable = List.of();
    for (int step = 0; step < 1500; step++) {
      HasMetadata object = randomObject(random);
      String key = object.getKind() + "/" + object.getMetadata().getName();
      if (random.nextInt(5) == 0) {
        objects.remove(key);
        scene.delete(object);
      } else {
        objects.put(key, object);
        scene.put(object);
      }
      if (random.nextInt(3) == 0) {
        if (random.nextInt(10) == 0) {
          unreadable.forEach(scene.view::setReadable);
          unreadable =
              scene.parser.kinds().stream()
                  .filter(kind -> !kind.isBuiltIn() && random.nextInt(6) == 0)
                  .toList();
        }
        Scene afresh = new Scene().put(objects.values().toArray(HasMetadata[]::new));
        for (Kind<?> kind : unreadable) {
          scene.view.setUnreadable(kind, "it is denied");
          afresh.view.setUnreadable(kind, "it is denied");
        }
        String fresh = describe(afresh.state());
        assertThat(describe(scene.state())).as("step %s", step).isEqualTo(fresh);
        distinct.add(fresh);
      }
    }
    assertThat(distinct).hasSizeGreaterThan(250);
  }

  private static HasMetadata randomObject(Random random) {
    Function<String, String> any =
        choices -> {
          List<String> all = Splitter.on('|').splitToList(choices);
          return all.get(random.nextInt(all.size()));
        };
    String pod = any.apply("p|q|r|s|t");
    String node = any.apply("a|b");
    String app = any.apply("app: web|app: db");
    return switch (random.nextInt(20)) {
      case 0 -> node(node, offering(any.apply("nvidia.com/gpu: 2|cpu: 8")));
      case 1 ->
          budget(
              any.apply("one|two"),
              any.apply("{}|{matchLabels: {" + app + "}}"),
              "status: {disruptionsAllowed: " + random.nextInt(2) + "}",
              any.apply("|spec: {unhealthyPodEvictionPolicy: AlwaysAllow}"));
      case 2 ->
          podGroup(
              "g",
              any.apply(
                  "minMember: 1|minMember: 2, priorityClassName: high|preemptibility: semi-preemptible|topologyConstraint: {topology: t, requiredTopologyLevel: rack}"));
      case 3 ->
          queue(
              any.apply("team|child"),
              1,
              random.nextInt(3),
              any.apply("|spec: {parentQueue: team}"));
      case 4 -> bindRequest(pod, node, "spec: {selectedGPUGroups: [" + any.apply("x|z") + "]}");
      case 5 ->
          object(
              "v1",
              "PersistentVolumeClaim",
              "data",
              any.apply("spec: {volumeName: disk, accessModes: [ReadWriteOncePod]}|spec: {}"));
      case 6 ->
          object(
              "v1",
              "PersistentVolume",
              "disk",
              "spec: {}",
              labelled("topology.kubernetes.io/zone: " + node));
      case 7 -> object("v1", "Namespace", "default", labelled(app));
      case 8 ->
          object(
              "scheduling.k8s.io/v1", "PriorityClass", "high", any.apply("value: 125|value: 75"));
      case 9 ->
          object(
              "kai.scheduler/v1alpha1",
              "Topology",
              "t",
              "spec: {levels: [{nodeLabel: " + any.apply("rack|block") + "}]}");
      case 10 ->
          object(
              "resource.k8s.io/v1",
              "ResourceSlice",
              "s",
              "spec: {nodeName: " + node + ", driver: gpu, pool: {name: p}, devices: [{name: d}]}");
      case 11 ->
          object(
              "resource.k8s.io/v1",
              "ResourceClaim",
              "c",
              "spec: {devices: {requests: [{exactly: {deviceClassName: gpu, allocationMode: ExactCount}}]}}");
      case 12 ->
          object(
              "apps/v1",
              "DaemonSet",
              "d",
              "spec: {template: {metadata: {labels: {" + app + "}}, spec: {}}}");
      default ->
          pod(
              pod,
              labelled(app),
              any.apply(
                  "||||metadata: {deletionTimestamp: '2030-01-01T00:01:00Z'}|metadata: {deletionTimestamp: '2029-01-01T00:00:00Z'}"),
              any.apply("|" + asking("cpu: '7'")),
              any.apply("|status: {phase: Pending}|status: {conditions: [{type: Ready}]}"),
              any.apply(
                  "|"
                      + UNSCHEDULABLE
                      + "|"
                      + on(node)
                      + "|"
                      + on(node)
                      + "|status: {nominatedNodeName: "
                      + node
                      + "}"),
              any.apply("|" + inGroup("g")),
              any.apply(
                  "|"
                      + annotated("gpu-fraction", "0.5")
                      + "|spec: {resourceClaims: [{name: c, resourceClaimName: c}]}"),
              any.apply("|spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]}"),
              any.apply(
                  "||spec: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: z, labelSelector: "
                      + any.apply(
                          "{}|{matchLabels: {app: web}}|{}, namespaceSelector: {matchLabels: {app: db}}")
                      + "}]}}}"));
    };
  }

  private static String describe(ClusterState state) {
    List<Object> lines =
        new ArrayList<>(Lists.transform(state.pendingPods(), ClusterViewTest::describe));
    for (Node node : state.nodes()) {
      lines.add(node + " " + node.shape() + " " + node.protection());
      node.pods().forEach(pod -> lines.add(describe(pod)));
    }
    state
        .queues()
        .values()
        .forEach(queue -> lines.add(List.of(queue, queue.parent(), queue.limit())));
    lines.add(state.disruptionBudgets());
    state.daemons().forEach(daemon -> lines.add(daemon.tags()));
    return lines.stream().map(String::valueOf).collect(joining("\n"));
  }

  private static List<Object> describe(Pod pod) {
    PodShape shape = pod.shape();
    return List.of(
        pod,
        shape,
        shape.selector(),
        shape.tags(),
        shape.neighborRules(),
        shape.unevaluatedConstraint(),
        pod.priority(),
        pod.mobility(),
        pod.protection(),
        pod.queue(),
        pod.preemptible(),
        pod.gang().map(gang -> List.of(gang.requiredSets(), gang.topologyKeys())),
        pod.disruptionBudgets(),
        pod.devices(),
        pod.hindrance());
  }
}
