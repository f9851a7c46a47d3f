package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.C16;
import static io.nodekeel.engine.Shapes.G1;
import static io.nodekeel.engine.Shapes.G4;
import static io.nodekeel.engine.Shapes.G8;
import static io.nodekeel.engine.Shapes.cpus;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.labelled;
import static io.nodekeel.engine.Shapes.node;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.Shapes.selecting;
import static io.nodekeel.engine.Shapes.using;
import static io.nodekeel.engine.World.assertReason;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Queue;
import io.nodekeel.api.cluster.Quota;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.Resize;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Faults that operators of node autoscalers have reported, each with its right outcome. */
class FieldCasesTest {
  private final World world = new World();

  @Test
  void case01ReadyBeforeItsGpus() {
    FakeGroup a = world.group("a", G1);
    FakeGroup b = world.group("b", G1);
    world.pend(1, gpus(1));
    world.runMinutes(3);
    String node = a.addNode(node(8, 32, 0));

    PassResult meanwhile = world.runMinutes(2);
    world.cluster.edit(node, builder -> builder.shape(G1));
    world.runMinutes(1);

    assertThat(meanwhile.snapshot().groups().get("a").upcoming()).isEqualTo(1);
    assertThat(List.of(a.target, b.target)).containsExactly(1, 0);
  }

  @Test
  void case02AGangThatCannotComplete() {
    FakeGroup a = world.group("a", G8).bounds(0, 3);
    String pod = world.pendGang(Gang.of("train", 4), 4, gpus(8));
    world.runMinutes(5);
    assertThat(a.resizes).isEmpty();
    assertReason(world.whyWaiting(pod), Reason.Code.GANG_DOES_NOT_FIT, "train", "maximum of 3");

    a.bounds(0, 4);
    world.runMinutes(2);

    assertThat(a.resizes).extracting(Resize::from, Resize::to).containsExactly(tuple(0, 4));
  }

  @Test
  void case03HeldByQuotaNotByCapacity() {
    FakeGroup a = world.group("a", G8);
    a.addNode(pod("running", gpus(8)).queue("team"));
    world.cluster.queues.add(Queue.named("team").withLimit(Quota.ofGpus(8)));
    String pod = world.pend(2, gpus(8), builder -> builder.queue("team"));
    world.runMinutes(1);
    assertThat(a.target).isEqualTo(1);
    assertReason(world.whyWaiting(pod), Reason.Code.QUEUE_LIMIT, "team", "limit of 8");

    world.cluster.queues.set(0, Queue.named("team").withLimit(Quota.ofGpus(24)));
    world.runSeconds(5);

    assertThat(a.target).isEqualTo(3);
  }

  @ParameterizedTest
  @CsvSource({"3, 0.6, 3", "4, 0.5, 2"})
  void case04FractionsWithNoGpuRequest(int pods, double fraction, int nodes) {
    FakeGroup a = world.group("a", G1);
    world.group("c", C16).addNode();
    world.pend(pods, using(GpuRequest.fraction(fraction)));

    world.runMinutes(1);

    assertThat(a.target).isEqualTo(nodes);
  }

  @Test
  void case05TimeSlicing() {
    FakeGroup a = world.set("groups.a.template.gpus", 4).group("a", G1);
    world.pend(8, gpus(1));

    world.runMinutes(1);

    assertThat(a.target).isEqualTo(2);
  }

  @Test
  void case06NoFixedWaitForGpuPods() {
    FakeGroup a = world.set("scale-up.batch-delay", "2s").group("a", G1);
    world.pend(1, gpus(1), builder -> builder.createdAt(world.now));

    world.runMinutes(1);

    assertThat(a.target).isEqualTo(1);
    assertThat(world.decisions(Decision.Kind.GROW))
        .extracting(Decision::time)
        .containsExactly(World.START.plusSeconds(2));
  }

