package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.C16;
import static io.nodekeel.engine.Shapes.G1;
import static io.nodekeel.engine.Shapes.G8;
import static io.nodekeel.engine.Shapes.cpus;
import static io.nodekeel.engine.Shapes.gpus;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.collect.ImmutableSet;
import com.google.common.io.Resources;
import io.nodekeel.api.cluster.HostPort;
import io.nodekeel.api.cluster.LabelRequirement;
import io.nodekeel.api.cluster.NeighborRule;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.cluster.Toleration;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.Resize;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * State that released versions have stored must be read by all later ones. Add samples when a
 * format grows, and never edit one.
 */
class StoredStateTest {
  private static final String JOURNAL = "engine.journal";
  private static final String INTENT = "engine.intent.a";
  private static final String NEWER = "nodekeel-state 2\nof the future\n";

  private final World world = new World();

  @Test
  void aTimerRunsOn() throws IOException {
    FakeGroup idle = world.group("idle", C16);
    idle.addNode();
    store(JOURNAL, "journal");

    world.runSeconds(115);
    assertThat(idle.target).isEqualTo(1);
    world.runSeconds(15);

    assertThat(idle.target).isZero();
  }

  @Test
  void aBackoffHolds() throws IOException {
    world.group("resting", C16);
    store(JOURNAL, "journal");

    assertThat(world.step().snapshot().groups().get("resting").growthBlocked())
        .get()
        .asString()
        .contains("rests until 2030-01-01T00:08:00Z. No capacity in Zürich.");
  }

  @Test
  void ordersAndUnregisteredInstancesKeepTheirAge() throws IOException {
    FakeGroup silent = world.group("silent", C16);
    FakeGroup broken = world.group("broken", C16);
    silent.target = 2;
    broken.addInstance();
    world.policy = (snapshot, context) -> ScalingPlan.EMPTY;
    store(JOURNAL, "journal");

    world.runSeconds(295);
    assertThat(List.of(silent.target, broken.target)).containsExactly(2, 1);
    world.runSeconds(15);

    assertThat(List.of(silent.target, broken.target)).containsExactly(0, 0);
  }

  @Test
  void aLearnedTemplateCorrectsTheSameDeclaredOne() throws IOException {
    world.group("learned", C16);
    store(JOURNAL, "journal");

    assertThat(world.step().snapshot().groups().get("learned").template())
        .contains(
            NodeShape.builder(
                    io.nodekeel.api.cluster.Resources.ofMib(15_000, 61 << 10)
                        .with("ephemeral-storage", 1000))
                .maxPods(58)
                .gpus(2)
                .gpuMemoryMib(24_576)
                .gpuResource("amd.com/gpu")
                .label(NodeLabels.ZONE, "eu-1")
                .taints(List.of(Taint.parse("dedicated=ml:NoSchedule")))
                .build());
  }

  @Test
  void aPackedJournalIsRead() throws IOException {
    world.group("resting", C16);
    store(JOURNAL, "journal-packed");

    assertThat(world.step().snapshot().groups().get("resting").growthBlocked())
        .get()
        .asString()
        .contains("rests until 2030-01-01T00:08:00Z. No capacity in Zürich.");
  }

  @Test
  void aPodThatWasGivenUpGetsNoFurtherNode() throws IOException {
    FakeGroup group = world.group("a", G8);
    String pod = pendRefusedPod();
    store(JOURNAL, "journal-evidence");

    world.runMinutes(5);

    assertThat(group.target).isZero();
    assertThat(world.whyWaiting(pod).code()).isEqualTo(Reason.Code.SCHEDULER_REFUSES);
  }

  @Test
  void evidenceCorrectsTheSameDeclaredTemplate() throws IOException {
    world.group("learned", C16);
    store(JOURNAL, "journal-evidence");

    NodeShape template = world.step().snapshot().groups().get("learned").template().orElseThrow();

    assertThat(template.allocatable().cpuMillis()).isEqualTo(15_000);
    assertThat(template.labels()).containsEntry(NodeLabels.ZONE, "eu-1");
  }

  @Test
  void aShortageStillHalvesTheRequest() throws IOException {
    FakeGroup group = world.group("short", C16);
    world.pend(8, cpus(16));
    store(JOURNAL, "journal-evidence");

    world.runSeconds(10);

    assertThat(group.target).isEqualTo(4);
  }

