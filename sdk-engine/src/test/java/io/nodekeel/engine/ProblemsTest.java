package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.C16;
import static io.nodekeel.engine.Shapes.cpus;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.World.assertReason;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What keeps the engine from its work is among the problems for as long as it lasts. */
class ProblemsTest {
  private final World world = new World();
  private final FakeGroup group = world.group("a", C16);

  @ParameterizedTest
  @ValueSource(ints = {0, 3})
  void aListingThatIsDenied(int minutesBefore) {
    AtomicBoolean denied = new AtomicBoolean(minutesBefore == 0);
    world.provider =
        () -> {
          if (denied.get()) {
            unauthorized("the project").run();
          }
          return List.of(group);
        };
    world.runMinutes(minutesBefore);
    denied.set(true);
    world.runMinutes(2);

    assertProblemFor(10, "HTTP 401");

    denied.set(false);
    assertThat(world.runMinutes(1).problems()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 3})
  void fiveHundredGroupsThatCannotBeReadMakeOneLine(int minutesBefore) {
    IntStream.range(1, 500).forEach(i -> world.group("pool/gpu-" + i, C16));
    if (minutesBefore > 0) {
      assertThat(world.runMinutes(minutesBefore).problems()).isEmpty();
    }
    world.groups.forEach(each -> each.onRefresh = unauthorized(each.id()));
    world.runMinutes(1);

    assertProblemFor(1, "and 497 more cannot be read", "HTTP 401");

    world.groups.forEach(each -> each.onRefresh = () -> {});
    assertThat(world.runMinutes(1).problems()).isEmpty();
  }

  @Test
  void differentCausesAreToldApartUpToAFewLines() {
    List<String> causes = List.of("expired", "revoked", "suspended", "disabled", "locked", "gone");
    for (String cause : causes) {
      world.group("g" + world.groups.size(), C16).onRefresh =
          () -> {
            throw new CloudException(CloudError.Kind.DENIED, cause);
          };
    }

    assertThat(world.step().problems())
        .extracting(Reason::message)
        .containsExactly(
            "Group g1 cannot be read: denied: expired.",
            "Group g2 cannot be read: denied: revoked.",
            "Group g3 cannot be read: denied: suspended.",
            "Groups g4, g5, g6 cannot be read, for various causes such as: denied: disabled.");
  }

  @Test
  void readingsThatAreAlwaysOld() {
    AtomicBoolean frozen = new AtomicBoolean(true);
    group.with(state -> state.observedAt(frozen.get() ? World.START : world.now));
    world.runMinutes(30);

    assertProblemFor(5, "cloud.stale-after");

    frozen.set(false);
    assertThat(world.runMinutes(2).problems()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"DENIED", "QUOTA", "INVALID", "THROTTLED", "TRANSIENT"})
  void growthThatFailsThroughBackoffsAndARestart(CloudError.Kind kind) {
    group.beforeChange = FakeGroup.failing(kind);
    world.pend(1, cpus(16));
    world.runMinutes(2);
    world.crash();

    assertProblemFor(40, "Group a failed to grow", "staged");

    group.beforeChange = () -> {};
    for (int i = 0; i < 40 && group.target == 0; i++) {
      world.runMinutes(1);
    }
    assertThat(group.target).isOne();
    assertThat(world.step().problems()).isEmpty();
  }

  @Test
  void failedGrowthThatNoPodNeedsAnyMoreIsForgotten() {
    group.beforeChange = unauthorized("a");
    world.pend(1, cpus(16));
    assertThat(world.runMinutes(1).problems()).hasSize(1);

    world.cluster.pending.clear();

    assertThat(world.runMinutes(10).problems()).isEmpty();
  }

  @Test
  void nodesThatNeverCome() {
    world.pend(1, cpus(16));
    world.runMinutes(16);

    assertProblemFor(2, "Group a failed to grow", "provision-timeout");
  }

  @Test
  void aStockoutAValidBrakeAndNotLeadingAreNoProblems() {
    group.beforeChange = FakeGroup.failing(CloudError.Kind.OUT_OF_CAPACITY);
    world.pend(1, cpus(16));
    assertThat(world.runMinutes(2).problems()).isEmpty();
    assertThat(world.decisions(Decision.Kind.BACK_OFF)).isNotEmpty();

    world.autoscaler().brake(Brake.RELEASED.pausingGroup("a").pausingScaleDown());
    assertThat(world.step().problems()).isEmpty();

    world.leads = false;
    assertThat(world.step().problems()).isEmpty();
  }

