package io.nodekeel.simulator.internal.workload;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import com.google.common.collect.Range;
import com.google.common.collect.RangeMap;
import com.google.common.collect.TreeRangeMap;
import io.nodekeel.api.config.Spelling;
import io.nodekeel.simulator.InputException;
import io.nodekeel.simulator.internal.csv.Columns;
import io.nodekeel.simulator.internal.csv.Table;
import io.nodekeel.simulator.internal.csv.TableRow;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads {@code nodes.csv}. */
public final class NodesFile {
  static final Columns COLUMNS =
      new Columns(
          List.of("name", "group", "from_s", "until_s"),
          List.of("price_per_hour"),
          Set.of("from_s", "until_s", "price_per_hour"));

  private final Map<String, GroupSpec> groups;

  /** A name may come back, but not while its last node is still there. */
  private final Map<String, RangeMap<Duration, Long>> linesByName = new HashMap<>();

  private NodesFile(List<GroupSpec> groups) {
    this.groups = Maps.uniqueIndex(groups, GroupSpec::name);
  }

  public static ImmutableList<RecordedNode> read(Path file, List<GroupSpec> groups) {
    ImmutableList<RecordedNode> nodes = Table.read(file, COLUMNS, new NodesFile(groups)::node);
    if (nodes.isEmpty()) {
      throw new InputException(file + ": there is no node under the header");
    }
    return nodes;
  }

  private RecordedNode node(TableRow row) {
    GroupSpec group = groups.get(row.value("group", Fields::name));
    if (group == null) {
      throw row.problem(
          "group",
          "the groups file has no such group"
              + Spelling.suggestion(row.text("group"), groups.keySet()));
    }
    Duration from = Fields.seconds(row, "from_s");
    Duration until = Fields.seconds(row, "until_s");
    if (until.compareTo(from) < 0) {
      throw row.problem("until_s", "it is before from_s");
    }
    refuseOverlap(row, Range.closedOpen(from, until));
    // A cloud bills a node while it boots, as a replay does, but a cluster sees it only afterwards.
    return new RecordedNode(
        group, Comparators.max(Duration.ZERO, from.minus(group.boot())), until, price(row, group));
  }

  private static double price(TableRow row, GroupSpec group) {
    if (!row.has("price_per_hour")) {
      return group.pricePerHour().orElse(0);
    } else if (group.pricePerHour().isEmpty()) {
      throw row.problem(
          "price_per_hour", "the groups have no prices to compare it with; fill those in");
    }
    return row.decimal("price_per_hour", Limits.AMOUNT).doubleValue();
  }

  private void refuseOverlap(TableRow row, Range<Duration> life) {
    RangeMap<Duration, Long> lines =
        linesByName.computeIfAbsent(row.value("name", Fields::name), name -> TreeRangeMap.create());
    Collection<Long> others = lines.subRangeMap(life).asMapOfRanges().values();
    if (!others.isEmpty()) {
      throw row.problem(
          "name", "line " + others.iterator().next() + " has the same node at the same time");
    }
    lines.put(life, row.line());
  }
}