  @Test
  void case07OneSmallPodKeepsABigNode() {
    FakeGroup a = world.group("a", G4);
    FakeGroup b = world.group("b", G1).bounds(1, 10);
    String big = a.addNode(pod("small", gpus(1)));
    b.addNode();
    world.runMinutes(9);
    assertReason(world.whyKept(big), Reason.Code.UNNEEDED_TOO_BRIEFLY);

    world.runMinutes(2);

    assertThat(world.cluster.writes).contains("evict small");
    assertThat(List.of(a.target, b.target)).containsExactly(0, 1);
  }

  @Test
  void case07WhatKeepsTheBigNodeIsSaid() {
    String big = world.group("a", G4).addNode(pod("small", gpus(1)).protectedBecause("it says so"));
    world.group("b", G1).bounds(1, 10).addNode();

    world.runMinutes(11);

    assertReason(world.whyKept(big), Reason.Code.PROTECTED_POD, "small", "it says so");
  }

  @Test
  void case08DiskFromZero() {
    FakeGroup a =
        world.set("groups.a.template.resources", "ephemeral-storage=200Gi").group("a", C16);
    String tooLarge = world.pend(1, withDisk(500));
    world.runMinutes(1);
    assertThat(a.target).isZero();
    assertReason(world.whyWaiting(tooLarge), Reason.Code.NO_GROUP_FITS, "ephemeral-storage");

    world.pend(1, withDisk(20));
    world.runMinutes(1);

    assertThat(a.target).isEqualTo(1);
  }

  @Test
  void case09TheTemplatePromisesTooMuch() {
    FakeGroup a = world.group("a", C16).price(1);
    FakeGroup b = world.group("b", node(16, 128, 0)).price(2);
    PodShape large = PodShape.of(Resources.ofMib(1000, 63 << 10), GpuRequest.NONE);
    world.pend(1, large);
    world.runMinutes(3);
    a.addNode(node(16, 61, 0));
    world.runMinutes(3);
    assertThat(b.target).isEqualTo(1);
    world.cluster.pending.clear();
    b.addNode(pod("first", large), pod("filler", large));
    world.runMinutes(12);
    assertThat(a.target).isZero();

    world.crash();
    world.pend(1, large);
    world.runMinutes(1);

    assertThat(a.resizes).hasSize(1);
    assertThat(b.target).isEqualTo(2);
  }

  @Test
  void case10SpreadGrowsAllZonesInOnePass() {
    world.group("a", labelled(C16, NodeLabels.ZONE, "a")).addNode(pod("x", cpus(16)));
    world.group("b", labelled(C16, NodeLabels.ZONE, "b")).addNode(pod("y", cpus(16)));
    world.pend(12, Shapes.spread(cpus(16), "web", NodeLabels.ZONE, 1));

    assertThat(world.increases()).isEqualTo(Map.of("a", 6, "b", 6));
  }

  @Test
  void case11AStockoutThatTheCloudReports() {
    FakeGroup preferred = world.set("groups.s.priority", 1).group("s", G8);
    FakeGroup other = world.group("d", G8);
    world.pend(2, gpus(8));
    world.runSeconds(20);
    for (int i = 0; i < 2; i++) {
      String id = preferred.addInstance();
      preferred.instances.put(
          id,
          Instance.of(id, Instance.State.CREATING)
              .withError(new CloudError(CloudError.Kind.OUT_OF_CAPACITY, "none")));
    }

    world.runSeconds(11);

    assertThat(List.of(preferred.target, other.target)).containsExactly(0, 2);
    assertThat(world.codes(Decision.Kind.BACK_OFF)).containsExactly(Reason.Code.OUT_OF_CAPACITY);
  }

  @Test
  void case12ASilentStockout() {
    FakeGroup preferred = world.set("groups.s.priority", 1).group("s", G8);
    FakeGroup other = world.group("d", G8);
    world.pend(2, gpus(8));
    world.runSeconds(899);
    assertThat(List.of(preferred.target, other.target)).containsExactly(2, 0);

    PassResult result = world.runSeconds(5);

    assertThat(List.of(preferred.target, other.target)).containsExactly(0, 2);
    assertThat(result.snapshot().groups().get("s").upcoming()).isZero();
    assertThat(world.decisions(Decision.Kind.BACK_OFF))
        .extracting(Decision::subject, Decision::time)
        .containsExactly(tuple("s", World.START.plusSeconds(900)));
  }

