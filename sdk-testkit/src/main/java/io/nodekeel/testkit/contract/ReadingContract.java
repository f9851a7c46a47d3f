package io.nodekeel.testkit.contract;

import static io.nodekeel.testkit.contract.GroupDriver.deletion;
import static io.nodekeel.testkit.contract.GroupDriver.resize;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.testkit.contract.CloudFixture.Fault;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Adds the tests of {@link CloudProvider#nodeGroups} and {@link NodeGroup#refresh}. */
abstract class ReadingContract extends DeletionContract {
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
}
