package io.nodekeel.testkit.contract;

import static io.nodekeel.api.provider.GroupState.Trait.BEST_EFFORT_DELETION;
import static io.nodekeel.api.provider.GroupState.Trait.BEST_EFFORT_WITHDRAWAL;
import static io.nodekeel.testkit.contract.Driver.deletion;
import static io.nodekeel.testkit.contract.Driver.live;
import static io.nodekeel.testkit.contract.Driver.resize;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.base.Throwables;
import com.google.common.collect.Sets;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.testkit.contract.CloudFixture.Fault;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.function.Executable;

/**
 * What the engine relies on in a provider. Extend it in a JUnit 5 test class:
 *
 * <pre>{@code
 * class AcmeContractTest extends ProviderContract {
 *   protected CloudFixture newCloud() {
 *     return new AcmeFixture();
 *   }
 * }
 * }</pre>
 */
@Timeout(value = 2, unit = TimeUnit.MINUTES)
@SuppressWarnings("NullAway.Init") // JUnit runs the set-up first.
public abstract class ProviderContract {
  private static final Duration LISTING_LAG = Duration.ofMinutes(5);

  private final List<CloudProvider> providers = new ArrayList<>();
  private CloudFixture cloud;
  private String groupId;
  private String otherGroupId;
  private CloudProvider provider;
  private Driver driver;
  private NodeGroup group;

  protected ProviderContract() {}

  /** A new cloud without groups. The suite closes it. */
  protected abstract CloudFixture newCloud() throws Exception;

  @BeforeEach
  final void startCloud() throws Exception {
    cloud = newCloud();
    groupId = cloud.addGroup(0, 5);
    otherGroupId = cloud.addGroup(2, 4);
    restart();
  }

  @AfterEach
  final void stopCloud() {
    try {
      providers.forEach(CloudProvider::close);
    } finally {
      if (cloud != null) {
        cloud.close();
      }
    }
  }

  @Test
  final void listsJustTheGroupsThatAreOptedIn() throws CloudException {
    cloud.addForeignGroup();
    cloud.elapse(LISTING_LAG);
    restart();

    assertEquals(
        Stream.of(groupId, otherGroupId).sorted().toList(),
        provider.nodeGroups().stream().map(NodeGroup::id).sorted().toList());
  }

  @Test
  final void reportsTheBounds() throws CloudException {
    GroupState state = other().group().refresh();

    assertEquals(List.of(2, 4), List.of(state.minSize(), state.maxSize()));
  }

  @Test
  final void refusesToGrowBeyondTheMaximum() throws CloudException {
    assertRefused(CloudError.Kind.INVALID, () -> group.grow(resize(0, 6)));

    assertEquals(0, driver.settle().targetSize());
  }

