package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.G8;
import static io.nodekeel.engine.Shapes.cpus;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.Shapes.selecting;
import static io.nodekeel.engine.World.assertReason;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.Reason;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Pending pods are nominated for the nodes that were planned for them. */
class SteeringTest {
  private final World world = new World().set("steer-scheduler", true);
  private final FakeCluster cluster = world.cluster;
  private final FakeGroup group = world.group("a", G8);

  @Test
  void eachStartingNodeGetsThePodsThatFillIt() {
    buyThreeNodes();
    assertThat(cluster.writes).as("before any node has registered").isEmpty();

    start();
    world.runSeconds(1);
    assertThat(gpusByNode()).isEqualTo(Map.of("a-1", 8));

    start();
    start();
    world.runMinutes(3);
    assertThat(gpusByNode()).isEqualTo(Map.of("a-1", 8, "a-2", 8, "a-3", 8));
    assertThat(cluster.writes).as("one write for each pod, and no taint").hasSize(5);
    assertThat(group.target).isEqualTo(3);
  }

  @Test
  void nothingIsWrittenByDefault() {
    World unsteered = new World();
    unsteered.group("a", G8).addNode();
    unsteered.pend(1, gpus(1), pod -> pod.steerable(true));

    unsteered.runSeconds(30);

    assertThat(unsteered.cluster.writes).isEmpty();
  }

  @Test
  void nothingIsWrittenInADryRunOrForAnotherSchedulersPods() {
    group.addNode();
    world.pend(1, gpus(1));
    world.runSeconds(30);
    world.crash();
    world.set("dry-run", true);
    pend(gpus(1));
    world.runSeconds(30);

    assertThat(cluster.writes).isEmpty();
  }

  @Test
  void nodesThatTurnReadyOutOfOrderKeepTheirPods() {
    Map<String, String> planned = nominateForThreeStartingNodes();

    turnReady("a-3");
    world.runSeconds(5);
    assertThat(nominations()).isEqualTo(planned);
    bindNominees("a-3");
    turnReady("a-1");
    world.runSeconds(5);

    assertThat(planned).containsAllEntriesOf(nominations());
    assertThat(cluster.writes).hasSize(5);
    assertThat(group.target).isEqualTo(3);
  }

  @Test
  void anErasedNominationIsMadeAgainInTheNextPass() {
    Map<String, String> planned = nominateForThreeStartingNodes();

    planned.keySet().forEach(cluster::eraseNomination);
    world.step();

    assertThat(nominations()).isEqualTo(planned);
  }

  @Test
  void aNominationThatWasErasedBeforeTheWatchShowedItIsMadeAgain() {
    group.addNode();
    String pod = pend(gpus(1));
    world.step();
    cluster.eraseNomination(pod);

    world.runSeconds(1);
    assertThat(nominations()).as("while the watch may only lag").isEmpty();
    world.runSeconds(2);
    assertThat(nominations()).containsOnlyKeys(pod);
  }

  @Test
  void aNewLeaderCarriesOnWithTheNominationsThatItFinds() {
    buyThreeNodes();
    for (int i = 0; i < 3; i++) {
      start();
    }
    cluster.writes.clear();
    Map<String, String> found =
        Map.of("p1", "a-3", "p2", "a-1", "p3", "a-1", "p4", "a-3", "p5", "a-2");
    cluster.pending.replaceAll(pod -> pod.toBuilder().nominatedNode(found.get(pod.id())).build());

    world.crash();
    world.runSeconds(30);

    assertThat(cluster.writes).isEmpty();
    assertThat(group.target).isEqualTo(3);
  }

  @Test
  void aNominationIsNoPlacement() {
    String full = group.addNode(pod("running", gpus(8)));
    String pod = world.pend(1, gpus(8), each -> each.steerable(true).nominatedNode(full));

    world.runSeconds(5);

    assertThat(group.target).isEqualTo(2);
    assertThat(cluster.writes).containsExactly("withdraw " + pod);
  }

  @Test
  void aNominationStaysWherePreemptionMayHaveChosenTheSameNode() {
    String full = group.addNode(pod("victim", gpus(8)));
    world.pend(1, gpus(8), pod -> pod.steerable(true).priority(10).nominatedNode(full));
    world.runSeconds(5);
    start();

    world.runMinutes(3);

    assertThat(cluster.writes).isEmpty();
  }

  @Test
  void aPodThatAnOpenNodeDoesNotTakeGivesUpItsRoom() {
    String node = group.addNode();
    String pod = pend(gpus(1));

    world.runSeconds(115);
    assertThat(nominations()).isEqualTo(Map.of(pod, node));
    world.runSeconds(30);

    assertThat(nominations()).isEmpty();
    assertReason(
        world.decisions(Decision.Kind.STEER).get(0).reason(),
        Reason.Code.SCHEDULER_REFUSES,
        "0 of 1");
  }

