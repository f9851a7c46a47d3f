package io.nodekeel.engine.internal.group.growth;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Maps;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.engine.Decision;
import io.nodekeel.engine.internal.runtime.Pass;
import io.nodekeel.engine.internal.state.Row;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Counts the machines that the cloud takes back from a group, and says when they are too many. */
public final class MachineLosses {
  static final String ROW = "losses";

  private static final Duration WINDOW = Duration.ofHours(1);
  private static final int FEWEST = 3;

  /** A large Spot group always loses a few. */
  private static final double LEAST_SHARE = 0.2;

  private static final Duration AVOIDED_FOR = Duration.ofMinutes(30);

  private final String groupId;

  /** Instances that a listing showed as lost, and that our own deletions may yet explain. */
  private final Set<String> suspected = new LinkedHashSet<>();

  private final List<Instant> losses = new ArrayList<>();
  private int uncounted;
  private int sizeBefore;
  private Instant avoidedUntil = Instant.MIN;

  MachineLosses(String groupId) {
    this.groupId = groupId;
  }

  /**
   * Compares two listings. Only of a Spot group is it assumed that a machine which stops or
   * vanishes was taken back. One that is being deleted was deleted on purpose.
   */
  public void compare(List<Instance> before, List<Instance> after, boolean spot) {
    if (!spot && after.stream().noneMatch(Instance::isPreempted)) {
      return;
    }
    Map<String, Instance> latest = Maps.uniqueIndex(after, Instance::providerId);
    sizeBefore = 0;
    for (Instance old : before) {
      sizeBefore += old.state() == Instance.State.DELETING ? 0 : 1;
      if (isLost(old, latest.get(old.providerId()), spot)) {
        suspected.add(old.providerId());
      }
    }
  }

  /** Notes a loss that no listing will show. */
  public void add() {
    uncounted++;
  }

  /** Counts the losses since the last call, other than those that {@code ours} explains. */
  public void count(Predicate<String> ours, Pass pass) {
    if (suspected.isEmpty() && uncounted == 0) {
      return;
    }
    Instant now = pass.now();
    int lost = uncounted + (int) suspected.stream().filter(ours.negate()).count();
    suspected.clear();
    uncounted = 0;
    losses.removeIf(at -> !at.plus(WINDOW).isAfter(now));
    losses.addAll(Collections.nCopies(lost, now));
    if (lost > 0 && losses.size() >= Math.max(FEWEST, LEAST_SHARE * sizeBefore)) {
      boolean begins = !avoidedUntil.isAfter(now);
      avoidedUntil = now.plus(AVOIDED_FOR);
      if (begins) {
        pass.announce(
            Decision.Kind.BACK_OFF,
            groupId,
            losses.size(),
            Reason.of(
                Reason.Code.LOSING_MACHINES,
                "Group "
                    + groupId
                    + " has lost "
                    + losses.size()
                    + " machines within an hour, so until "
                    + avoidedUntil
                    + " it is used only where no other group will do."));
      }
    }
  }

  public boolean areTooMany(Pass pass) {
    return !pass.isDue(avoidedUntil);
  }

  void save(Consumer<Row> rows) {
    ImmutableMultiset.copyOf(losses)
        .forEachEntry(
            (at, count) ->
                rows.accept(
                    Row.of(ROW, groupId, at, count, avoidedUntil.equals(at.plus(AVOIDED_FOR)))));
  }

  static Consumer<MachineLosses> parse(Row row) {
    Instant at = row.instant(1);
    int count = row.number(2);
    boolean avoided = Boolean.parseBoolean(row.text(3));
    checkArgument(
        count > 0
            && count <= UpcomingNodes.LARGEST_STORED_ORDER
            && at.isBefore(Instant.MAX.minus(WINDOW)),
        "a loss of %s machines at %s",
        count,
        at);
    return restored -> {
      if (!restored.losses.contains(at)) {
        restored.losses.addAll(Collections.nCopies(count, at));
      }
      if (avoided) {
        restored.avoidedUntil = Comparators.max(restored.avoidedUntil, at.plus(AVOIDED_FOR));
      }
    };
  }

  private static boolean isLost(Instance old, @Nullable Instance latest, boolean spot) {
    if (old.isPreempted() || old.state() == Instance.State.DELETING || (spot && isDown(old))) {
      return false;
    }
    return (latest != null && latest.isPreempted())
        || (spot && old.state() == Instance.State.RUNNING && (latest == null || isDown(latest)));
  }

  private static boolean isDown(Instance instance) {
    return instance.state() == Instance.State.STOPPED
        || instance.state() == Instance.State.REPAIRING;
  }
}
