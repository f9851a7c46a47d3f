package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.C16;
import static io.nodekeel.engine.Shapes.G1;
import static io.nodekeel.engine.Shapes.G8;
import static io.nodekeel.engine.Shapes.cpus;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.labelled;
import static io.nodekeel.engine.World.assertReason;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.api.provider.CloudError;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SpendingLimitsTest {
  private static final String COST = "limits.max-cost-per-hour";
  private static final String GROUP_COST = "limits.max-group-cost-per-hour";
  private static final String MODELS = "limits.max-gpus-by-model";
  private static final NodeShape H100 =
      labelled(G8, "cloud.google.com/gke-accelerator", "nvidia-h100-80gb");

  private final World world = new World();

  @ParameterizedTest
  @ValueSource(strings = {Policies.DEFAULT, Policies.CLASSIC})
  void theCostLimitCountsNodesAndOrdersWithoutRoundingErrors(String policy) {
    FakeGroup group = world.set(COST, 0.3).set("policy", policy).group("a", G8).price(0.1);
    group.addNode(Shapes.pod("busy", gpus(8)));
    group.target = 2;
    world.pend(2, gpus(8));
    String third = world.pend(1, gpus(8));

    PassResult result = world.runSeconds(60);

    assertThat(group.target).isEqualTo(3);
    assertReason(result.plan().waitingPods().get(third), Reason.Code.CLUSTER_LIMIT, COST);
  }

  @Test
  void groupsOfASetShareTheirLimitAndOthersTakeTheRest() {
    world.set(GROUP_COST, List.of("25 for H100-* extra", "1000 for other"));
    world.group("h100-a", G8).price(10).bounds(0, 1);
    world.group("h100-b", G8).price(11);
    world.group("extra", G8).price(12);
    world.group("other", G8).price(20).bounds(0, 2);
    world.pend(4, gpus(8));
    String fifth = world.pend(1, gpus(8));

    assertThat(world.increases()).isEqualTo(Map.of("h100-a", 1, "h100-b", 1, "other", 2));
    assertThat(world.whyWaiting(fifth).message()).contains(GROUP_COST + " (25 for H100-* extra)");
  }

  @Test
  void aGangThatTheLimitCannotPayForGetsNothing() {
    world.set(COST, 35).group("a", G8).price(10);
    String member = world.pendGang(Gang.of("train", 4), 4, gpus(8));

    assertThat(world.increases()).isEmpty();
    assertReason(world.whyWaiting(member), Reason.Code.GANG_DOES_NOT_FIT, "may add 3 more", COST);
  }

  @Test
  void aFreeGroupGrowsWhileTheLimitIsExceededAndNoNodeIsRemovedForIt() {
    world.set(COST, 5).group("dear", G8).price(10).addNode(Shapes.pod("busy", gpus(8)));
    world.group("reserved", G8).price(0).bounds(0, 1);
    world.pend(2, gpus(8));

    world.runMinutes(12);

    assertThat(world.groups).extracting(group -> group.target).containsExactly(1, 1);
  }

  @Test
  void aGroupWithoutAPriceDoesNotGrowUnderACostLimit() {
    world.set(COST, 100).group("a", G8);
    String pod = world.pend(1, gpus(8));

    assertThat(world.increases()).isEmpty();
    assertReason(world.whyWaiting(pod), Reason.Code.GROUP_UNAVAILABLE, COST, "no price");
    assertThat(problems())
        .singleElement()
        .asString()
        .startsWith("Group a cannot grow under a cost limit");
  }

  @Test
  void aGroupThatWasNeverReadHoldsOnlyThoseThatShareItsCostLimit() {
    world.set(GROUP_COST, "100 for a b");
    FakeGroup unread = world.group("a", G1).price(1);
    unread.onRefresh = FakeGroup.failing(CloudError.Kind.DENIED);
    FakeGroup sharing = world.group("b", G8).price(10);
    FakeGroup apart = world.group("c", C16).price(1);
    String pod = world.pend(1, gpus(8));
    world.pend(1, cpus(12));

    Reason reason = world.runSeconds(30).plan().waitingPods().get(pod);
    assertReason(reason, Reason.Code.GROUP_UNAVAILABLE, "group a has not been read");
    assertThat(List.of(sharing.target, apart.target)).containsExactly(0, 1);

    unread.onRefresh = () -> {};
    world.runMinutes(2);
    assertThat(sharing.target).isOne();
  }

  @Test
  void aModelLimitCountsUnmanagedNodesAndNodesWhoseGpusAreLate() {
    world.set(MODELS, List.of("H100=24", "L4=0"));
    world.group("h100", H100).price(1).addNode(H100.toBuilder().gpus(0).build());
    world.group("l40s", labelled(G8, "nebius.com/gpu-name", "L40S")).price(2).bounds(0, 1);
    NodeShape theirs = labelled(G8, "nvidia.com/gpu.product", "NVIDIA-H100-80GB-HBM3");
    world.cluster.nodes.put("foreign", Node.builder("foreign", "", theirs).cordoned(true).build());
    world.pend(3, gpus(8));
    String fourth = world.pend(1, gpus(8));

    assertThat(world.increases()).isEqualTo(Map.of("h100", 1, "l40s", 1));
    assertReason(world.whyWaiting(fourth), Reason.Code.CLUSTER_LIMIT, MODELS + " (H100=24)");
  }

  @ParameterizedTest
  @CsvSource({COST + ",30", GROUP_COST + ",30 for a b", MODELS + ",H100=24"})
  void theGuardAddsUpTheGrowthOfAnyPolicy(String key, String value) {
    Reason whim = Reason.of(Reason.Code.OTHER, "A whim.");
    world.set(key, value).group("a", H100).price(10);
    world.group("b", H100).price(10);
    world.policy =
        (snapshot, context) ->
            ScalingPlan.builder()
                .add(new Action.Grow("a", 2, whim))
                .add(new Action.Grow("b", 2, whim))
                .build();

    assertThat(world.step().refusals())
        .singleElement()
        .satisfies(
            refusal ->
                assertReason(refusal.reason(), Reason.Code.CLUSTER_LIMIT, "may add 1 more", key));
    assertThat(world.groups).extracting(group -> group.target).containsExactly(2, 0);
  }

  @ParameterizedTest
  @CsvSource({COST + ",20", GROUP_COST + ",20 for a b", MODELS + ",H100=16"})
  void aRetryIsCheckedAgain(String key, String value) {
    FakeGroup group = world.set(key, value).group("a", H100).price(5);
    FakeGroup other = world.group("b", H100).price(10);
    world.pend(1, gpus(8));
    group.beforeChange = FakeGroup.failingOnce(CloudError.Kind.THROTTLED);
    world.set("cloud.refresh-interval", "1s").set("cloud.busy-refresh-interval", "1s").step();
    assertThat(group.resizes).hasSize(1);

    other.addNode(Shapes.pod("x", gpus(8)));
    other.addNode(Shapes.pod("y", gpus(8)));
    world.runSeconds(30);

    assertThat(group.target).isZero();
  }

  @Test
  void aNodeAtTheLimitIsReplacedOnlyIfItMayGoFirst() {
    FakeGroup group = world.set(COST, 10).group("a", G8).price(10);
    String old = group.addNode(Shapes.pod("x", gpus(8)));
    world.cluster.edit(old, node -> node.replacementRequested(true));
    assertReason(world.whyKept(old), Reason.Code.CLUSTER_LIMIT, COST, "replace-at-maximum");

    world.set("group-defaults.replace-at-maximum", true).crash();
    assertThat(world.plan().actions()).hasAtLeastOneElementOfType(Action.Remove.class);
  }

  @Test
  void limitsThatMatchNoGroupAreReported() {
    world.set(GROUP_COST, "10 for h100 h10o").set(MODELS, "H100=8, A10O=8");
    world.group("h100", H100).price(1);
    world.group("mystery", G8).price(1);

    assertThat(problems())
        .satisfiesExactly(
            line -> assertThat(line).endsWith("no managed group is called h10o."),
            line -> assertThat(line).contains("A10O=8", "no managed group has that model"),
            line -> assertThat(line).startsWith("Group mystery may escape"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        COST + "|-1", COST + "|1,500", GROUP_COST + "|10", GROUP_COST + "|12,5 for a",
        GROUP_COST + "|10 for *-spot", MODELS + "|H100", MODELS + "|H100=-1", MODELS + "|=8"
      })
  void aBadLimitIsRefused(String key, String value) {
    assertThatThrownBy(world.set(key, value)::autoscaler)
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("'" + key + "' must be");
  }

  private List<String> problems() {
    return world.step().problems().stream().map(Reason::message).toList();
  }
}
