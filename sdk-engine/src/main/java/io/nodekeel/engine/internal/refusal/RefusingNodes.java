package io.nodekeel.engine.internal.refusal;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ImmutableSetMultimap;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.engine.internal.placement.NodeSummary;
import io.nodekeel.engine.internal.runtime.Pass;
import io.nodekeel.engine.internal.state.Row;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The nodes on which the scheduler has refused some shape of pod. Without this, a pod that has
 * started on a new node would be evicted to the room that it was refused, again and again.
 */
final class RefusingNodes {
  static final String ROW = "refusing";
  private static final Duration REMEMBERED_FOR = Duration.ofDays(1);

  /** Keeps the journal small. */
  private static final int MOST_STORED_NAMES = 5000;

  private record Refusal(Instant at, ImmutableSet<String> nodes) {}

  /** By the shape's hash code, which can be stored. A collision only keeps a pod from moving. */
  private final Map<Integer, Refusal> byShape = new LinkedHashMap<>();

  void addAll(RefusingNodes other) {
    byShape.putAll(other.byShape);
  }

  /** Notes that the pod is still pending although these nodes are there. */
  void add(PodShape shape, List<NodeView> nodes, Instant now) {
    Refusal earlier = byShape.get(shape.hashCode());
    byShape.put(
        shape.hashCode(),
        new Refusal(
            now,
            nodes.stream()
                .filter(
                    view ->
                        (view.phase() == NodeView.Phase.READY
                                && NodeSummary.of(view).room().accepts(shape))
                            || (earlier != null && earlier.nodes().contains(view.node().name())))
                .map(view -> view.node().name())
                .collect(toImmutableSet())));
  }

  void forget(PodShape shape) {
    byShape.remove(shape.hashCode());
  }

  /** Says whether anything was forgotten. */
  boolean expire(Pass pass) {
    return byShape.values().removeIf(refusal -> pass.isDue(refusal.at().plus(REMEMBERED_FOR)));
  }

  ImmutableSetMultimap<String, Integer> shapesByNode() {
    ImmutableSetMultimap.Builder<String, Integer> shapes = ImmutableSetMultimap.builder();
    byShape.forEach((shape, refusal) -> refusal.nodes().forEach(node -> shapes.put(node, shape)));
    return shapes.build();
  }

  void save(Consumer<Row> rows) {
    int names = 0;
    for (Map.Entry<Integer, Refusal> entry : byShape.entrySet()) {
      Refusal refusal = entry.getValue();
      names += 1 + refusal.nodes().size();
      if (names <= MOST_STORED_NAMES) {
        rows.accept(
            Row.of(
                ROW,
                Stream.concat(Stream.of(entry.getKey(), refusal.at()), refusal.nodes().stream())
                    .toArray()));
      }
    }
  }

  Runnable parse(Row row) {
    int shape = row.number(0);
    Refusal stored = new Refusal(row.instant(1), ImmutableSet.copyOf(row.textsFrom(2)));
    checkArgument(
        stored.at().isBefore(Instant.MAX.minus(REMEMBERED_FOR)), "a refusal at %s", stored.at());
    return () -> byShape.putIfAbsent(shape, stored);
  }
}
