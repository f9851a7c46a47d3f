package io.nodekeel.engine.internal.group.growth;

import static com.google.common.base.Preconditions.checkArgument;

import io.nodekeel.engine.internal.runtime.Pass;
import io.nodekeel.engine.internal.state.Row;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Consumer;

/**
 * The size of the last request that the cloud could not fill, so that the next can be smaller.
 * Repeating an all-or-nothing request would fail for as long as one machine is missing.
 */
public final class CapacityShortage {
  static final String ROW = "shortage";
  private static final Duration FORGOTTEN_AFTER = Duration.ofHours(1);

  private final String groupId;

  /** The nodes of the last request that have not arrived. */
  private int outstanding;

  private int tooMany;
  private Instant since = Instant.MIN;

  CapacityShortage(String groupId) {
    this.groupId = groupId;
  }

  public void requested(int nodes) {
    outstanding = nodes;
  }

  public void delivered() {
    outstanding = Math.max(0, outstanding - 1);
    tooMany = Math.max(0, tooMany - 1);
  }

  /**
   * Notes a failure, and says whether a smaller request is left to try.
   *
   * @param ordered the nodes that the group's target still lacks, which outlive a restart
   */
  public boolean failed(int ordered, Instant now) {
    int before = tooMany;
    tooMany = Math.max(outstanding, ordered);
    since = now;
    return tooMany > 1 && (before == 0 || tooMany < before);
  }

  /** 0 if no shortage is known. */
  public int tooMany(Pass pass) {
    if (tooMany > 0 && pass.isDue(since.plus(FORGOTTEN_AFTER))) {
      tooMany = 0;
    }
    return tooMany;
  }

  void save(Consumer<Row> rows) {
    if (tooMany > 0) {
      rows.accept(Row.of(ROW, groupId, since, tooMany));
    }
  }

  static Consumer<CapacityShortage> parse(Row row) {
    Instant storedSince = row.instant(1);
    int stored = row.number(2);
    checkArgument(
        stored > 0 && storedSince.isBefore(Instant.MAX.minus(FORGOTTEN_AFTER)),
        "a shortage of %s nodes since %s",
        stored,
        storedSince);
    return shortage -> {
      if (shortage.tooMany == 0) {
        shortage.tooMany = stored;
        shortage.since = storedSince;
      }
    };
  }
}
