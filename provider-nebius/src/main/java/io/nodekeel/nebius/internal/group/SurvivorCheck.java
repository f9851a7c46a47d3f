package io.nodekeel.nebius.internal.group;

import io.nodekeel.api.provider.CloudException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The last step of a removal: checks that the lower count cost no node that we did not choose, and
 * raises the alarm if it did. A loss that someone else's change may have caused says nothing of how
 * the service picks, and raises none.
 */
final class SurvivorCheck {
  private static final Logger LOG = LoggerFactory.getLogger(SurvivorCheck.class);

  /** A disruption budget can stall the service's own drain without end. */
  private static final Duration LONGEST_WATCH = Duration.ofHours(1);

  private final ClusterCache cache;
  private final GroupEditor editor;
  private final StoredValue<Removal> store;
  private final Clock clock;

  SurvivorCheck(ClusterCache cache, GroupEditor editor, StoredValue<Removal> store, Clock clock) {
    this.cache = cache;
    this.editor = editor;
    this.store = store;
    this.clock = clock;
  }

  /** The group is read first: once it has shed its surplus, any loss shows in the look-up after. */
  void advance(Removal removal) throws CloudException {
    GroupResource before = editor.read();
    Map<String, Vm> vms = cache.lookUp(removal.survivors());
    List<String> lost = removal.survivors().stream().filter(id -> !Vm.isLive(id, vms)).toList();
    // The change that explains a loss may have come between the two reads.
    GroupResource read = lost.isEmpty() ? before : editor.read();
    GroupResource group = editor.corrected(read);
    Removal.Expected expected = removal.expected();
    if (isShrunkByAnother(group, expected)) {
      LOG.info(
          "Node group {} was changed during a removal, so a node that it loses now raises no alarm.",
          group);
      store.clear();
    } else if (!lost.isEmpty()) {
      raiseAlarm(read, lost);
    } else if (removal.survivors().isEmpty()
        || group.hasNoSurplusNodes()
        || removal.isOlderThan(LONGEST_WATCH, clock.instant())) {
      store.clear();
    } else if (expected != null && group.version() > expected.version()) {
      store.write(removal.expecting(group.count(), group.version()));
    }
  }

  private static boolean isShrunkByAnother(
      GroupResource group, Removal.@Nullable Expected expected) {
    return group.autoscaling().isPresent()
        || group.status().getOutdatedNodeCount() > 0
        || (expected != null
            && (group.count() < expected.count() || expected.hasMissedAChangeOf(group)));
  }

  /** Until the label is written, the stored removal keeps the group from shrinking. */
  private void raiseAlarm(GroupResource group, List<String> lost) {
    LOG.error(
        "ALARM: node group {} lost {}, which Nodekeel did not choose. It will not be shrunk again"
            + " until its label {} is removed.",
        group,
        lost,
        GroupResource.ALARM_LABEL);
    try {
      if (group.label(GroupResource.ALARM_LABEL).isEmpty()) {
        editor.raiseAlarm(group, lost.get(0));
      }
      if (editor.read().label(GroupResource.ALARM_LABEL).isPresent()) {
        store.clear();
      }
    } catch (CloudException e) {
      LOG.warn("The alarm's label is yet to be set on {}: {}", group, e.error());
    }
  }
}
