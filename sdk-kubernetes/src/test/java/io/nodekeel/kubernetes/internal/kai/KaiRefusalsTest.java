package io.nodekeel.kubernetes.internal.kai;

import static io.nodekeel.kubernetes.fixtures.Manifests.UNSCHEDULABLE;
import static io.nodekeel.kubernetes.fixtures.Manifests.asking;
import static io.nodekeel.kubernetes.fixtures.Manifests.bindRequest;
import static io.nodekeel.kubernetes.fixtures.Manifests.inGroup;
import static io.nodekeel.kubernetes.fixtures.Manifests.labelled;
import static io.nodekeel.kubernetes.fixtures.Manifests.node;
import static io.nodekeel.kubernetes.fixtures.Manifests.object;
import static io.nodekeel.kubernetes.fixtures.Manifests.on;
import static io.nodekeel.kubernetes.fixtures.Manifests.pod;
import static io.nodekeel.kubernetes.fixtures.Manifests.podGroup;
import static io.nodekeel.kubernetes.fixtures.Manifests.queue;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.CapacityRequest;
import io.nodekeel.api.cluster.DomainCheck;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Queue;
import io.nodekeel.kubernetes.fixtures.Scene;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What the planner is told of how KAI orders, evicts and refuses. */
class KaiRefusalsTest {
  private final Scene scene =
      new Scene()
          .put(
              queue("team", 4, 8),
              node("n"),
              object(
                  "kai.scheduler/v1alpha1",
                  "Topology",
                  "dc",
                  "spec: {levels: [{nodeLabel: block}, {nodeLabel: rack}]}"));

  @Test
  void queuesShareFairlyAndTheirPodsMayPreempt() {
    scene.put(
        queue("vip", 2, 8, "spec: {priority: 200, resources: {gpu: {overQuotaWeight: 3}}}"),
        podGroup("g", ""),
        pod("p", inGroup("g"), UNSCHEDULABLE));

    Queue vip = scene.state().queues().get("vip");
    assertThat(vip.guarantee().orElseThrow().gpus()).isEqualTo(2);
    assertThat(vip.weight()).isEqualTo(3);
    assertThat(vip.priority()).isEqualTo(200);
    assertThat(scene.state().queues().get("team").priority()).isEqualTo(100);
    assertThat(scene.pod("p").mayPreempt()).isTrue();
  }

  @Test
  void aPodStaysWhileKaiWouldRefuseItsSuccessor() {
    scene.put(podGroup("g", ""), pod("p", inGroup("g"), on("n")));
    assertThat(scene.pod("p").protection()).isEmpty();

    scene.put(queue("child", 1, 1, "spec: {parentQueue: team}"));
    assertThat(scene.pod("p").protection().orElseThrow()).contains("successor", "has child queues");

    scene.delete(queue("child", 1, 1));
    assertThat(scene.pod("p").protection()).isEmpty();

    scene.put(queue("team", 4, 8, labelled("kai.scheduler/node-pool: other")));
    assertThat(scene.pod("p").protection().orElseThrow()).contains("not in its node pool");

    scene.put(queue("team", 4, 8), podGroup("g", "schedulingBackoff: 1"));
    assertThat(scene.pod("p").protection().orElseThrow()).contains("schedulingBackoff");
  }

  @Test
  void aGroupThatBacksOffGetsNoNodeOnceItIsRefused() {
    scene.put(podGroup("g", "schedulingBackoff: -1"), pod("p", inGroup("g"), UNSCHEDULABLE));
    assertThat(scene.pod("p").hindrance()).isEmpty();

    scene.put(podGroup("g", "schedulingBackoff: 1"));
    assertThat(scene.pod("p").hindrance().orElseThrow()).contains("schedulingBackoff");

    scene.put(pod("running", inGroup("g"), on("n")));
    assertThat(scene.pod("p").hindrance()).isEmpty();

    scene.put(
        podGroup(
            "g",
            "schedulingBackoff: 1",
            "status: {schedulingConditions: [{type: UnschedulableOnNodePool, nodePool: default}]}"));
    assertThat(scene.pod("p").hindrance()).isPresent();
  }

