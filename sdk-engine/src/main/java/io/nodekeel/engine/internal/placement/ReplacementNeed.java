package io.nodekeel.engine.internal.placement;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.internal.explain.ReplacementOutlook;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.config.DisruptionCause;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * One reason for which a node has to be replaced, now or later.
 *
 * @param dueAt when it became due, or will
 * @param deadline for a notice, when the cloud takes the machine; otherwise when protections stop
 *     holding the node, if they ever do
 */
public record ReplacementNeed(
    DisruptionCause cause, Reason reason, Stage stage, Instant dueAt, Optional<Instant> deadline) {

  /** Time for the pods to end before the cloud takes their machine. */
  private static final Duration LAST_DRAIN = Duration.ofMinutes(5);

  /** The most pressing first. */
  public static final Comparator<ReplacementNeed> ORDER =
      Comparator.comparing(ReplacementNeed::stage).thenComparing(ReplacementNeed::cause).reversed();

  /** How pressing it is, from least to most. */
  public enum Stage {
    /** A condition that is still tolerated, or a notice whose deadline is far off. */
    ANNOUNCED,
    DUE,
    /** The user's deadline has passed, so pods no longer hold the node. */
    OVERDUE,
    /** The cloud is about to take the machine, or has. Budgets and schedules do not apply. */
    IMMINENT
  }

  /** A node view that carries its needs. */
  public interface Carrier extends ReplacementOutlook {
    ImmutableList<ReplacementNeed> needs();

    @Override
    default List<Reason> replacementReasons() {
      return needs().stream().map(ReplacementNeed::reason).toList();
    }
  }

  /** In {@link #ORDER}; empty for most nodes. */
  public static ImmutableList<ReplacementNeed> of(NodeView view) {
    return view instanceof Carrier carrier ? carrier.needs() : ImmutableList.of();
  }

  public static Optional<ReplacementNeed> mostPressing(NodeView view) {
    ImmutableList<ReplacementNeed> needs = of(view);
    return needs.isEmpty() || !needs.get(0).isDue() ? Optional.empty() : Optional.of(needs.get(0));
  }

  public boolean isDue() {
    return stage != Stage.ANNOUNCED;
  }

  public boolean isImminent() {
    return stage == Stage.IMMINENT;
  }

  /** For an imminent end, the time from which a drain no longer waits for new nodes. */
  public Instant latestDrain() {
    return deadline.orElseThrow().minus(LAST_DRAIN);
  }
}
