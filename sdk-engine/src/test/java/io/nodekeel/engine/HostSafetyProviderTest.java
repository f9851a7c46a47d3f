package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.G1;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Named.named;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;
import static org.junit.jupiter.params.provider.Arguments.arguments;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.doReturn;
import static org.mockito.Mockito.mock;

import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.NodeGroup;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A provider that throws, hangs or talks nonsense is reported, and other groups carry on. */
@Timeout(60)
class HostSafetyProviderTest {
  private final World world = new World();
  private final FakeGroup bad = world.group("bad", G1).price(1);
  private final FakeGroup good = world.group("good", G1).price(2);
  @AutoClose private final Misdeeds.Trap trap = new Misdeeds.Trap();

  @ParameterizedTest
  @MethodSource(Misdeeds.THROWS)
  void aReadThatThrows(Runnable misdeed) {
    bad.addNode(pod("busy", gpus(1)));
    bad.onRefresh = misdeed::run;

    assertOnlyTheGoodGroupServes("reading group bad failed");
  }

  @ParameterizedTest
  @MethodSource(Misdeeds.THROWS)
  void aChangeThatThrows(Runnable misdeed) {
    bad.beforeChange = misdeed::run;
    world.pend(1, gpus(1));

    world.runMinutes(2);

    assertThat(List.of(bad.target, good.target)).containsExactly(0, 1);
    assertThat(world.decisions(Decision.Kind.BACK_OFF))
        .singleElement()
        .asString()
        .contains("changing group bad failed")
        .hasSizeLessThan(3000);
  }

  @ParameterizedTest
  @MethodSource(Misdeeds.THROWS)
  void aListingThatThrows(Runnable misdeed) {
    assertTheLastListingServes(
        () -> {
          misdeed.run();
          return List.of();
        },
        "listing node groups failed");
  }

  static Stream<Arguments> absurdListings() {
    Function<FakeGroup, List<NodeGroup>> none = group -> null;
    Function<FakeGroup, List<NodeGroup>> hole = group -> Arrays.asList(group, null);
    Function<FakeGroup, List<NodeGroup>> twice = group -> List.of(group, group);
    Function<FakeGroup, List<NodeGroup>> nameless = group -> List.of(mock(NodeGroup.class));
    Function<FakeGroup, List<NodeGroup>> flood = group -> Collections.nCopies(100_000, group);
    return Stream.of(
        arguments(named("null", none), "null"),
        arguments(named("a null group", hole), "null"),
        arguments(named("a group twice", twice), "two groups with the id 'bad'"),
        arguments(named("a null id", nameless), "a group without an id"),
        arguments(named("too many", flood), "100000 groups, where the limit is 2000"));
  }

  @ParameterizedTest
  @MethodSource("absurdListings")
  void anAbsurdListing(Function<FakeGroup, List<NodeGroup>> listing, String report) {
    assertTheLastListingServes(() -> listing.apply(bad), report);
  }

  static Stream<Arguments> absurdReadings() {
    Instance one = Instance.of("one", Instance.State.RUNNING);
    CloudError error = new CloudError(CloudError.Kind.QUOTA, "staged");
    return Stream.of(
        reading("a target size of 2147483647", state -> state.targetSize(Integer.MAX_VALUE)),
        reading(
            "a minimum size of 2000000000", state -> state.bounds(2_000_000_000, 2_000_000_000)),
        reading("instance 'one' twice", state -> state.targetSize(2).instances(List.of(one, one))),
        reading("the far future", state -> state.growthFailure(Instant.MAX, error)));
  }

  private static Arguments reading(String report, UnaryOperator<GroupState.Builder> trait) {
    return arguments(report, named("reading", trait));
  }

  @ParameterizedTest
  @MethodSource("absurdReadings")
  void anAbsurdReading(String report, UnaryOperator<GroupState.Builder> trait) {
    bad.with(trait);

    assertOnlyTheGoodGroupServes(report);
  }

  @Test
  void aReadingOfNull() throws CloudException {
    doReturn(null).when(overridable()).refresh();

    assertOnlyTheGoodGroupServes("null in place of the group's state");
  }

  @Test
  void anIdThatChangesWithEveryCall() {
    AtomicInteger calls = new AtomicInteger();
    doAnswer(call -> "bad-" + calls.incrementAndGet()).when(overridable()).id();
    world.pend(1, gpus(1));

    world.runMinutes(5);

    assertThat(List.of(bad.target, good.target)).containsExactly(0, 1);
    assertThat(world.failures()).isNotEmpty().allMatch(text -> text.contains("that it listed as"));
  }

  @Test
  void anIdThatChangesWithEveryListingBuysOnce() {
    AtomicInteger listings = new AtomicInteger();
    NodeGroup renamed = overridable();
    doAnswer(call -> "bad-" + listings.get()).when(renamed).id();
    world.provider =
        () -> {
          listings.incrementAndGet();
          return List.of(renamed, good);
        };
    bad.addNode(pod("busy", gpus(1)));
    world.pend(1, gpus(1));

    world.runMinutes(10);

    assertThat(List.of(bad.target, good.target)).containsExactly(2, 0);
    assertThat(world.failures()).singleElement().asString().contains("bad-1 came back as bad-2");
  }