  @Test
  void lossesAndBootTimesAreKept() throws IOException {
    world.group("shaky", C16).price(1);
    world.set("groups.calm.scheduled-nodes", "2 during 00:10-01:00");
    FakeGroup calm = world.group("calm", C16).price(2);
    world.pend(1, cpus(16));
    store(JOURNAL, "journal-deliveries");

    world.runSeconds(285);
    assertThat(calm.target).isEqualTo(1);
    world.runSeconds(10);

    assertThat(calm.target).isEqualTo(2);
  }

  @Test
  void deadlinesCountFromWhenTheirCauseWasFirstSeen() throws IOException {
    world
        .set("group-defaults.rotation", Map.of("drift", true, "deadline", "1h"))
        .set("group-defaults.notice.taints", "going for 2m");
    FakeGroup group = world.group("a", C16);
    String outdated = group.addNode();
    group.instances.computeIfPresent(outdated, (name, instance) -> instance.withDrift("it is old"));
    world.cluster.replaceTaints(
        group.addNode(), "going", Stream.of(Taint.parse("going:NoSchedule")));
    store(JOURNAL, "journal-seen");

    assertThat(world.step().snapshot().nodes())
        .extracting(view -> view.dueForReplacement().orElseThrow().message())
        .satisfiesExactly(
            first -> assertThat(first).contains("until 2030-01-01T00:05:00Z"),
            second -> assertThat(second).contains("at 2030-01-01T00:01:00Z"));
  }

  @Test
  void aResizeIsRepeatedWithItsKey() throws IOException {
    FakeGroup group = world.group("a", C16);
    store(INTENT, "intent-resize");

    world.step();

    assertThat(group.resizes)
        .extracting(Resize::from, Resize::to, Resize::atomic, Resize::key)
        .containsExactly(tuple(0, 3, true, "5f0c2a1e-resize"));
    assertThat(world.store.read(INTENT)).isEmpty();
  }

  @Test
  void aDeletionIsRepeatedWithItsKey() throws IOException {
    FakeGroup group = world.group("a", C16);
    Stream.of(group.addNode(), group.addNode())
        .forEach(
            node -> world.cluster.replaceTaints(node, Taint.OWN_KEY, Stream.of(Taint.REMOVING)));
    store(INTENT, "intent-delete");

    world.runSeconds(30);

    assertThat(group.deletions)
        .extracting(Deletion::key, Deletion::providerIds)
        .containsExactly(tuple("5f0c2a1e-delete", Set.of("a-1", "a-2")));
  }

  @Test
  void anUnconfirmedDeletionKeepsItsNodeClosedAndIsNotRepeated() throws IOException {
    FakeGroup group = world.group("a", C16);
    String node = group.addNode(Shapes.pod("held", cpus(1)).protectedBecause("it says so"));
    world.cluster.replaceTaints(node, Taint.OWN_KEY, Stream.of(Taint.REMOVING));
    store(INTENT, "intent-unconfirmed");

    world.runMinutes(3);

    assertThat(world.cluster.taints(node)).contains(Taint.REMOVING);
    assertThat(group.deletions).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"engine.journal, 0", "engine.journal, 2", "engine.intent.a, 0", "engine.intent.a, 2"})
  void aNewerFormatIsReportedAndNeverOverwritten(String key, int minutesBefore) throws IOException {
    world.group("a", C16);
    world.group("idle", G1).addNode();
    if (minutesBefore > 0) {
      world.runMinutes(minutesBefore);
    }
    world.store.compareAndSet(key, world.store.read(key).orElse(null), NEWER);
    world.pend(1, cpus(16));

    world.runMinutes(30);
    world.autoscaler().close();

    assertThat(world.store.read(key)).contains(NEWER);
    assertThat(world.decisions).anyMatch(each -> each.toString().contains("the newer release"));
  }

  /** Its shape has every part whose hash code could differ from one JVM to the next. */
  private String pendRefusedPod() {
    return world.pend(
        1,
        gpus(8)
            .withSelector(
                NodeSelector.allOf(
                    List.of(
                        new LabelRequirement(
                            "retired",
                            LabelRequirement.Operator.DOES_NOT_EXIST,
                            ImmutableSet.of()))))
            .withTolerations(List.of(Toleration.ALL))
            .withHostPorts(List.of(new HostPort("TCP", "", 80)))
            .withNeighborRules(List.of(new NeighborRule.Apart("other", NodeLabels.HOSTNAME))),
        pod -> pod.createdAt(World.START.minusSeconds(3600)));
  }

  private void store(String key, String sample) throws IOException {
    String text =
        Resources.toString(
            Resources.getResource("stored-state/format-1/" + sample + ".txt"), UTF_8);
    assertThat(world.store.compareAndSet(key, null, text)).isTrue();
  }
}
