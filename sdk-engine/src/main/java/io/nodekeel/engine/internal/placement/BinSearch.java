package io.nodekeel.engine.internal.placement;

import io.nodekeel.api.cluster.PodShape;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the bin that a bin-packing scheduler would choose, with less work the more often it is
 * asked.
 */
final class BinSearch {
  /** Scanning every bin this many times costs about as much as sorting them. */
  private static final int SCANS_BEFORE_INDEX = 24;

  /** Fewer bins than this are never worth sorting, nor is a list of their candidates. */
  private static final int FEW_BINS = 64;

  /** Bounds the memory of the lists of candidates, which would grow with shapes times bins. */
  private static final int MOST_CANDIDATES = 2_000_000;

  /** What one step through the index costs, in looks at a bin. */
  private static final int STEP_EFFORT = 4;

  /** The bins that pods of one shape could ever go on, found once for all such pods. */
  private static final class Candidates {
    final List<Bin> bins = new ArrayList<>();
    int scanned;
    @Nullable Bin lastScanned;
  }

  /** One search of the index. It stops where a scan of the pod's own candidates would be faster. */
  private final class Walk implements Predicate<Bin> {
    final PodShape shape;
    final Predicate<Bin> allowed;
    int misfits;

    Walk(PodShape shape, Predicate<Bin> allowed) {
      this.shape = shape;
      this.allowed = allowed;
    }

    @Override
    public boolean test(Bin bin) {
      effort.add(STEP_EFFORT);
      return bin.room.accepts(shape) ? allowed.test(bin) : ++misfits == FEW_BINS;
    }

    boolean gaveUp() {
      return misfits >= FEW_BINS;
    }
  }

  private final List<Bin> bins;
  private final int existingCount;
  private final Effort effort;
  private final TightnessIndex existing;
  private final TightnessIndex added;
  private final Set<PodShape> scannedOnce = new HashSet<>();
  private final Map<PodShape, Candidates> candidates = new HashMap<>();
  private final Map<PodShape, Optional<String>> claimErrors = new HashMap<>();
  private int candidateCount;
  private long binsScanned;

  /** {@code bins} is the fleet's own list: the nodes that exist, then the others. */
  BinSearch(List<Bin> bins, int existingCount, Effort effort) {
    this.effort = effort;
    existing = new TightnessIndex(bins, /* ofExisting= */ true);
    added = new TightnessIndex(bins, /* ofExisting= */ false);
    this.bins = bins;
    this.existingCount = existingCount;
  }

  /** Changes a bin's room, and whether it is open. */
  void update(Bin bin, Room room, boolean open) {
    TightnessIndex index = bin.exists() ? existing : added;
    index.remove(bin);
    bin.room = room;
    bin.open = open;
    index.add(bin);
  }

  /** Call it when some bin's largest room has changed. */
  void forgetCandidates() {
    candidates.clear();
    candidateCount = 0;
  }

  /** The bins that had room for the shape before anything was placed, in the fleet's order. */
  List<Bin> candidates(PodShape shape) {
    if (candidateCount > MOST_CANDIDATES) {
      forgetCandidates();
    }
    Candidates known = candidates.computeIfAbsent(shape, key -> new Candidates());
    // Added bins that were rolled back since the last look are forgotten.
    while (known.lastScanned != null && !known.lastScanned.exists() && !known.lastScanned.present) {
      if (!known.bins.isEmpty()
          && known.bins.get(known.bins.size() - 1).equals(known.lastScanned)) {
        known.bins.remove(known.bins.size() - 1);
      }
      known.lastScanned = known.lastScanned.previous;
      known.scanned--;
    }
    for (;
        known.scanned < bins.size() && shape.unevaluatedConstraint().isEmpty();
        known.scanned++) {
      Bin bin = bins.get(known.scanned);
      known.lastScanned = bin;
      effort.add(1);
      if (bin.largestRoom.accepts(shape)) {
        known.bins.add(bin);
        candidateCount++;
      }
    }
    return known.bins;
  }

