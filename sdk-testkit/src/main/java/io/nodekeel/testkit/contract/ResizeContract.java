package io.nodekeel.testkit.contract;

import static io.nodekeel.api.provider.GroupState.Trait.BEST_EFFORT_WITHDRAWAL;
import static io.nodekeel.testkit.contract.GroupDriver.live;
import static io.nodekeel.testkit.contract.GroupDriver.resize;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.testkit.contract.CloudFixture.Fault;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The tests of {@link NodeGroup#grow} and {@link NodeGroup#withdraw}. */
abstract class ResizeContract extends ContractRig {
  @Test
  final void refusesToGrowBeyondTheMaximum() throws CloudException {
    assertRefused(CloudError.Kind.INVALID, () -> group.grow(resize(0, 6)));

    assertEquals(0, driver.settle().targetSize());
  }

  @Test
  final void refusesToWithdrawBelowTheMinimum() throws CloudException {
    inject(Fault.NO_NEW_INSTANCES);
    GroupDriver other = other();
    other.group().grow(resize(0, 3));
    other.settle();

    assertRefused(CloudError.Kind.INVALID, () -> other.group().withdraw(resize(3, 1)));

    assertEquals(3, other.settle().targetSize());
  }

  @Test
  final void growthShowsAtOnceAndBringsRunningInstances() throws CloudException {
    group.refresh();
    group.grow(resize(0, 5));

    assertEquals(5, group.refresh().targetSize(), "the target size straight after growing");
    assertEquals(
        Collections.nCopies(5, Instance.State.RUNNING),
        driver.settle().instances().stream().map(Instance::state).toList());
  }

  @Test
  final void repeatedGrowthBuysOnce() throws CloudException {
    Resize request = resize(0, 2);
    group.grow(request);
    group.grow(request);
    restart();
    group.grow(request);

    assertEquals(2, live(driver.settle()).size());
  }

  @Test
  final void growthWhoseReplyWasLostBuysOnce() throws CloudException {
    Resize request = resize(0, 2);
    inject(Fault.LOST_REPLIES);
    attempt(() -> group.grow(request));
    cloud.heal();

    group.grow(request);

    assertEquals(2, live(driver.settle()).size());
  }

  @Test
  final void growthFromAnotherSizeIsAConflict() throws CloudException {
    group.refresh();
    new GroupDriver(cloud, connect(), groupId).fill(1);

    assertRefused(CloudError.Kind.CONFLICT, () -> group.grow(resize(0, 3)));

    assertEquals(1, driver.settle().targetSize());
  }

  @Test
  final void withdrawsGrowthThatBroughtNoInstance() throws CloudException {
    List<String> running = driver.fill(2);
    inject(Fault.NO_NEW_INSTANCES);
    group.grow(resize(2, 4));
    driver.settle();

    Resize request = resize(4, 2);
    group.withdraw(request);
    assertEquals(2, group.refresh().targetSize(), "the target size straight after withdrawing");
    group.withdraw(request);

    driver.settleWith(running, BEST_EFFORT_WITHDRAWAL);
  }

  @Test
  final void repeatedAtomicGrowthBuysOnce() throws CloudException {
    Resize request = atomicGrowth(0, 3);
    group.grow(request);
    restart();
    group.grow(request);

    assertEquals(3, live(driver.settle()).size());
  }

  @Test
  final void waitingAtomicGrowthCanBeWithdrawnAfterARestart() throws CloudException {
    Resize request = atomicGrowth(1, 4);
    List<String> running = driver.fill(1);
    inject(Fault.NO_NEW_INSTANCES);
    group.grow(request);
    restart();

    group.withdraw(resize(4, 1));
    cloud.heal();

    driver.settleWith(running, BEST_EFFORT_WITHDRAWAL);
  }

  @Test
  final void refusesToWithdrawAnInstance() throws CloudException {
    List<String> running = driver.fill(2);

    assertRefused(CloudError.Kind.CONFLICT, () -> group.withdraw(resize(2, 1)));

    assertUntouched(driver, running);
  }

  private Resize atomicGrowth(int from, int to) throws CloudException {
    assumeTrue(
        group.refresh().has(GroupState.Trait.ATOMIC_GROWTH), "the group has no atomic growth");
    return resize(from, to).atomically();
  }
}