  @Test
  final void refusesToWithdrawBelowTheMinimum() throws CloudException {
    inject(Fault.NO_NEW_INSTANCES);
    Driver other = other();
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
    new Driver(cloud, connect(), groupId).fill(1);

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

  @Test
  final void deletesTheNamedInstance() throws CloudException {
    List<String> all = driver.fill(3);

    assertEquals(Map.of(), group.delete(deletion(all.get(1))));

    assertShows(List.of(all.get(0), all.get(2)));
    driver.settleWith(List.of(all.get(0), all.get(2)), BEST_EFFORT_DELETION);
  }

  @Test
  final void shrinksToZeroAndGrowsAgain() throws CloudException {
    List<String> all = driver.fill(2);

    assertEquals(Map.of(), group.delete(deletion(all.get(0), all.get(1))));

    driver.settleWith(List.of(), BEST_EFFORT_DELETION);
    assertTrue(Collections.disjoint(all, driver.fill(1)), "a deleted instance is back");
  }

  @Test
  final void repeatedDeletionLowersTheTargetOnce() throws CloudException {
    List<String> all = driver.fill(3);
    Deletion request = deletion(all.get(0));

    assertEquals(Map.of(), group.delete(request));
    assertEquals(Map.of(), group.delete(request));
    driver.settleWith(all.subList(1, 3), BEST_EFFORT_DELETION);
    assertEquals(Map.of(), group.delete(deletion(all.get(0))), "an instance that is gone");

    assertEquals(2, driver.settle().targetSize());
  }

  @Test
  final void deletionOutlivesARestart() throws CloudException {
    List<String> all = driver.fill(3);
    assertEquals(Map.of(), group.delete(deletion(all.get(2))));

    restart();

    driver.settleWith(all.subList(0, 2), BEST_EFFORT_DELETION);
  }

  @Test
  final void deletionWhoseReplyWasLostLowersTheTargetOnce() throws CloudException {
    List<String> all = driver.fill(3);
    Deletion request = deletion(all.get(0));
    inject(Fault.LOST_REPLIES);
    attempt(() -> group.delete(request));
    cloud.heal();
    restart();

    assertEquals(Map.of(), group.delete(request));

    driver.settleWith(all.subList(1, 3), BEST_EFFORT_DELETION);
  }

  @Test
  final void aPartialFailureLowersTheTargetByThoseDeleted() throws CloudException {
    List<String> all = driver.fill(4);
    assumeTrue(cloud.refuseDeletionOf(all.get(1)), "this cloud never refuses a deletion");

    Map<String, CloudError> refused = group.delete(deletion(all.get(0), all.get(1), all.get(2)));

    // A provider may stop at the first failure, or learn of it only after accepting the request.
    assertTrue(all.subList(1, 3).containsAll(refused.keySet()), "refused: " + refused);
    assertTrue(refused.isEmpty() || refused.containsKey(all.get(1)), "refused: " + refused);
    Set<String> kept = Sets.union(refused.keySet(), Set.of(all.get(1), all.get(3)));
    if (!refused.isEmpty()) {
      assertShows(kept);
    }
    driver.settleWith(kept, BEST_EFFORT_DELETION);
  }

  @Test
  final void refusesAnInstanceOfAnotherGroup() throws CloudException {
    List<String> own = driver.fill(3);
    Driver other = other();
    List<String> foreign = other.fill(3);

    Map<String, CloudError> refused =
        group.delete(deletion(own.get(0), foreign.get(0), own.get(1)));

    assertEquals(Set.of(foreign.get(0)), refused.keySet());
    driver.settleWith(own.subList(2, 3), BEST_EFFORT_DELETION);
    assertUntouched(other, foreign);
  }

  @Test
  final void aStaleListingDoesNotUndoGrowth() throws CloudException {
    driver.fill(1);
    inject(Fault.STALE_LISTINGS);

    group.grow(resize(1, 3));
    cloud.elapse(Duration.ofSeconds(10));

    assertEquals(3, group.refresh().targetSize());
  }

  @Test
  final void aStaleListingDoesNotUndoDeletion() throws CloudException {
    List<String> all = driver.fill(2);
    inject(Fault.STALE_LISTINGS);

    assertEquals(Map.of(), group.delete(deletion(all.get(0))));
    cloud.elapse(Duration.ofSeconds(10));

    assertShows(all.subList(1, 2));
  }

  @Test
  final void aListingThatFailsHalfwayIsNotShown() throws CloudException {
    List<String> all = driver.fill(5);
    inject(Fault.BROKEN_LISTINGS);

    for (int minute = 0; minute < 5; minute++) {
      cloud.elapse(Duration.ofMinutes(1));
      attempt(() -> assertShows(all));
    }

    cloud.heal();
    assertUntouched(driver, all);
  }

  @Test
  final void readingChangesNothing() throws CloudException {
    List<String> all = driver.fill(3);
    assertEquals(Map.of(), group.delete(deletion(all.get(0))));
    cloud.elapse(Duration.ofMinutes(2));
    List<Integer> targets = List.of(driver.cloudTarget(), cloud.targetSize(otherGroupId));

    for (NodeGroup listed : connect().nodeGroups()) {
      listed.refresh();
    }

    assertEquals(targets, List.of(driver.cloudTarget(), cloud.targetSize(otherGroupId)));
  }

  @Test
  final void groupsMayBeCalledConcurrently() throws Exception {
    List<String> ids = IntStream.range(0, 4).mapToObj(i -> cloud.addGroup(0, 5)).toList();
    cloud.elapse(LISTING_LAG);
    restart();
    CyclicBarrier together = new CyclicBarrier(ids.size());
    List<Callable<Integer>> callers = new ArrayList<>();
    for (String id : ids) {
      callers.add(
          () -> {
            together.await();
            NodeGroup own = new Driver(cloud, provider, id).group();
            own.grow(resize(0, 1 + ids.indexOf(id)));
            own.advance();
            return own.refresh().targetSize();
          });
    }
    List<Integer> shown = new ArrayList<>();
    ExecutorService threads = Executors.newFixedThreadPool(ids.size());
    try {
      for (Future<Integer> result : threads.invokeAll(callers)) {
        shown.add(result.get());
      }
    } finally {
      threads.shutdownNow();
    }

    assertEquals(List.of(1, 2, 3, 4), shown);
    driver.settle();
    assertEquals(shown, ids.stream().map(id -> cloud.instances(id).size()).toList());
  }

  @Test
  final void secretsStayOutOfMessages() throws CloudException {
    assumeTrue(!cloud.secrets().isEmpty(), "this cloud has no secrets");
    List<String> shown = new ArrayList<>();
    shown.add(provider + " " + group + " " + group.refresh());
    inject(Fault.REFUSED_CREDENTIALS);
    cloud.elapse(Duration.ofHours(1));

    for (Executable call : List.<Executable>of(group::refresh, () -> group.grow(resize(0, 1)))) {
      CloudException refusal = assertRefused(CloudError.Kind.DENIED, call);
      shown.add(Throwables.getStackTraceAsString(refusal));
    }

    for (String secret : cloud.secrets()) {
      assertTrue(shown.stream().noneMatch(text -> text.contains(secret)), "a secret is shown");
    }
  }

  @Test
  final void closingChangesNothingAndMayBeRepeated() throws CloudException {
    List<String> all = driver.fill(2);

    provider.close();
    provider.close();

    restart();
    assertUntouched(driver, all);
  }

  private CloudProvider connect() {
    CloudProvider connected = cloud.connect();
    providers.add(connected);
    return connected;
  }

  /** Leaves the old provider open, as a crash would. */
  private void restart() throws CloudException {
    provider = connect();
    driver = new Driver(cloud, provider, groupId);
    group = driver.group();
  }

  private Driver other() throws CloudException {
    return new Driver(cloud, provider, otherGroupId);
  }

  private Resize atomicGrowth(int from, int to) throws CloudException {
    assumeTrue(
        group.refresh().has(GroupState.Trait.ATOMIC_GROWTH), "the group has no atomic growth");
    return resize(from, to).atomically();
  }

  private void inject(Fault fault) {
    assumeTrue(cloud.inject(fault), "this cloud cannot have the fault " + fault);
  }

  private void assertShows(Collection<String> providerIds) throws CloudException {
    GroupState state = group.refresh();
    assertEquals(providerIds.size(), state.targetSize(), "the target size shown");
    assertEquals(Set.copyOf(providerIds), live(state), "the instances shown");
  }

  private static void assertUntouched(Driver of, List<String> providerIds) throws CloudException {
    assertEquals(providerIds.size(), of.settle().targetSize(), "the target size");
    assertEquals(Set.copyOf(providerIds), of.cloudInstances(), "the instances");
  }

  private static CloudException assertRefused(CloudError.Kind kind, Executable call) {
    CloudException refusal = assertThrows(CloudException.class, call);
    assertEquals(kind, refusal.error().kind(), "the kind of error");
    return refusal;
  }

  /** Makes a call that may overcome a fault, or fail in a way that has it repeated. */
  private static void attempt(Call call) {
    try {
      call.make();
    } catch (CloudException e) {
      assertTrue(e.error().kind().isRetryable(), "a passing fault gave " + e.error().kind());
    }
  }

  @FunctionalInterface
  private interface Call {
    void make() throws CloudException;
  }
}
