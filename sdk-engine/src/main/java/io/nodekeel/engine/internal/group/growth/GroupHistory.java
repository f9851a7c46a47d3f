package io.nodekeel.engine.internal.group.growth;

import io.nodekeel.api.config.Settings;
import io.nodekeel.engine.internal.group.template.GroupTemplate;
import io.nodekeel.engine.internal.state.Row;
import java.util.Optional;
import java.util.function.Consumer;

/** What the engine remembers about a group, whether or not the group has been discovered yet. */
public record GroupHistory(
    Backoff backoff,
    UpcomingNodes upcomingNodes,
    CapacityShortage shortage,
    MachineLosses losses,
    BootTime bootTime,
    GroupTemplate template) {
  public GroupHistory(String groupId, Settings settings) {
    this(
        new Backoff(groupId, settings),
        new UpcomingNodes(groupId),
        new CapacityShortage(groupId),
        new MachineLosses(groupId),
        new BootTime(groupId),
        new GroupTemplate(groupId));
  }

  public void save(Consumer<Row> rows) {
    backoff.save(rows);
    upcomingNodes.save(rows);
    shortage.save(rows);
    losses.save(rows);
    bootTime.save(rows);
    template.save(rows);
  }

  /** Empty for a row that is not about a group. The first field of the others is the group's id. */
  public static Optional<Consumer<GroupHistory>> parse(Row row) {
    switch (row.type()) {
      case Backoff.ROW -> {
        Consumer<Backoff> restore = Backoff.parse(row);
        return Optional.of(history -> restore.accept(history.backoff));
      }
      case UpcomingNodes.ORDER_ROW, UpcomingNodes.INSTANCE_ROW -> {
        Consumer<UpcomingNodes> restore = UpcomingNodes.parse(row);
        return Optional.of(history -> restore.accept(history.upcomingNodes));
      }
      case CapacityShortage.ROW -> {
        Consumer<CapacityShortage> restore = CapacityShortage.parse(row);
        return Optional.of(history -> restore.accept(history.shortage));
      }
      case MachineLosses.ROW -> {
        Consumer<MachineLosses> restore = MachineLosses.parse(row);
        return Optional.of(history -> restore.accept(history.losses));
      }
      case BootTime.ROW -> {
        Consumer<BootTime> restore = BootTime.parse(row);
        return Optional.of(history -> restore.accept(history.bootTime));
      }
      default -> {
        return GroupTemplate.parse(row).map(restore -> history -> restore.accept(history.template));
      }
    }
  }
}
