package io.nodekeel.engine.internal.group;

import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.engine.internal.group.change.ChangeSender;
import io.nodekeel.engine.internal.group.change.Intent;
import io.nodekeel.engine.internal.group.growth.CachedInstances;
import io.nodekeel.engine.internal.group.growth.ScaleUpFailure;
import io.nodekeel.engine.internal.log.UntrustedText;
import io.nodekeel.engine.internal.runtime.Pass;
import io.nodekeel.engine.internal.runtime.Problems;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reports one group's failing calls as problems. */
final class GroupProblems implements Problems.Source {
  private static final Problems.Topic STUCK =
      new Problems.Topic(Reason.Code.GROUP_UNAVAILABLE, "Group", "cannot be changed");
  private static final Problems.Topic NO_GROWTH =
      new Problems.Topic(Reason.Code.BACKED_OFF, "Group", "failed to grow");

  /** After a backoff, the time that the next attempt needs to show whether the fault is over. */
  private static final Duration GROWTH_RETRIED_WITHIN = Duration.ofMinutes(2);

  private record FailedShrink(Reason cause, Set<String> providerIds, Instant until) {}

  private final GroupBlockers blockers;
  private final GroupReader reader;
  private final ChangeSender sender;
  private final CachedInstances cached;

  private @Nullable String growthFault;
  private Instant lastBackedOffAt = Instant.MIN;
  private @Nullable FailedShrink shrink;

  GroupProblems(
      GroupBlockers blockers, GroupReader reader, ChangeSender sender, CachedInstances cached) {
    this.blockers = blockers;
    this.reader = reader;
    this.sender = sender;
    this.cached = cached;
  }

  void recordOutcome(ChangeSender.Outcome outcome, Instant now) {
    if (outcome instanceof ChangeSender.Accepted accepted) {
      if (accepted.intent().grows()) {
        growthFault = null;
      } else {
        shrink = null;
        accepted.refused().values().stream()
            .findFirst()
            .ifPresent(
                error ->
                    noteShrink(
                        Reason.Code.CLOUD_ERROR,
                        error.toString(),
                        accepted.refused().keySet(),
                        now));
      }
    } else if (outcome instanceof ChangeSender.Failed failed
        && !failed.intent().grows()
        && failed.error().kind() != CloudError.Kind.CONFLICT
        && failed.origin() != ChangeSender.Origin.STORE) {
      noteShrink(
          failed.origin().code(),
          failed.cause(),
          failed.intent() instanceof Intent.Deleting deleting
              ? deleting.request().providerIds()
              : Set.of(),
          now);
    }
  }

  @Override
  public void report(Problems problems, Pass pass) {
    reader.report(problems, pass);
    if (sender.isStuck()) {
      problems.add(STUCK, blockers.groupId(), sender.timeoutMessage());
    }
    reportGrowth(problems, pass);
    if (shrink != null && isOver(shrink, pass.now())) {
      shrink = null;
    }
    if (shrink != null) {
      problems.add(
          new Problems.Topic(shrink.cause().code(), "Group", "cannot be shrunk"),
          blockers.groupId(),
          shrink.cause().message());
    }
  }

  /** Reads the cause from the backoff, which also covers late failures and survives a restart. */
  private void reportGrowth(Problems problems, Pass pass) {
    Optional<Reason> backoff = blockers.backoff(pass);
    if (backoff.isPresent()) {
      growthFault = ScaleUpFailure.faultIn(backoff.get().message()).orElse(null);
      lastBackedOffAt = pass.now();
    } else if (lastBackedOffAt.plus(GROWTH_RETRIED_WITHIN).isBefore(pass.now())
        && sender.intent() == null) {
      growthFault = null;
    }
    if (growthFault != null) {
      problems.add(NO_GROWTH, blockers.groupId(), growthFault);
    }
  }

  private void noteShrink(Reason.Code code, String cause, Set<String> providerIds, Instant now) {
    shrink =
        new FailedShrink(
            Reason.of(code, UntrustedText.shortened(cause)),
            Set.copyOf(providerIds),
            now.plus(RemovalRetry.within(blockers.options())));
  }

  private boolean isOver(FailedShrink failed, Instant now) {
    return failed.until().isBefore(now)
        || (!failed.providerIds().isEmpty()
            && cached.instances().stream()
                .noneMatch(instance -> failed.providerIds().contains(instance.providerId())));
  }
}