  @Test
  void roomIsLeftForADevicePlugInThatTheTemplateDidNotForesee() {
    cluster.daemons.add(selecting(cpus(1), "gpu.present", "true"));
    world.pend(
        2,
        PodShape.of(Resources.ofMib(48_000, 1024), GpuRequest.whole(4)),
        pod -> pod.steerable(true));
    world.runSeconds(5);
    String node = start();
    world.runSeconds(5);
    assertThat(nominations()).hasSize(2);

    cluster.edit(
        node,
        each ->
            each.shape(
                cluster.nodes.get(node).shape().toBuilder().label("gpu.present", "true").build()));
    world.step();

    assertThat(nominations()).hasSize(1);
  }

  @Test
  void aDaemonSetsPodThatHasArrivedIsNotCountedTwice() {
    cluster.daemons.add(cpus(2));
    pend(PodShape.of(Resources.ofMib(94_000, 1024), GpuRequest.whole(8)));
    world.runSeconds(5);
    cluster.bind(start(), pod("plug-in", cpus(2)).mobility(Pod.Mobility.NODE_BOUND));

    world.runSeconds(5);

    assertThat(nominations()).hasSize(1);
  }

  @Test
  void theSuccessorsOfEvictedPodsAreNominatedForTheNodesThatReplaceTheirs() {
    String doomed = group.addNode(pod("small", gpus(3)), pod("large", gpus(5)));
    group.instances.compute(
        doomed, (name, instance) -> instance.withNotice(world.now.plusSeconds(60), "maintenance"));
    world.runSeconds(50);
    assertThat(cluster.evicted).hasSize(2);
    cluster.evicted.forEach(
        evicted -> world.pend(1, evicted.shape(), pod -> pod.createdAt(world.now).steerable(true)));

    String replacement = start();
    world.runSeconds(15);

    assertThat(gpusByNode()).isEqualTo(Map.of(replacement, 8));
  }

  @Test
  void eachNodeIsReportedOnceWithHowManyOfItsPodsItGot() {
    Map<String, String> planned = nominateForThreeStartingNodes();
    String node = planned.get("p1");

    turnReady(node);
    bindNominees(node);
    world.runSeconds(30);

    Decision report = Iterables.getOnlyElement(world.decisions(Decision.Kind.STEER));
    assertThat(report.subject()).isEqualTo(node);
    assertReason(report.reason(), Reason.Code.PENDING_PODS, "2 of 2");
  }

  @Test
  void withoutThePermissionScalingGoesOnAndTheProblemIsReportedUntilItIsGranted() {
    cluster.refusesWrites = true;
    buyThreeNodes();
    start();

    PassResult refused = world.runMinutes(2);

    assertThat(group.target).isEqualTo(3);
    assertReason(
        Iterables.getOnlyElement(refused.problems()),
        Reason.Code.CLUSTER_ERROR,
        "forbidden",
        "pods/status");
    assertThat(world.failures()).hasSize(1);

    cluster.refusesWrites = false;
    assertThat(world.runMinutes(3).problems()).isEmpty();
    assertThat(gpusByNode()).isEqualTo(Map.of("a-1", 8));
  }

  @Test
  void aDeposedLeaderNominatesNothing() {
    group.addNode();
    pend(gpus(1));
    world.policy =
        (snapshot, context) -> {
          world.leads = false;
          return Policies.create(Policies.DEFAULT, Settings.EMPTY).plan(snapshot, context);
        };

    assertThat(world.step().plan().assignments()).hasSize(1);

    assertThat(cluster.writes).isEmpty();
  }

  private String pend(PodShape shape) {
    return world.pend(1, shape, pod -> pod.steerable(true));
  }

  /** Oldest first, these pods would need a fourth node. */
  private void buyThreeNodes() {
    IntStream.of(3, 3, 5, 5, 8).forEach(count -> pend(gpus(count)));
    world.runSeconds(5);
    assertThat(group.target).isEqualTo(3);
  }

  private Map<String, String> nominateForThreeStartingNodes() {
    buyThreeNodes();
    for (int i = 0; i < 3; i++) {
      start();
    }
    world.runSeconds(15);
    assertThat(nominations()).hasSize(5);
    return nominations();
  }

  /** Registers a node that is not ready and has no GPUs yet, once its group has been read. */
  private String start() {
    String name = group.addInstance();
    world.runSeconds(10);
    group.register(name);
    cluster.edit(name, node -> node.ready(false).shape(G8.toBuilder().gpus(0).build()));
    return name;
  }

  private void turnReady(String name) {
    cluster.edit(name, node -> node.ready(true).shape(G8));
  }

  private void bindNominees(String name) {
    for (Pod pod : List.copyOf(cluster.pending)) {
      if (pod.nominatedNode().equals(Optional.of(name))) {
        cluster.pending.remove(pod);
        cluster.bind(name, pod(pod.id(), pod.shape()));
      }
    }
  }

  private Map<String, String> nominations() {
    return nominees().collect(Collectors.toMap(Pod::id, pod -> pod.nominatedNode().orElseThrow()));
  }

  private Map<String, Integer> gpusByNode() {
    return nominees()
        .collect(
            Collectors.toMap(
                pod -> pod.nominatedNode().orElseThrow(),
                pod -> pod.shape().gpus().devices(),
                Integer::sum));
  }

  private Stream<Pod> nominees() {
    return cluster.pending.stream().filter(pod -> pod.nominatedNode().isPresent());
  }
}