  @Test
  void aPodThatIsNeitherMarkedNorBoundKeepsRoomWithoutBeingDemand() {
    scene.put(
        podGroup("g", "minMember: 2"),
        pod("p", inGroup("g")),
        pod("gated", inGroup("g"), "spec: {schedulingGates: [{name: g}]}"),
        pod("of-no-group", inGroup("absent")),
        pod("of-kube-scheduler"));

    assertThat(scene.state().pendingPods()).isEmpty();
    assertThat(scene.state().capacityRequests()).hasSize(1);
    CapacityRequest request = scene.state().capacityRequests().get(0);
    assertThat(request.kind()).isEqualTo(CapacityRequest.Kind.CHECK);
    assertThat(request.pods()).extracting(Pod::id).containsExactly("default/p");
    Gang gang = request.pods().get(0).gang().orElseThrow();
    assertThat(gang.requiredSets()).isEqualTo(Map.of(Gang.DEFAULT_POD_SET, 2));
    assertThat(gang.topologyKeys()).isEmpty();
    assertThat(gang.spotAllowed()).isTrue();

    assertThat(scene.put(bindRequest("p", "n")).state().capacityRequests()).isEmpty();
    assertThat(scene.delete(bindRequest("p", "n")).state().capacityRequests()).hasSize(1);
    assertThat(scene.put(pod("p", inGroup("g"), UNSCHEDULABLE)).state().capacityRequests())
        .isEmpty();
  }

  @Test
  void evenOnePodHasItsRequiredLevelChecked() {
    scene.put(
        podGroup("g", "topologyConstraint: {topology: dc, requiredTopologyLevel: block}"),
        pod("p", inGroup("g"), UNSCHEDULABLE));

    DomainCheck check = scene.pod("p").gang().orElseThrow().domainChecks().get(0);
    assertThat(check.levels()).containsExactly("block", "rack");
    assertThat(check.requiredLevels()).isEqualTo(1);
    assertThat(check.nodes().matches(Map.of("block", "b", "rack", "r"))).isTrue();
    assertThat(check.nodes().matches(Map.of("block", "b"))).isFalse();
    assertThat(
            check
                .nodes()
                .matches(Map.of("block", "b", "rack", "r", "kai.scheduler/node-pool", "other")))
        .isFalse();

    scene.put(podGroup("g", "topologyConstraint: {topology: dc, requiredTopologyLevel: rack}"));
    assertThat(scene.pod("p").gang()).isEmpty();
  }

  @Test
  void unequalElasticPodsAreInKaisOrder() {
    scene.put(
        podGroup("g", ""),
        pod("a", inGroup("g"), UNSCHEDULABLE, "metadata: {uid: '2'}"),
        pod("b", inGroup("g"), "metadata: {uid: '1'}"));
    assertThat(scene.pod("a").gang()).isEmpty();

    scene.put(
        pod("c", inGroup("g"), asking("cpu: '2'"), labelled("kai.scheduler/task-priority: '5'")),
        pod("d", inGroup("g"), labelled("training.kubeflow.org/job-role: master")));
    assertThat(order("a")).containsExactly("default/d", "default/c", "default/b", "default/a");
  }

  @Test
  void leavesTakeTurnsInProportionToTheirMinimums() {
    scene.put(podGroup("g", "subGroups: [{name: x, minMember: 1}, {name: z, minMember: 2}]"));
    for (String name : List.of("x1", "x2", "x3", "z1", "z2", "z3", "z4")) {
      scene.put(
          pod(
              name,
              inGroup("g"),
              UNSCHEDULABLE,
              "metadata: {uid: " + name + "}",
              asking(name.startsWith("x") ? "cpu: '1'" : "cpu: '2'"),
              labelled("kai.scheduler/subgroup-name: " + name.charAt(0))));
    }

    assertThat(order("x1")).endsWith("default/x2", "default/z3", "default/z4", "default/x3");
  }

  private List<String> order(String member) {
    return scene.pod(member).gang().orElseThrow().podOrder();
  }
}