  @Test
  void deletionsThatAreDeniedAlsoBetweenTheAttempts() {
    group.addNode();
    group.beforeChange = unauthorized("a");
    world.runMinutes(12);

    assertProblemFor(60, "Group a cannot be shrunk", "HTTP 401");

    group.beforeChange = () -> {};
    assertThat(world.runMinutes(17).problems()).isEmpty();
    assertThat(group.target).isZero();
  }

  @Test
  void theCircuitBreaker() {
    List<String> nodes = Stream.generate(group::addNode).limit(8).toList();
    world.step();
    nodes.forEach(name -> world.cluster.edit(name, node -> node.ready(false)));
    world.runMinutes(1);

    assertProblemFor(5, "8 of 8 nodes");

    nodes.forEach(name -> world.cluster.edit(name, node -> node.ready(true)));
    assertThat(world.step().problems()).isEmpty();
  }

  @Test
  void aGroupWithoutTemplateWhoseNodesAreAllUnreadyBeforeAnyPodNeedsIt() {
    List<String> nodes = List.of(group.withoutTemplate().addNode(), group.addNode());
    nodes.forEach(
        name -> world.cluster.edit(name, node -> node.ready(false).createdAt(Instant.EPOCH)));
    world.group("fixed", C16).withoutTemplate().bounds(0, 0);

    assertProblemFor(3, "Group a cannot grow", "no template");

    nodes.forEach(name -> world.cluster.edit(name, node -> node.ready(true)));
    assertThat(world.runMinutes(3).problems()).isEmpty();
  }

  @Test
  void aPolicyThatFails() {
    world.policy =
        (snapshot, context) -> {
          throw new IllegalStateException("staged");
        };

    assertProblemFor(1, "the policy failed", "staged");
  }

  @Test
  void noManagedGroup() {
    world.set("group-defaults.managed", false);

    assertProblemFor(1, "managed set to false");
  }

  static Stream<Brake> misspeltBrakes() {
    return Stream.of(
        Brake.RELEASED.pausingGroup("h10"),
        Brake.RELEASED.withMinSize("h10", 1),
        Brake.RELEASED.withMaxSize("h10", 1));
  }

  @ParameterizedTest
  @MethodSource("misspeltBrakes")
  void aBrakeThatNamesAnUnknownGroupPausesEverythingUntilItIsCorrected(Brake brake) {
    FakeGroup idle = world.group("h100", Shapes.G1);
    idle.addNode();
    String pod = world.pend(1, cpus(16));
    world.autoscaler().brake(brake);

    assertProblemFor(30, "'h10'", "did you mean 'h100'");
    assertReason(world.whyWaiting(pod), Reason.Code.PAUSED, "'h10'");
    assertThat(List.of(group.target, idle.target)).containsExactly(0, 1);
    assertThat(world.cluster.writes).isEmpty();

    world.autoscaler().brake(Brake.RELEASED);
    assertThat(world.runMinutes(12).problems()).isEmpty();
    assertThat(List.of(group.target, idle.target)).containsExactly(1, 0);
  }

  @Test
  void aBrakeLiftsWhenItsGroupAppearsEvenIfThatIsNotManaged() {
    world.set("groups.late.managed", false).pend(1, cpus(16));
    world.autoscaler().brake(Brake.RELEASED.pausingGroup("late"));
    world.runMinutes(3);
    assertThat(group.target).isZero();

    world.group("late", C16);

    assertThat(world.runMinutes(2).problems()).isEmpty();
    assertThat(group.target).isOne();
  }

  private void assertProblemFor(int minutes, String... fragments) {
    for (int i = 0; i < minutes * 6; i++) {
      assertThat(world.runSeconds(10).problems())
          .as("at %s", world.now)
          .singleElement()
          .asString()
          .contains(fragments);
    }
  }

  private static FakeGroup.Hook unauthorized(String what) {
    AtomicInteger requests = new AtomicInteger(what.hashCode());
    return () -> {
      throw new CloudException(
          CloudError.Kind.DENIED,
          "HTTP 401 for " + what + " (request r" + Math.abs(requests.incrementAndGet() / 2) + ")");
    };
  }
}