  @Test
  void case13ShrinkingByNumber() {
    FakeGroup a = world.group("a", C16).bounds(0, 100);
    a.with(state -> state.traits(Set.of(GroupState.Trait.BEST_EFFORT_WITHDRAWAL)));
    List<String> busy =
        IntStream.range(0, 62).mapToObj(i -> a.addNode(pod("busy-" + i, cpus(16)))).toList();
    List<Instance> stale = List.copyOf(a.instances.values());
    a.with(
        state -> world.now.isBefore(World.START.plusSeconds(120)) ? state.instances(stale) : state);
    world.pend(32, cpus(16));
    world.runSeconds(10);
    assertThat(a.target).isEqualTo(94);
    List<String> surplus = IntStream.range(0, 20).mapToObj(i -> a.addInstance()).toList();
    world.cluster.pending.clear();

    // Every step fails if a withdrawal takes the target below the instances that exist.
    world.runMinutes(30);

    assertThat(a.instances.keySet()).containsExactlyElementsOf(busy);
    assertThat(a.target).isEqualTo(62);
    assertThat(a.deletions)
        .flatExtracting(Deletion::providerIds)
        .containsExactlyInAnyOrderElementsOf(surplus);
  }

  @Test
  void case14BrokenNewNodesDoNotShrinkTheGoodOnes() {
    FakeGroup a = world.group("a", C16);
    List<String> good =
        IntStream.range(0, 5).mapToObj(i -> a.addNode(pod("busy-" + i, cpus(16)))).toList();
    world.pend(2, cpus(16));
    world.step();
    a.addInstance();
    a.addInstance();

    for (int minute = 0; minute < 180; minute++) {
      world.runMinutes(1);
      while (a.instances.size() < a.target) {
        a.addInstance();
      }
      assertThat(a.instances).containsKeys(good.toArray(String[]::new));
      assertThat(a.target).isIn(5, 7);
    }

    assertThat(a.deletions.get(0).providerIds()).containsExactlyInAnyOrder("a-6", "a-7");
    assertThat(world.decisions(Decision.Kind.BACK_OFF).get(0).time())
        .isBetween(World.START.plusSeconds(900), World.START.plusSeconds(910));
    assertThat(a.deletions)
        .hasSizeGreaterThan(2)
        .allMatch(deletion -> deletion.providerIds().size() == 2);
    assertThat(world.decisions(Decision.Kind.BACK_OFF)).hasSameSizeAs(a.deletions);
  }

  @Test
  void case15NoLongerEmpty() {
    FakeGroup a = world.group("a", C16);
    String node = a.addNode();
    world.runSeconds(599);
    world.cluster.freezeWatch();
    world.cluster.bind(node, pod("late", cpus(1)).protectedBecause("it says so"));
    world.runSeconds(3);
    assertThat(world.cluster.taints(node)).contains(Taint.REMOVING);
    world.cluster.thawWatch();

    world.runMinutes(1);

    assertThat(a.deletions).isEmpty();
    assertThat(world.cluster.writes).containsExactly("taint " + node, "untaint " + node);
    assertThat(world.cluster.nodes.get(node).pods()).hasSize(1);
  }

  @Test
  void case16AFutileScaleUpHoldsNoScaleDown() {
    FakeGroup a = world.group("a", labelled(C16, "disk", "ssd"));
    FakeGroup b = world.group("b", C16);
    IntStream.range(0, 3).forEach(i -> b.addNode());
    String pod = world.pend(1, selecting(cpus(1), "disk", "ssd"));
    world.runMinutes(3);
    a.addNode(C16);

    world.runSeconds(7 * 60 + 10);
    assertThat(b.target).isZero();
    world.runMinutes(30);

    assertThat(a.resizes).hasSize(1);
    assertThat(a.target).isZero();
    assertReason(
        world.whyWaiting(pod),
        Reason.Code.NO_GROUP_FITS,
        "no match for disk",
        "unlike the template");
  }

