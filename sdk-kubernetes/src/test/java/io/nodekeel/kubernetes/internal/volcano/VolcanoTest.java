package io.nodekeel.kubernetes.internal.volcano;

import static io.nodekeel.kubernetes.fixtures.Manifests.UNSCHEDULABLE;
import static io.nodekeel.kubernetes.fixtures.Manifests.annotated;
import static io.nodekeel.kubernetes.fixtures.Manifests.labelled;
import static io.nodekeel.kubernetes.fixtures.Manifests.node;
import static io.nodekeel.kubernetes.fixtures.Manifests.object;
import static io.nodekeel.kubernetes.fixtures.Manifests.on;
import static io.nodekeel.kubernetes.fixtures.Manifests.pod;
import static io.nodekeel.kubernetes.fixtures.Manifests.queue;
import static io.nodekeel.kubernetes.fixtures.Manifests.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.nodekeel.api.cluster.CapacityRequest;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Quota;
import io.nodekeel.kubernetes.fixtures.Scene;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class VolcanoTest {
  private static final String API = "scheduling.volcano.sh/v1beta1";
  private static final String SCHEDULABLE = UNSCHEDULABLE.replace("Unschedulable", "Schedulable");
  private static final String TASK =
      "{name: %s, replicas: %d, template: {spec: {containers: [{name: c, resources: {limits: {nvidia.com/gpu: '%d'}}}]}}%s}";

  private final Scene scene = new Scene().put(node("n"), volcanoQueue("default"));

  @Test
  void aGroupOfOneIsAnOrdinaryPodThatDoesNotPreempt() {
    scene.put(
        group("minMember: 1"),
        member("runs", on("n")),
        member("waits", UNSCHEDULABLE),
        member("new"));

    assertThat(scene.pod("runs").mobility()).isEqualTo(Pod.Mobility.MOVABLE);
    assertThat(scene.pod("runs").gang()).isEmpty();
    assertThat(scene.state().pendingPods())
        .singleElement()
        .satisfies(
            pod -> {
              assertThat(pod.hindrance()).isEmpty();
              assertThat(pod.queue()).contains("volcano:default");
              assertThat(pod.mayPreempt()).isFalse();
            });
  }

  @Test
  void membersThatWouldFitOrWaitForTheirQueueCountWithTheOthers() {
    String gate =
        annotated("scheduling.volcano.sh/queue-allocation-gate", "true")
            + "\nspec: {schedulingGates: [{name: scheduling.volcano.sh/queue-allocation-gate}%s]}";
    scene.put(
        group("minMember: 3"),
        member("fits", SCHEDULABLE),
        member("new"),
        member("queued", gate.formatted("")),
        member("gated", gate.formatted(", {name: other}")));

    assertThat(scene.state().pendingPods())
        .extracting(Pod::id)
        .containsExactly("default/fits", "default/new", "default/queued");
    assertThat(minimums("fits")).containsExactly(entry("default", 3));
    assertThat(scene.pod("fits").hindrance()).isEmpty();
  }

  @Test
  void taskMinimumsComeFirstUnlessTheyExceedTheGroups() {
    scene.put(
        task("a-0", "worker"), task("a-1", "worker"), task("a-2", "worker"), task("z", "master"));

    scene.put(group("minMember: 3, minTaskMember: {master: 1, worker: 1}"));
    assertThat(minimums("z")).containsOnly(entry("master", 1), entry("worker", 2));
    scene.put(group("minMember: 2, minTaskMember: {master: 1, worker: 3}"));
    assertThat(minimums("z")).containsOnly(entry("master", 0), entry("worker", 2));
    scene.put(group("minMember: 3, minTaskMember: {master: 2}"));
    assertThat(scene.pod("a-0").hindrance())
        .contains("its PodGroup default/g has 1 of the 2 pods of task master that it needs");
  }

  @Test
  void subgroupsRaiseTheMinimum() {
    for (int i = 0; i < 6; i++) {
      scene.put(member("p" + i, UNSCHEDULABLE, labelled("part: '" + i % 3 + "'")));
    }
    String policy =
        "minMember: 1, subGroupPolicy: [{name: p, matchLabelKeys: [part], subGroupSize: 2, minSubGroups: %d}]";

    scene.put(group(policy.formatted(2)));
    assertThat(minimums("p0")).containsExactly(entry("default", 4));
    scene.put(group(policy.formatted(4)));
    assertThat(scene.pod("p0").hindrance().orElseThrow()).contains("3 of the 4 whole subgroups");
  }

  @Test
  void podsThatHaveSucceededCountTowardsTheMinimum() {
    scene.put(group("minMember: 3"), member("last", UNSCHEDULABLE));
    assertThat(scene.pod("last").hindrance().orElseThrow()).contains("1 of the 3 pods");

    scene.put(group("minMember: 3", "status: {succeeded: 2}"));
    assertThat(scene.pod("last").hindrance()).isEmpty();
    assertThat(minimums("last")).containsExactly(entry("default", 1));
    assertThat(scene.pod("last").gang().orElseThrow().hasSeveralPods()).isTrue();
  }

  @Test
  void queuesHaveTheirCapabilityAndParentsAndStandBesideThoseOfKai() {
    scene.put(
        queue("team", 1, 2),
        volcanoQueue(
            "team", "spec: {parent: org, capability: {cpu: 0, memory: 1Gi, nvidia.com/gpu: 0}}"),
        volcanoQueue("org", "spec: {parent: root, capability: {cpu: 1500m}}"));

    var queues = scene.state().queues();
    double none = Double.POSITIVE_INFINITY;
    assertThat(queues)
        .containsOnlyKeys("team", "volcano:team", "volcano:org", "volcano:root", "volcano:default");
    assertThat(queues.get("volcano:team").limit()).isEqualTo(new Quota(none, 1 << 30, 0));
    assertThat(queues.get("volcano:team").parent()).contains("volcano:org");
    assertThat(queues.get("volcano:org").limit()).isEqualTo(new Quota(1500, none, none));

    scene.put(volcanoQueue("root", "spec: {capability: {amd.com/gpu: '4'}}"));
    assertThat(scene.state().queues().get("volcano:root").limit()).isEqualTo(Quota.ofGpus(4));
  }

  @Test
  void aQueueThatIsClosedOrGoneGetsNothingAndLosesNothing() {
    scene.put(group("minMember: 1"), member("runs", on("n")), member("waits", UNSCHEDULABLE));

    scene.put(volcanoQueue("default", "status: {state: Closing}"));
    assertHeld("its Volcano queue default is Closing");
    scene.delete(volcanoQueue("default"));
    assertHeld("its Volcano queue default was not found");
    scene.put(volcanoQueue("default"));
    assertThat(scene.pod("runs").mobility()).isEqualTo(Pod.Mobility.MOVABLE);
  }

  @Test
  void aGroupThatCannotBeReadHoldsItsPods() {
    scene.put(member("runs", on("n")), member("waits", UNSCHEDULABLE));
    assertHeld("was not found among the podgroups.scheduling.volcano.sh of version v1beta1");
    assertThat(scene.view.missingKinds(Set.of(Kinds.NODE, Kinds.POD, Kinds.BUDGET)))
        .singleElement()
        .asString()
        .startsWith("The dump has no podgroups.scheduling.volcano.sh");

    scene.put(group("minMember: many"));
    assertHeld("is malformed: spec.minMember is \"many\", which is not a whole number");
    scene.put(group("minMember: 1", "apiVersion: scheduling.volcano.sh/v2"));
    assertHeld("it is of scheduling.volcano.sh/v2, and only version v1beta1 is read");
    scene.put(group("minMember: 1")).view.setUnreadable(VolcanoKinds.QUEUE, "they are forbidden");
    assertHeld("it depends on queues, and they are forbidden");
  }

  @Test
  void aHardNetworkTopologyNeedsItsNodeLabels() {
    String spec = "minMember: 2, networkTopology: {highestTierAllowed: 1}";
    scene.put(group(spec), member("a", UNSCHEDULABLE), member("b"));
    assertThat(scene.pod("a").hindrance().orElseThrow())
        .contains("HyperNodes", "nodekeel.io/gang-topology");

    scene.put(group(spec, annotated("nodekeel.io/gang-topology", "rack")));
    assertThat(scene.pod("a").hindrance()).isEmpty();
    assertThat(scene.pod("a").gang().orElseThrow().topologyKeys()).containsExactly("rack");
  }

  @Test
  void aJobAsksForItsMinimumUntilItIsAdmitted() {
    HasMetadata pending =
        object(API, "PodGroup", "train-1", "spec: {minMember: 4}", "status: {phase: Pending}");
    scene.put(
        job(
            "minAvailable: 4",
            TASK.formatted("worker", 8, 8, ", minAvailable: 2"),
            TASK.formatted("master", 1, 0, "")));
    assertThat(scene.state().capacityRequests()).as("before its controller has seen it").isEmpty();

    CapacityRequest request = scene.put(pending).state().capacityRequests().get(0);
    assertThat(request.id()).isEqualTo("job/default/train");
    assertThat(request.kind()).isEqualTo(CapacityRequest.Kind.PROVISION);
    assertThat(request.pods())
        .extracting(pod -> pod.shape().gpus().devices())
        .containsExactly(8, 8, 8, 0);
    assertThat(request.pods())
        .allSatisfy(
            pod -> {
              assertThat(pod.hindrance()).isEmpty();
              assertThat(pod.queue()).contains("volcano:default");
              assertThat(pod.gang().orElseThrow().requiredSets())
                  .containsOnly(entry("worker", 3), entry("master", 1));
            });

    HasMetadata first = member("first", annotated("scheduling.k8s.io/group-name", "train-1"));
    assertThat(scene.put(first).state().capacityRequests()).isEmpty();
    assertThat(scene.delete(first).state().capacityRequests()).hasSize(1);
    scene.put(object(API, "PodGroup", "train-1", "status: {phase: Inqueue}"));
    assertThat(scene.state().capacityRequests()).isEmpty();
  }

  @Test
  void aJobThatCannotStartGetsNoRoom() {
    String pending = "status: {state: {phase: Pending}}";
    String task = TASK.formatted("worker", 2, 8, "");

    assertThat(standIn(with(job("queue: other", task), pending)).hindrance())
        .contains("its Volcano queue other was not found");
    assertThat(standIn(with(job("minAvailable: 3", task), pending)).hindrance().orElseThrow())
        .contains("more than its tasks have replicas");
    assertThat(
            scene
                .put(with(job("queue: default", task), pending.replace("Pending", "Aborted")))
                .state()
                .capacityRequests())
        .isEmpty();
    assertThat(
            scene.put(with(job("queue: default", task, task), pending)).state().capacityRequests())
        .isEmpty();
    assertThat(scene.warnings).singleElement().asString().contains("two tasks are named worker");
  }

  private Pod standIn(HasMetadata job) {
    return scene.put(job).state().capacityRequests().get(0).pods().get(0);
  }

  private void assertHeld(String cause) {
    assertThat(scene.pod("waits").hindrance().orElseThrow()).contains(cause);
    assertThat(scene.pod("runs").protection().orElseThrow()).contains(cause);
  }

  private Map<String, Integer> minimums(String pod) {
    return scene.pod(pod).gang().orElseThrow().requiredSets();
  }

  private static GenericKubernetesResource job(String spec, String... tasks) {
    return object(
        "batch.volcano.sh/v1alpha1",
        "Job",
        "train",
        "metadata: {uid: '1'}",
        "spec: {%s, tasks: [%s]}".formatted(spec, String.join(", ", tasks)));
  }

  private static HasMetadata volcanoQueue(String name, String... pieces) {
    return with(object(API, "Queue", name, "status: {state: Open}"), pieces);
  }

  private static HasMetadata group(String spec, String... pieces) {
    return with(
        object(API, "PodGroup", "g", "spec: {" + spec + "}", "status: {phase: Inqueue}"), pieces);
  }

  private static HasMetadata task(String name, String task) {
    return member(name, UNSCHEDULABLE, annotated("volcano.sh/task-spec", task));
  }

  private static HasMetadata member(String name, String... pieces) {
    return with(
        pod(name, "spec: {schedulerName: volcano}", annotated("scheduling.k8s.io/group-name", "g")),
        pieces);
  }
}
