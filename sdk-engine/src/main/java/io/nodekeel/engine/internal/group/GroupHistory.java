package io.nodekeel.engine.internal.group;

import io.nodekeel.api.config.Settings;
import io.nodekeel.engine.internal.state.Row;
import io.nodekeel.engine.internal.template.GroupTemplate;
import java.util.Optional;
import java.util.function.Consumer;

/** What the engine remembers about a group, whether or not the group has been discovered yet. */
record GroupHistory(Backoff backoff, Arrivals arrivals, Shortage shortage, GroupTemplate template) {
  GroupHistory(String groupId, Settings settings) {
    this(
        new Backoff(groupId, settings),
        new Arrivals(groupId),
        new Shortage(groupId),
        new GroupTemplate(groupId));
  }

  void save(Consumer<Row> rows) {
    backoff.save(rows);
    arrivals.save(rows);
    shortage.save(rows);
    template.save(rows);
  }

  /** Empty for a row that is not about a group. The first field of the others is the group's id. */
  static Optional<Consumer<GroupHistory>> parse(Row row) {
    switch (row.type()) {
      case Backoff.ROW -> {
        Consumer<Backoff> restore = Backoff.parse(row);
        return Optional.of(history -> restore.accept(history.backoff));
      }
      case Arrivals.ORDER_ROW, Arrivals.INSTANCE_ROW -> {
        Consumer<Arrivals> restore = Arrivals.parse(row);
        return Optional.of(history -> restore.accept(history.arrivals));
      }
      case Shortage.ROW -> {
        Consumer<Shortage> restore = Shortage.parse(row);
        return Optional.of(history -> restore.accept(history.shortage));
      }
      default -> {
        return GroupTemplate.parse(row).map(restore -> history -> restore.accept(history.template));
      }
    }
  }
}
