package io.nodekeel.testkit.contract;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.nodekeel.testkit.contract.GroupDriver.resize;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** Adds the tests of drift, notices and preemption, each of which has the engine replace a node. */
abstract class LifecycleContract extends ReadingContract {
  @Test
  final void newInstancesGiveNoReasonToReplaceThem() throws CloudException {
    driver.fill(2);

    GroupState state = group.refresh();

    assertEquals(Set.of(), outdated(state), "the outdated instances");
    assertEquals(Set.of(), idsOf(state, Instance::isPreempted), "the preempted instances");
  }

  @Test
  final void aNewImageOutdatesTheOldInstancesAndNoOthers() throws CloudException {
    Set<String> old = Set.copyOf(driver.fill(2));
    GroupDriver other = other();
    other.fill(2);
    assumeTrue(cloud.changeImage(groupId), "this cloud has no drift");
    assertEquals(old, outdated(driver.settle()), "the outdated instances");

    group.grow(resize(2, 3));

    assertEquals(old, outdated(group.refresh()), "the outdated instances, while one is made");
    assertEquals(old, outdated(driver.settle()), "the outdated instances, once it runs");
    assertEquals(Set.of(), outdated(other.settle()), "the outdated instances of another group");
  }

  @Test
  final void driftIsFoundAfterARestart() throws CloudException {
    Set<String> old = Set.copyOf(driver.fill(2));
    assumeTrue(cloud.changeImage(groupId), "this cloud has no drift");

    restart();

    assertEquals(old, outdated(driver.settle()), "the outdated instances");
  }

  @Test
  final void aNoticeShowsWithItsDeadlineOnItsInstanceAlone() throws CloudException {
    List<String> all = driver.fill(2);
    Optional<Instant> deadline = cloud.giveNotice(all.get(0), Duration.ofHours(1));
    assumeTrue(deadline.isPresent(), "this cloud gives no notice");

    cloud.elapse(LISTING_LAG);
    GroupState state = group.refresh();

    // Every instance of some groups has an end, which is further away.
    assertEquals(
        Set.of(all.get(0)),
        idsOf(state, any -> any.notice().map(Instance.Notice::deadline).equals(deadline)),
        "the instances with the deadline " + deadline.orElseThrow());
    assertShows(all);
  }

  @Test
  final void aPreemptedInstanceIsMarkedUntilItRunsAgain() throws CloudException {
    String spotId = cloud.addSpotGroup(0, 5);
    cloud.elapse(LISTING_LAG);
    restart();
    GroupDriver spot = new GroupDriver(cloud, provider, spotId);
    String taken = spot.fill(2).get(0);
    assumeTrue(cloud.preempt(taken), "this cloud preempts nothing");

    cloud.elapse(LISTING_LAG);
    GroupState state = spot.group().refresh();

    // A cloud may delete the instance instead of keeping it stopped.
    assertEquals(
        idsOf(state, instance -> instance.providerId().equals(taken)),
        idsOf(state, Instance::isPreempted),
        "the preempted instances");
    cloud.heal();
    assertEquals(
        Set.of(),
        idsOf(spot.settle(), any -> any.isPreempted() && any.state() == Instance.State.RUNNING),
        "the instances that run and are still marked as preempted");
  }

  private static Set<String> outdated(GroupState state) {
    return idsOf(state, instance -> instance.drift().isPresent());
  }

  private static Set<String> idsOf(GroupState state, Predicate<Instance> wanted) {
    return state.instances().stream()
        .filter(wanted)
        .map(Instance::providerId)
        .collect(toImmutableSet());
  }
}
