package io.nodekeel.engine.internal.placement;

import io.nodekeel.api.cluster.PodShape;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the bin that a bin-packing scheduler would choose, with less work the more often it is
 * asked.
 */
final class BinSearch {
  /** Scanning every bin this many times costs about as much as sorting them. */
  private static final int SCANS_BEFORE_INDEX = 24;

  /**
   * After this many bins of the index have refused a pod, scanning its own candidates is faster.
   */
  private static final int LONGEST_WALK = 64;

  /** The bins that pods of one shape could ever go on, found once for all such pods. */
  private static final class Candidates {
    final List<Bin> bins = new ArrayList<>();
    int scanned;
    @Nullable Bin lastScanned;
  }

  private final List<Bin> bins;
  private final int existingCount;
  private final Map<PodShape, Candidates> candidates = new HashMap<>();
  private final Map<PodShape, Optional<String>> claimErrors = new HashMap<>();
  private @Nullable TightnessIndex index;
  private long binsScanned;

  /** {@code bins} is the fleet's own list: the nodes that exist, then the others. */
  BinSearch(List<Bin> bins, int existingCount) {
    this.bins = bins;
    this.existingCount = existingCount;
  }

  /** Changes a bin's room, and whether it is open. */
  void update(Bin bin, Room room, boolean open) {
    if (index != null) {
      index.remove(bin);
    }
    bin.room = room;
    bin.open = open;
    if (index != null) {
      index.add(bin);
    }
  }

  /** Call it when some bin's largest room has changed. */
  void forgetCandidates() {
    candidates.clear();
  }

  List<Bin> candidates(PodShape shape) {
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
      if (bin.largestRoom.accepts(shape)) {
        known.bins.add(bin);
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
    Bin walked = existingFirst ? walk(shape, allowed) : null;
    if (walked != null) {
      return walked;
    }
    Bin best = null;
    for (Bin bin : candidates(shape)) {
      if (existingFirst && best != null && best.exists() && !bin.exists()) {
        break;
      }
      binsScanned += bin.exists() ? 1 : 0;
      if (bin.open
          && bin.room.hasRoomFor(shape)
          && (best == null || bin.room.isTighterThan(best.room, shape))
          && allowed.test(bin)) {
        best = bin;
      }
    }
    return best;
  }

  /** The bin that a spreading scheduler would choose. */
  @Nullable Bin emptiest(PodShape shape, Predicate<Bin> allowed) {
    Bin best = null;
    double highest = Double.NEGATIVE_INFINITY;
    for (Bin bin : candidates(shape)) {
      double score = bin.open ? bin.room.spreadScore(shape) : highest;
      if (score > highest && bin.room.hasRoomFor(shape) && allowed.test(bin)) {
        best = bin;
        highest = score;
      }
    }
    return best;
  }

  /** Searches the index; null if there is none yet, or its first few bins do not take the pod. */
  private @Nullable Bin walk(PodShape shape, Predicate<Bin> allowed) {
    if (index == null
        && binsScanned > (long) SCANS_BEFORE_INDEX * Math.max(existingCount, LONGEST_WALK)) {
      index = new TightnessIndex(bins.subList(0, existingCount));
    }
    if (index == null
        || !TightnessIndex.serves(shape)
        || shape.unevaluatedConstraint().isPresent()) {
      return null;
    }
    int steps = 0;
    for (Bin bin : index.inOrderFor(shape)) {
      if (bin.room.accepts(shape) && allowed.test(bin)) {
        return bin;
      }
      if (++steps == LONGEST_WALK) {
        break;
      }
    }
    return null;
  }
}