  @Test
  void case17RestartsDoNotResetTheClock() {
    FakeGroup a = world.group("a", C16);
    IntStream.range(0, 5).forEach(i -> a.addNode());

    for (int life = 0; life < 3; life++) {
      assertThat(a.target).isEqualTo(5);
      world.runMinutes(4);
      world.crash();
    }

    assertThat(a.target).isZero();
  }

  @Test
  void case18ACrashInMidDrain() {
    FakeGroup a = world.group("a", C16);
    String halfDrained = a.addNode(pod("left", cpus(1)));
    String cordoned = a.addNode(pod("kept", cpus(1)).protectedBecause("it says so"));
    a.addNode(pod("busy", cpus(15)));
    world.cluster.replaceTaints(halfDrained, Taint.OWN_KEY, Stream.of(Taint.REMOVING));
    world.cluster.edit(cordoned, builder -> builder.cordoned(true));
    world.pend(1, cpus(16));

    world.runMinutes(1);

    assertThat(a.target).isEqualTo(4);
    assertThat(world.cluster.writes).containsExactly("untaint " + halfDrained);
    assertThat(world.cluster.nodes.get(cordoned).cordoned()).isTrue();
  }

  @Test
  void case18AHalfDrainedNodeIsNoRoomWhileItIsTainted() {
    FakeGroup a = world.group("a", C16);
    String halfDrained = a.addNode(pod("left", cpus(1)));
    world.cluster.replaceTaints(halfDrained, Taint.OWN_KEY, Stream.of(Taint.REMOVING));
    world.cluster.refusesWrites = true;
    world.pend(1, cpus(8));

    world.runMinutes(1);

    assertThat(a.target).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void case19OneBrokenGroup(boolean wasReadBefore) {
    FakeGroup a = world.group("a", G8);
    FakeGroup b = world.group("b", G1);
    FakeGroup c = world.group("c", C16);
    a.addNode();
    c.addNode();
    world.set("groups.b.template.labels", "pool=b");
    if (wasReadBefore) {
      world.step();
    }
    a.onRefresh = FakeGroup.failing(CloudError.Kind.TRANSIENT);
    world.pend(1, selecting(gpus(1), "pool", "b"));

    world.runSeconds(610);

    assertThat(List.of(a.target, b.target, c.target)).containsExactly(1, 1, 0);
    assertThat(a.resizes).isEmpty();
    assertThat(a.deletions).isEmpty();
    assertThat(world.decisions(Decision.Kind.FAILURE))
        .extracting(Decision::subject)
        .containsExactly("a");
  }

  @Test
  void case20AFloodOfPendingPods() throws IOException, InterruptedException {
    Process jvm =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx512m",
                "-XX:TieredStopAtLevel=1",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=off",
                "-cp",
                System.getProperty("java.class.path"),
                Flood.class.getName())
            .redirectErrorStream(true)
            .start();

    String output = new String(jvm.getInputStream().readAllBytes(), UTF_8);

    assertThat(jvm.waitFor()).as(output).isZero();
  }

  /** Runs in a JVM of its own, for the heap's sake. */
  static final class Flood {
    private Flood() {}

    public static void main(String[] args) {
      World world = new World().set("policy-timeout", "10s");
      FakeGroup a = world.group("a", C16).bounds(0, 1000);
      IntStream.range(0, 30).forEach(i -> a.addNode(pod("busy-" + i, cpus(16))));
      world.pend(8000, cpus(1));

      try (Autoscaler autoscaler = world.builderOnOwnThreads().build()) {
        assertThat(World.increases(autoscaler.step().plan())).isEqualTo(Map.of("a", 500));
        world.stepUntil(autoscaler, () -> world.now.isAfter(World.START.plusSeconds(180)));
      }

      assertThat(a.resizes).extracting(Resize::to).containsExactly(530);
    }
  }

  private static PodShape withDisk(long gib) {
    return PodShape.of(
        Resources.ofMib(1000, 1024).with("ephemeral-storage", gib << 30), GpuRequest.NONE);
  }
}
