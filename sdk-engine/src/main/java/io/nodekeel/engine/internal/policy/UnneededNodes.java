package io.nodekeel.engine.internal.policy;

import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.explain.Wording;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Evictions;
import io.nodekeel.engine.internal.placement.Fleet;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Removes nodes that are empty, or whose pods fit on other nodes, and says why each of the others
 * stays.
 */
final class UnneededNodes implements DisruptionMethod {
  private static final Reason ONLY_DEARER_ROOM =
      Reason.of(
          Reason.Code.NO_ROOM_ELSEWHERE,
          "Its pods fit only on empty nodes that cost as much as it does.");

  /**
   * Nodes that are already waiting go first and keep their room, or their timers would never end.
   */
  private static final Comparator<Candidate> ORDER =
      Comparator.<Candidate, Instant>comparing(each -> each.unneededSince)
          .thenComparing(Comparator.<Candidate>comparingDouble(each -> each.waste).reversed());

  private final Draft draft;
  private final Set<Bin> spares;
  private final double wellUsed;
  private final Patience patience;

  UnneededNodes(Draft draft, Set<Bin> spares, double wellUsed, Patience patience) {
    this.draft = draft;
    this.spares = spares;
    this.wellUsed = wellUsed;
    this.patience = patience;
  }

  @Override
  public void propose(Disruptor disruptor) {
    List<Candidate> candidates = new ArrayList<>();
    for (Bin bin : draft.fleet.existing()) {
      if (disruptor.hasDecided(bin)) {
        continue;
      }
      Reason reason = plainReasonToKeep(bin, disruptor);
      if (reason == null) {
        candidates.add(new Candidate(bin, disruptor));
      } else {
        draft.plan.keep(bin.name(), reason);
      }
    }
    candidates.sort(ORDER);
    candidates.forEach(disruptor::remove);
  }

  /** A reason that needs no trial placement. */
  private @Nullable Reason plainReasonToKeep(Bin bin, Disruptor disruptor) {
    if (!bin.isManaged()) {
      return Wording.withoutGroup(bin.view(), draft.snapshot);
    } else if (bin.view().phase() == NodeView.Phase.STARTING) {
      return Wording.STARTING;
    } else if (!spares.isEmpty() && spares.contains(bin)) {
      return Purchases.spareReason(bin.group());
    }
    double utilization = bin.utilization();
    if (utilization >= wellUsed && !bin.isClaimed() && bin.isOpen() && !bin.isIdle()) {
      return Wording.wellUsed(utilization);
    }
    return disruptor.hold(bin).orElse(null);
  }

  private double cost(Bin bin) {
    return draft.market.cost(bin.group(), bin.room().shape());
  }

  private final class Candidate implements Command {
    private final Bin bin;
    private final Disruptor disruptor;
    private final String timer;
    private final Instant unneededSince;
    private final double waste;
    private final boolean takesPods;

    Candidate(Bin bin, Disruptor disruptor) {
      this.bin = bin;
      this.disruptor = disruptor;
      timer = "unneeded/" + bin.name();
      unneededSince = draft.context.since(timer);
      waste = cost(bin) * (1 - bin.utilization());
      takesPods = bin.isOpen();
    }

    @Override
    public Bin node() {
      return bin;
    }

    @Override
    public Rehousing rehousing() {
      return Rehousing.onExistingNodes(draft);
    }

    @Override
    public Reason reason() {
      return Wording.removal(bin.view().node());
    }

    /** Nothing is saved by moving pods to empty nodes that could have gone instead. */
    @Override
    public Optional<Reason> objectionTo(List<Fleet.Placed> moves) {
      double keptAlive =
          moves.stream()
              .map(Fleet.Placed::bin)
              .distinct()
              .filter(
                  to ->
                      to.isManaged()
                          && Evictions.isDrained(to.view().node())
                          && disruptor.couldGoIfUnclaimed(to))
              .mapToDouble(UnneededNodes.this::cost)
              .sum();
      return takesPods && keptAlive >= cost(bin) ? Optional.of(ONLY_DEARER_ROOM) : Optional.empty();
    }

    @Override
    public Optional<Reason> delay() {
      Duration unneededTime =
          takesPods ? patience.forNext(bin) : bin.group().options().unneededTime();
      return draft.hasLasted(timer, unneededTime)
          ? Optional.empty()
          : Optional.of(Wording.unneededUntil(unneededSince.plus(unneededTime)));
    }
  }
}
