package io.nodekeel.e2e.kai;

import static io.nodekeel.e2e.kai.Work.deployment;
import static io.nodekeel.e2e.kai.Work.filler;
import static io.nodekeel.e2e.kai.Work.gang;
import static io.nodekeel.e2e.kai.Work.podGroup;
import static io.nodekeel.e2e.kai.Work.pods;
import static io.nodekeel.e2e.kai.Work.queue;
import static io.nodekeel.e2e.kai.Work.topology;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.Brake;
import io.nodekeel.scheduling.model.queue.Queue;
import io.nodekeel.testkit.controlplane.Component;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The ways in which an autoscaler and KAI can work against each other, tried on KAI's own binaries.
 */
@RequiresControlPlane(Component.CONTROLLER_MANAGER)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RealKaiTest {
  private static final String OPEN_QUEUE = queue("team", -1, -1, "");

  private RealKai kai;
  private Path folder;
  private Site site;

  @BeforeAll
  void start(@TempDir Path folder) throws IOException {
    this.folder = folder;
    kai = RealKai.start(folder);
  }

  @AfterEach
  void emptyCluster() {
    if (site != null) {
      site.close();
      site = null;
    }
  }

  @AfterAll
  void stop() {
    if (kai != null) {
      kai.close();
    }
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "deleted, does not exist",
    "lowered, would not be admitted",
    "divided, has child queues",
    "wanted, would take the quota"
  })
  void aReplicaStaysWhileItsSuccessorWouldNotBeAdmitted(String change, String reason)
      throws IOException {
    twoReplicasOnTwoNodes(queue("team", 2, 2, ""), "inference");
    List<String> replicas = names(site.running("web"));
    switch (change) {
      case "deleted" -> kai.client.resources(Queue.class).withName("team").delete();
      case "lowered" -> kai.apply(queue("team", 1, 1, ""));
      case "divided" -> kai.apply(queue("child", 1, 1, "parentQueue: team"));
      default -> {
        kai.apply(deployment("other", "team", "inference", 1, 1));
        awaitReason("other", Reason.Code.QUEUE_LIMIT, "limit of 2");
      }
    }
    removeFillers();

    holds(
        () -> {
          assertThat(site.plan().keptNodes())
              .hasEntrySatisfying("g-1", kept -> assertThat(kept.message()).contains(reason));
          assertThat(names(site.running("web"))).isEqualTo(replicas);
        });

    kai.client.resources(Queue.class).withName("child").delete();
    kai.apply(queue("team", 3, 3, ""));
    awaitMachines(1);
    awaitRunning("web", 2);
  }

  @Test
  void aGangGetsTheNodesThatItNeedsBesideAPreemption() throws IOException {
    open("h,8,4,24,");
    kai.apply(OPEN_QUEUE + gang("low", "team", "train", 1, 1, ""));
    awaitRunning("low", 1);

    kai.apply(gang("high", "team", "build", 4, 8, ""));

    awaitRunning("high", 4);
    assertThat(site.running("low")).isEmpty();
  }

  @Test
  void aTeamGetsTheNodeOnWhichItCanReclaimItsQuota() throws IOException {
    open("l,4,4,4,kind=l", "h,8,4,24,kind=h");
    kai.apply(
        queue("both", 16, 16, "")
            + queue("lender", 8, -1, "parentQueue: both")
            + queue("borrower", 8, -1, "parentQueue: both")
            + podGroup("borrow", "queue: borrower, priorityClassName: train, minMember: 1")
            + pods("borrow", "", "p", 4, 4, "nodeSelector: {kind: l}"));
    awaitRunning("borrow", 4);

    kai.apply(gang("owed", "lender", "train", 1, 8, ""));

    awaitRunning("owed", 1);
    awaitRunning("borrow", 2);
    assertThat(site.machines("h")).isEqualTo(1);
  }

  @Test
  void nothingIsDrainedOntoRoomThatIsPromisedToAPipelinedJob() throws IOException {
    twoReplicasOnTwoNodes(OPEN_QUEUE, "train");
    site.autoscaler().brake(Brake.RELEASED.pausingScaleDown());
    removeFillers();
    site.podsEnd = false;
    kai.apply(gang("big", "team", "train", 1, 4, ""));
    kai.eventually().until(() -> site.pods("web").stream().anyMatch(Pod::isMarkedForDeletion));
    site.autoscaler().brake(Brake.RELEASED);

    holds(
        () -> {
          assertThat(site.pods("big").get(0).getStatus().getConditions()).isEmpty();
          assertThat(site.plan().keptNodes().values())
              .anyMatch(kept -> kept.message().contains("about to place"));
          assertThat(site.pods("web")).filteredOn(Pod::isMarkedForDeletion).hasSize(1);
          assertThat(site.plan().actions()).isEmpty();
          assertThat(site.status()).contains("room_needed").doesNotContain("capacityRequests");
        });

    site.podsEnd = true;
    awaitRunning("big", 1);
    awaitRunning("web", 2);
    assertThat(site.machines("g")).isEqualTo(2);
  }

  @Test
  void nothingIsBoughtWhileTerminatingPodsFreeAGangsRoom() throws IOException {
    open("h,8,8,24,");
    kai.apply(queue("team", -1, 32, "") + gang("first", "team", "train", 4, 8, ""));
    awaitRunning("first", 4);
    kai.apply(gang("second", "team", "train", 4, 8, ""));
    awaitReason("second", Reason.Code.QUEUE_LIMIT, "limit of 32");

    site.podsEnd = false;
    kai.client.pods().inNamespace("default").withLabel("app", "first").delete();

    awaitReason("second", Reason.Code.FITS_EXISTING_NODE, "");
    holds(() -> assertThat(site.machines("h")).isEqualTo(4));
    site.podsEnd = true;
    awaitRunning("second", 4);
    assertThat(site.machines("h")).isEqualTo(4);
  }

  @ParameterizedTest(name = "by {0}")
  @CsvSource({"quota, 8, 100, 1", "priority, 0, 200, 1", "weight, 0, 100, 3"})
  void theOnlyNodeIsPlannedForTheJobThatKaiStarts(String rule, int quota, int priority, int weight)
      throws IOException {
    open("h,8,1,24,");
    site.nodesRegister = false;
    kai.apply(
        queue("early", 0, -1, "")
            + queue("late", quota, -1, weight, "priority: " + priority)
            + gang("older", "early", "train", 1, 8, ""));
    awaitReason("older", Reason.Code.NODE_ON_ITS_WAY, "");

    kai.apply(gang("younger", "late", "train", 1, 8, ""));

    awaitReason("younger", Reason.Code.NODE_ON_ITS_WAY, "");
    site.nodesRegister = true;
    awaitRunning("younger", 1);
    assertThat(site.running("older")).as(rule).isEmpty();
  }

  @Test
  void aGangOfMixedSizesStartsAndTheNodesThatOnlyKaiCountedGoBack() throws IOException {
    open("h,8,8,24,dc/block=b|dc/rack=r");
    kai.apply(
        OPEN_QUEUE
            + topology("dc", true)
            + pods("mixed", "", "large", 2, 4, "")
            + pods("mixed", "", "small", 8, 1, "")
            + podGroup(
                "mixed",
                "queue: team, minMember: 10, topologyConstraint: {topology: dc, requiredTopologyLevel: dc/rack}"));

    awaitRunning("mixed", 10);
    kai.eventually()
        .until(
            () ->
                site.machines("h")
                    == site.running("mixed").stream()
                        .map(pod -> pod.getSpec().getNodeName())
                        .distinct()
                        .count());
  }

  @Test
  void aGangInTheOnlyRackStartsOnceItsOwnerTakesTheAdvice() throws IOException {
    open("h,8,8,24,dc/block=b|dc/rack=r");
    String spec =
        "queue: team, minMember: 2, topologyConstraint: {topology: dc, requiredTopologyLevel: dc/block, %s}";
    kai.apply(
        OPEN_QUEUE
            + topology("dc", true)
            + pods("job", "", "p", 2, 8, "")
            + podGroup("job", spec.formatted("")));
    awaitReason("job", Reason.Code.SCHEDULER_REFUSES, "Name dc/block as the preferred level");
    assertThat(site.machines("h")).isZero();

    kai.apply(podGroup("job", spec.formatted("preferredTopologyLevel: dc/block")));

    awaitRunning("job", 2);
  }

  @Test
  void aGroupThatBacksOffGetsItsNodeOnceItNoLongerDoes() throws IOException {
    open("h,8,8,24,");
    kai.apply(
        OPEN_QUEUE
            + pods("job", "", "p", 1, 8, "")
            + podGroup("job", "queue: team, schedulingBackoff: 1"));
    awaitReason("job", Reason.Code.POD_HINDERED, "schedulingBackoff");
    assertThat(site.machines("h")).isZero();

    kai.apply(podGroup("job", "queue: team"));

    awaitRunning("job", 1);
  }

  @Test
  void aGangGetsItsNodesOnceItsConfigMapExists() throws IOException {
    open("h,8,8,24,");
    kai.apply(
        OPEN_QUEUE
            + gang("job", "team", "train", 2, 8, "volumes: [{name: v, configMap: {name: late}}]")
                .replace("image: none", "image: none, volumeMounts: [{name: v, mountPath: /v}]"));
    awaitReason("job", Reason.Code.POD_HINDERED, "ConfigMaps [late]");
    assertThat(site.machines("h")).isZero();

    kai.apply("apiVersion: v1\nkind: ConfigMap\nmetadata: {namespace: default, name: late}");

    awaitRunning("job", 2);
  }

  @Test
  void elasticPodsGetNodesOnceTheOneAheadOfThemIsGone() throws IOException {
    open("s,1,8,3,");
    kai.apply(
        OPEN_QUEUE
            + pods("job", "", "a", 1, 1, "")
                .replace("app: job", "app: job, kai.scheduler/task-priority: '2'")
            + pods("job", "", "b", 1, 8, "")
                .replace("app: job", "app: job, kai.scheduler/task-priority: '1'")
            + pods("job", "", "c", 2, 1, "")
            + podGroup("job", "queue: team, minMember: 1"));
    awaitRunning("job", 1);
    awaitReason("job", Reason.Code.SCHEDULER_REFUSES, "only after pod default/job-b0");
    assertThat(site.machines("s")).isEqualTo(1);

    kai.client.pods().inNamespace("default").withName("job-b0").delete();

    awaitRunning("job", 3);
  }

  private void open(String... groups) throws IOException {
    site = new Site(kai, folder, List.of(groups), Map.of());
  }

  /** Fillers spread the replicas, and hold the nodes until they are removed. */
  private void twoReplicasOnTwoNodes(String queue, String priority) throws IOException {
    site = new Site(kai, folder, List.of("g,4,4,12,"), Map.of("provider.machines", "g-1,g-2"));
    kai.apply(queue + filler("g-1", 3) + filler("g-2", 3));
    kai.eventually()
        .until(() -> site.plan().keptNodes().keySet().containsAll(List.of("g-1", "g-2")));
    kai.apply(deployment("web", "team", priority, 2, 1));
    awaitRunning("web", 2);
  }

  private void removeFillers() {
    kai.client.pods().inNamespace("default").withLabel("app", "filler").withGracePeriod(0).delete();
  }

  /** Comes true, and stays so for longer than an unneeded node would last. */
  private void holds(ThrowingRunnable assertion) {
    kai.eventually().during(Duration.ofSeconds(5)).untilAsserted(assertion);
  }

  private void awaitRunning(String app, int count) {
    kai.eventually()
        .untilAsserted(
            () ->
                assertThat(names(site.running(app)))
                    .as("%s", site.plan().waitingPods())
                    .hasSize(count));
  }

  private void awaitMachines(int count) {
    kai.eventually()
        .untilAsserted(
            () -> assertThat(site.machines("")).as("%s", site.plan().keptNodes()).isEqualTo(count));
  }

  private void awaitReason(String app, Reason.Code code, String fragment) {
    kai.eventually()
        .untilAsserted(
            () ->
                assertThat(site.pods(app).stream().flatMap(pod -> site.whyWaiting(pod).stream()))
                    .anyMatch(
                        reason -> reason.code() == code && reason.message().contains(fragment)));
  }

  private static List<String> names(List<Pod> pods) {
    return pods.stream().map(pod -> pod.getMetadata().getName()).sorted().toList();
  }
}
