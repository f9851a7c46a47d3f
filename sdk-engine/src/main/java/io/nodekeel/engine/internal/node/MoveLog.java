package io.nodekeel.engine.internal.node;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.engine.internal.placement.MoveHistory;
import io.nodekeel.engine.internal.state.Journal;
import io.nodekeel.engine.internal.state.Row;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps the {@link MoveHistory} up to date, and across restarts. */
public final class MoveLog implements Journal.Section {

  private static final String ROW = "moved";

  /** The journal has room for about so many. Beyond that the oldest are forgotten. */
  private static final int MOST = 10_000;

  private final Deque<MoveHistory.Move> moves = new ArrayDeque<>();

  /** One for each move, in the same order. */
  private final Deque<Row> rows = new ArrayDeque<>();

  private @Nullable MoveHistory history = MoveHistory.NONE;

  public MoveHistory history() {
    if (history == null) {
      history = new MoveHistory(ImmutableList.copyOf(moves));
    }
    return history;
  }

  void evicted(List<Pod> pods, Instant at) {
    MoveHistory before = history();
    for (Pod pod : pods) {
      add(
          new MoveHistory.Move(
              pod.id(),
              pod.shape().hashCode(),
              ImmutableList.<Instant>builder().addAll(before.timesMoved(pod, at)).add(at).build()));
    }
  }

  private void add(MoveHistory.Move move) {
    moves.add(move);
    rows.add(
        Row.of(
            ROW,
            Stream.concat(Stream.of(move.podId(), move.shapeHash()), move.times().stream())
                .toArray()));
    while (moves.size() > MOST
        || moves.getFirst().at().plus(MoveHistory.SPAN).isBefore(move.at())) {
      moves.removeFirst();
      rows.removeFirst();
    }
    history = null;
  }

  @Override
  public void save(Consumer<Row> saved) {
    rows.forEach(saved);
  }

  @Override
  public Runnable parse(Row row) {
    if (!row.type().equals(ROW)) {
      return () -> {};
    }
    MoveHistory.Move move =
        new MoveHistory.Move(
            row.text(0),
            row.number(1),
            row.textsFrom(2).stream().map(Instant::parse).collect(toImmutableList()));
    checkArgument(!move.times().isEmpty(), "a move has no time");
    return () -> add(move);
  }
}
