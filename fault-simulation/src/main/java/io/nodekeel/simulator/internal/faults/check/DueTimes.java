package io.nodekeel.simulator.internal.faults.check;

import com.google.common.collect.Comparators;
import io.nodekeel.simulator.internal.faults.world.Lifecycle;
import io.nodekeel.simulator.internal.faults.world.ModelNode;
import io.nodekeel.simulator.internal.faults.world.ReplacementCauses.Cause;
import io.nodekeel.simulator.internal.faults.world.ReplacementCauses.Span;
import io.nodekeel.simulator.internal.faults.world.SimulationContext;
import io.nodekeel.simulator.internal.faults.world.World;
import io.nodekeel.simulator.internal.world.VirtualTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** When the user's settings make each node due for replacement, and when its deadlines pass. */
final class DueTimes {
  /** An autoscaler may act on a cause for this long after it has ended, with a late watch. */
  private static final Duration NOTICED_WITHIN = Duration.ofMinutes(4);

  /** What it has begun by then may take this long, with retries. */
  private static final Duration FINISHED_WITHIN = Duration.ofMinutes(15);

  /** Expiries are spread over the last tenth of the maximum age. */
  private static final int AGE_SPREAD_DIVISOR = 10;

  private final World world;
  private final Lifecycle lifecycle;

  DueTimes(World world) {
    this.world = world;
    lifecycle = world.scenario().lifecycle();
  }

  /** The causes for which the node is due now, beyond any doubt. */
  List<Cause> certainCauses(ModelNode node) {
    Instant now = world.context().now();
    return Stream.of(Cause.DRIFT, Cause.EXPIRY, Cause.REQUEST, Cause.REPAIR)
        .filter(
            cause ->
                cause == Cause.EXPIRY
                    ? lifecycle
                        .maxAge()
                        .filter(age -> !node.describe().createdAt().plus(age).isAfter(now))
                        .isPresent()
                    : span(node, cause)
                        .filter(span -> !span.since().isAfter(now) && span.until().isAfter(now))
                        .isPresent())
        .toList();
  }

  /** Whether an autoscaler could rightly take the node to be due for this cause. */
  boolean mayBeDue(ModelNode node, Cause cause) {
    return mayHaveLasted(node, cause, Duration.ZERO);
  }

  boolean mayBeDue(ModelNode node) {
    return Stream.of(Cause.values()).anyMatch(cause -> mayBeDue(node, cause));
  }

  /** Whether an autoscaler could rightly take a deadline that the user has set to have passed. */
  boolean mayBeOverdue(ModelNode node) {
    return Stream.of(Cause.values())
        .anyMatch(
            cause ->
                deadlineFor(cause)
                    .filter(allowed -> mayHaveLasted(node, cause, allowed))
                    .isPresent());
  }

  /** How long the user lets pods hold a node that is due for this cause. */
  Optional<Duration> deadlineFor(Cause cause) {
    return switch (cause) {
      case DRIFT, EXPIRY, REQUEST -> lifecycle.rotationDeadline();
      case REPAIR -> lifecycle.repairDeadline();
      // At that deadline the cloud ends the pods itself.
      case NOTICE -> Optional.empty();
    };
  }

  private boolean mayHaveLasted(ModelNode node, Cause cause, Duration length) {
    SimulationContext context = world.context();
    // Times are taken by the host's clock, which may have been behind and then ahead.
    Duration slack = context.worstClockErrorSince(VirtualTime.START).multipliedBy(2);
    return span(node, cause)
        .filter(span -> span.until().isAfter(context.now().minus(FINISHED_WITHIN).minus(slack)))
        .filter(
            span -> {
              Instant reached = span.since().plus(length).minus(slack);
              return !reached.isAfter(context.now())
                  && !reached.minus(NOTICED_WITHIN).isAfter(span.until());
            })
        .isPresent();
  }

  /** From when the node may be due. Empty if the user has not asked for such replacements. */
  private Optional<Span> span(ModelNode node, Cause cause) {
    Optional<Span> recorded = world.causes().span(node.providerId(), cause);
    return switch (cause) {
      case REQUEST, NOTICE -> recorded;
      case DRIFT -> recorded.filter(any -> lifecycle.drift());
      case REPAIR ->
          recorded
              .filter(any -> lifecycle.repair())
              .map(
                  span -> new Span(span.since().plus(Lifecycle.CONDITION_TOLERANCE), span.until()));
      case EXPIRY ->
          lifecycle
              .maxAge()
              .map(
                  age ->
                      node.describe()
                          .createdAt()
                          .plus(age.minus(age.dividedBy(AGE_SPREAD_DIVISOR))))
              .map(earliest -> new Span(Comparators.max(earliest, VirtualTime.START), Instant.MAX));
    };
  }
}