  @Test
  void anInstanceThatTwoGroupsClaimKeepsItsWork() {
    world.set("scale-down.replace", false);
    String node = good.addNode(pod("busy", gpus(1)));
    bad.instances.put(node, good.instances.get(node));
    bad.target = 1;

    world.runMinutes(60);

    assertThat(bad.deletions).isEmpty();
    assertThat(good.deletions).isEmpty();
    assertThat(world.cluster.writes).isEmpty();
  }

  @Test
  void aMaximumThatMeansNoLimitStillServes() {
    bad.bounds(0, Integer.MAX_VALUE);
    world.pend(3, gpus(1));

    world.runMinutes(1);

    assertThat(bad.target).isEqualTo(3);
    assertThat(world.failures()).isEmpty();
  }

  @Test
  void aDeletionThatRefusesStrangersOrAnswersNullIsSurvived() throws CloudException {
    NodeGroup group = overridable();
    doReturn(null)
        .doAnswer(
            call -> {
              bad.delete(call.getArgument(0));
              return Map.of("stranger", new CloudError(CloudError.Kind.DENIED, "staged"));
            })
        .when(group)
        .delete(any());
    bad.addNode();

    world.runMinutes(15);

    assertThat(bad.instances).isEmpty();
    assertThat(world.decisions(Decision.Kind.DELETE)).hasSize(1);
  }

  @Test
  @Execution(CONCURRENT)
  void aReadThatHangsCostsOneThreadAndIsReportedOnce() {
    try (Autoscaler autoscaler = world.builderOnOwnThreads().build()) {
      autoscaler.step();
      bad.onRefresh = trap::enter;
      world.stepUntil(autoscaler, () -> trap.entries.get() > 0);
      world.pend(1, gpus(1));

      world.stepUntil(autoscaler, () -> good.target == 1 && !heldThreads().isEmpty());
      IntStream.range(0, 100).forEach(i -> world.stepLater(autoscaler));

      assertThat(trap.entries).hasValue(1);
      assertThat(heldThreads()).singleElement().asString().contains("reading group bad");
      trap.close();
    }
  }

  @Test
  @Execution(CONCURRENT)
  void aListingThatHangsIsReportedAndTheKnownGroupsCarryOn() {
    AtomicInteger listings = new AtomicInteger();
    world.provider =
        () -> {
          if (listings.getAndIncrement() > 0) {
            trap.enter();
          }
          return List.of(good);
        };
    try (Autoscaler autoscaler = world.builderOnOwnThreads().build()) {
      world.stepUntil(autoscaler, () -> !heldThreads().isEmpty());
      world.pend(1, gpus(1));
      world.stepUntil(autoscaler, () -> good.target == 1);

      assertThat(heldThreads()).singleElement().asString().contains("listing node groups");
      assertThat(trap.entries).hasValue(1);
      trap.close();
    }
  }

  @Test
  @Execution(CONCURRENT)
  void everNewGroupsThatHangDoNotTakeEverMoreThreads() {
    AtomicInteger listings = new AtomicInteger();
    world.provider =
        () -> {
          FakeGroup group = new FakeGroup("new-" + listings.incrementAndGet(), G1, world);
          group.onRefresh = trap::enter;
          return List.of(good, group);
        };
    world.pend(1, gpus(1));
    try (Autoscaler autoscaler = world.builderOnOwnThreads().build()) {
      autoscaler.start();
      await().pollInterval(Duration.ofMillis(5)).until(() -> trap.entries.get() > 0);
      world.stepUntil(autoscaler, () -> listings.get() > 60 && good.target == 1);

      assertThat(trap.entries).hasValueLessThan(20);
      assertThat(world.failures()).anyMatch(text -> text.contains("New groups are not managed"));
      trap.close();
    }
  }

  /** Puts in place of the bad group a stand-in that acts like it until told otherwise. */
  private NodeGroup overridable() {
    NodeGroup group = mock(NodeGroup.class, delegatesTo(bad));
    world.provider = () -> List.of(group, good);
    return group;
  }

  private void assertOnlyTheGoodGroupServes(String report) {
    world.pend(1, gpus(1));

    world.runMinutes(12);

    assertThat(good.target).isEqualTo(1);
    assertThat(bad.resizes).isEmpty();
    assertThat(bad.deletions).isEmpty();
    assertThat(world.failures()).singleElement().asString().contains(report).hasSizeLessThan(3000);
  }

  private void assertTheLastListingServes(CloudProvider later, String report) {
    world.provider = () -> world.now.equals(World.START) ? List.of(good) : later.nodeGroups();
    world.runMinutes(2);
    world.pend(1, gpus(1));

    world.runMinutes(2);

    assertThat(good.target).isEqualTo(1);
    assertThat(world.failures()).singleElement().asString().contains(report);
  }

  private List<String> heldThreads() {
    return world.failures().stream().filter(text -> text.contains("A thread is held")).toList();
  }
}