  /** On which node the pod's claims cannot be evaluated, and why, if there is one. */
  Optional<String> claimError(PodShape shape) {
    return shape.deviceClaims().isEmpty()
        ? Optional.empty()
        : claimErrors.computeIfAbsent(
            shape,
            key ->
                bins.subList(0, existingCount).stream()
                    .filter(bin -> bin.initialRoom.shape().admits(shape))
                    .flatMap(
                        bin ->
                            bin
                                .initialRoom
                                .claimError(shape)
                                .map(error -> "on node " + bin.name() + " (" + error + ")")
                                .stream())
                    .findFirst());
  }

  /** {@code existingFirst} if any node that exists is better than one that does not. */
  @Nullable Bin tightest(PodShape shape, Predicate<Bin> allowed, boolean existingFirst) {
    if (isIndexed(shape)) {
      Walk walk = new Walk(shape, allowed);
      Bin old = existing.first(shape, walk);
      if (old != null && existingFirst && !walk.gaveUp()) {
        return old;
      }
      // Claims may be met by devices that do not count as free GPUs.
      if (!walk.gaveUp() && shape.deviceClaims().isEmpty()) {
        Bin other = added.first(shape, walk);
        if (!walk.gaveUp()) {
          return old == null || (other != null && other.room.isTighterThan(old.room, shape))
              ? other
              : old;
        }
      }
    }
    Bin best = null;
    for (Bin bin : toScan(shape)) {
      if (existingFirst && best != null && best.exists() && !bin.exists()) {
        break;
      }
      if (bin.open
          && bin.room.hasRoomFor(shape)
          && (best == null || bin.room.isTighterThan(best.room, shape))
          && bin.room.shape().admits(shape)
          && allowed.test(bin)) {
        best = bin;
      }
    }
    return best;
  }

  /** The open bins that take such a pod now, in the fleet's order. */
  Iterable<Bin> accepting(PodShape shape) {
    Predicate<Bin> takes = bin -> bin.open && bin.room.accepts(shape);
    if (!isIndexed(shape) || shape.deviceClaims().isPresent()) {
      return toScan(shape).stream().filter(takes).toList();
    }
    List<Bin> found = new ArrayList<>();
    Predicate<Bin> manyFound = bin -> takes.test(bin) && found.add(bin) && found.size() >= FEW_BINS;
    if (existing.first(shape, manyFound) == null && added.first(shape, manyFound) == null) {
      found.sort(Comparator.comparingInt(bin -> bin.position));
      return found;
    }
    // Where many take it, callers mostly stop at the first few.
    int size = bins.size();
    return () -> IntStream.range(0, size).mapToObj(bins::get).filter(takes).iterator();
  }

  /** The bin that a spreading scheduler would choose. */
  @Nullable Bin emptiest(PodShape shape, Predicate<Bin> allowed) {
    Bin best = null;
    double highest = Double.NEGATIVE_INFINITY;
    for (Bin bin : toScan(shape)) {
      double score = bin.open ? bin.room.spreadScore(shape) : highest;
      if (score > highest && bin.room.accepts(shape) && allowed.test(bin)) {
        best = bin;
        highest = score;
      }
    }
    return best;
  }

  private boolean isIndexed(PodShape shape) {
    return bins.size() >= FEW_BINS
        && binsScanned > (long) SCANS_BEFORE_INDEX * bins.size()
        && TightnessIndex.serves(shape)
        && shape.unevaluatedConstraint().isEmpty();
  }

  /**
   * All bins that may take such a pod. A list of its own pays only for a shape that comes again.
   */
  private List<Bin> toScan(PodShape shape) {
    if (shape.unevaluatedConstraint().isPresent()) {
      return List.of();
    }
    List<Bin> some = bins.size() < FEW_BINS || scannedOnce.add(shape) ? bins : candidates(shape);
    binsScanned += some.size();
    effort.add(some.size());
    return some;
  }
}
