package io.nodekeel.engine.internal.placement;

import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.ClusterSnapshot;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * The evictions of the last day, followed from each pod to its successor. Immutable. A successor
 * has its predecessor's id, or its shape and a creation time just after the eviction; a pod that
 * merely looks like one is moved less often than it could be.
 */
public final class MoveHistory {

  public static final MoveHistory NONE = new MoveHistory(ImmutableList.of());

  /** How long a move is remembered. */
  public static final Duration SPAN = Duration.ofDays(1);

  private static final Duration SUCCEEDED_WITHIN = Duration.ofMinutes(1);

  /**
   * One eviction.
   *
   * @param times those of the pod's predecessors, and last its own
   */
  public record Move(String podId, int shapeHash, ImmutableList<Instant> times) {
    public Instant at() {
      return times.get(times.size() - 1);
    }
  }

  /** A snapshot that carries it. */
  public interface Carrier {
    MoveHistory moveHistory();
  }

  private final ImmutableList<Move> moves;
  private final Map<Integer, MoveHistory> frequent = new HashMap<>();
  private final Supplier<ListMultimap<String, Move>> byPod;

  /** By the second in which they were made. */
  private final Supplier<NavigableMap<Long, List<Move>>> bySecond;

  public MoveHistory(ImmutableList<Move> moves) {
    this.moves = moves;
    byPod = Suppliers.memoize(() -> Multimaps.index(moves, Move::podId));
    bySecond =
        Suppliers.memoize(
            () ->
                moves.stream()
                    .collect(
                        Collectors.groupingBy(
                            move -> move.at().getEpochSecond(),
                            TreeMap::new,
                            Collectors.toList())));
  }

  public static MoveHistory of(ClusterSnapshot snapshot) {
    return snapshot instanceof Carrier carrier ? carrier.moveHistory() : NONE;
  }

  /** The history of the pods that have been moved so often or more, which are few. */
  public synchronized MoveHistory ofPodsMoved(int times) {
    return frequent.computeIfAbsent(
        times,
        key ->
            new MoveHistory(
                moves.stream()
                    .filter(move -> move.times().size() >= times)
                    .collect(toImmutableList())));
  }

  public ImmutableList<Move> moves() {
    return moves;
  }

  /** When the pod's predecessors were evicted within the last day, the earliest first. */
  public List<Instant> timesMoved(Pod pod, Instant now) {
    List<Instant> most = List.of();
    for (Move move : mayPrecede(pod)) {
      if (move.shapeHash() == pod.shape().hashCode() && precedes(move, pod)) {
        List<Instant> times =
            move.times().stream().filter(time -> time.plus(SPAN).isAfter(now)).toList();
        most = times.size() >= most.size() ? times : most;
      }
    }
    return most;
  }

  private Iterable<Move> mayPrecede(Pod pod) {
    long created = pod.createdAt().getEpochSecond();
    long earliest = created - SUCCEEDED_WITHIN.toSeconds();
    Long second = bySecond.get().ceilingKey(earliest);
    return second == null || second > created
        ? byPod.get().get(pod.id())
        : Iterables.concat(
            Iterables.concat(bySecond.get().subMap(earliest, true, created, true).values()),
            byPod.get().get(pod.id()));
  }

  /** The API server gives creation times in whole seconds. */
  private static boolean precedes(Move move, Pod pod) {
    return move.podId().equals(pod.id())
        || (!pod.createdAt().isBefore(move.at().truncatedTo(ChronoUnit.SECONDS))
            && pod.createdAt().isBefore(move.at().plus(SUCCEEDED_WITHIN)));
  }
}
