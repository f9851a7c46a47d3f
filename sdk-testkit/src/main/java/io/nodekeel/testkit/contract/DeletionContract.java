package io.nodekeel.testkit.contract;

import static io.nodekeel.api.provider.GroupState.Trait.BEST_EFFORT_DELETION;
import static io.nodekeel.testkit.contract.GroupDriver.deletion;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.collect.Sets;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.testkit.contract.CloudFixture.Fault;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Adds the tests of {@link NodeGroup#delete}. */
abstract class DeletionContract extends ResizeContract {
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
    GroupDriver other = other();
    List<String> foreign = other.fill(3);

    Map<String, CloudError> refused =
        group.delete(deletion(own.get(0), foreign.get(0), own.get(1)));

    assertEquals(Set.of(foreign.get(0)), refused.keySet());
    driver.settleWith(own.subList(2, 3), BEST_EFFORT_DELETION);
    assertUntouched(other, foreign);
  }
}
