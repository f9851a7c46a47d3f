package io.nodekeel.engine.internal.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableList;
import com.google.common.hash.Hashing;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.ConditionRule;
import io.nodekeel.engine.internal.config.DisruptionCause;
import io.nodekeel.engine.internal.config.LifecycleSettings;
import io.nodekeel.engine.internal.group.ManagedGroups;
import io.nodekeel.engine.internal.log.UntrustedText;
import io.nodekeel.engine.internal.placement.ReplacementNeed;
import io.nodekeel.engine.internal.placement.ReplacementNeed.Stage;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Works out why one managed node has to be replaced, and when that answer next changes. */
final class NeedAssessment {
  /** Nodes expire within this last share of the maximum age. */
  private static final double AGE_SPREAD = 0.1;

  /** The lead time of a short-lived machine is not cut below this. */
  private static final Duration SHORTEST_LEAD = Duration.ofMinutes(5);

  private final Node node;
  private final ManagedGroups.Member member;
  private final LifecycleSettings settings;
  private final FirstSeen.Look seen;
  private final Instant now;
  private final List<ReplacementNeed> needs = new ArrayList<>(0);
  private Instant changesAt = Instant.MAX;

  NeedAssessment(Node node, ManagedGroups.Member member, FirstSeen firstSeen, Instant now) {
    this.node = node;
    this.member = member;
    this.now = now;
    settings = member.group().options().lifecycle();
    seen = firstSeen.lookAt(node.providerId(), now);
    checkRotation();
    checkConditions();
    checkNotices();
    seen.end();
  }

  ImmutableList<ReplacementNeed> needs() {
    return needs.isEmpty()
        ? ImmutableList.of()
        : ImmutableList.sortedCopyOf(
            ReplacementNeed.ORDER.thenComparing(ReplacementNeed::dueAt), needs);
  }

  /** {@link Instant#MAX} if time alone changes nothing. */
  Instant changesAt() {
    return changesAt;
  }

  private void checkRotation() {
    Optional<Duration> deadline = settings.rotationDeadline();
    if (node.replacementRequested()) {
      addDue(
          DisruptionCause.REQUEST,
          Reason.Code.REPLACEMENT_REQUESTED,
          "An operator has asked for its replacement",
          deadline);
    }
    if (settings.drift() && member.instance().drift().isPresent()) {
      addDue(
          DisruptionCause.DRIFT,
          Reason.Code.NODE_DRIFTED,
          "It is outdated because " + UntrustedText.shortened(member.instance().drift().get()),
          deadline);
    }
    if (settings.maxAge().isPresent()) {
      Instant expiry = expiry(settings.maxAge().get());
      if (hasCome(expiry)) {
        addDue(
            DisruptionCause.EXPIRY,
            Reason.Code.NODE_EXPIRED,
            "It expired at " + expiry + " under rotation.max-age",
            deadline);
      }
    }
  }

  /** The same in every process, and different for nodes that were bought together. */
  private Instant expiry(Duration maxAge) {
    double draw =
        (Hashing.farmHashFingerprint64().hashString(node.providerId(), UTF_8).asLong() >>> 11)
            * 0x1p-53;
    return node.createdAt().plusSeconds((long) (maxAge.toSeconds() * (1 - AGE_SPREAD * draw)));
  }

  private void checkConditions() {
    if (node.conditions().isEmpty()) {
      return;
    }
    for (ConditionRule rule : settings.repairConditions(member.group().repairConditions())) {
      Instant since = since(rule).orElse(null);
      if (since == null) {
        continue;
      }
      String symptom =
          "It has had the condition " + rule.type() + "=" + rule.status() + " since " + since;
      Instant dueAt = since.plus(rule.tolerance());
      if (hasCome(dueAt)) {
        addDue(
            DisruptionCause.REPAIR, Reason.Code.NODE_CONDITION, symptom, settings.repairDeadline());
      } else {
        needs.add(
            new ReplacementNeed(
                DisruptionCause.REPAIR,
                Reason.of(
                    Reason.Code.NODE_CONDITION,
                    symptom + ", which is tolerated until " + dueAt + "."),
                Stage.ANNOUNCED,
                dueAt,
                Optional.empty()));
      }
    }
  }

  private void checkNotices() {
    Duration lead = settings.noticeLeadTime();
    if (member.instance().isPreempted()) {
      Instant since = seen.since("preempted");
      needs.add(
          new ReplacementNeed(
              DisruptionCause.NOTICE,
              Reason.of(Reason.Code.NODE_PREEMPTED, "The cloud has taken its machine."),
              Stage.IMMINENT,
              since,
              Optional.of(since)));
      return;
    }
    member
        .instance()
        .notice()
        .ifPresent(
            notice -> {
              // A machine that is rented for less than the lead time would be replaced as it
              // arrives, and so would its replacement.
              Duration quarterOfLife =
                  Duration.ofSeconds(
                      ChronoUnit.SECONDS.between(node.createdAt(), notice.deadline()) / 4);
              addNotice(
                  UntrustedText.shortened(notice.cause()),
                  notice.deadline(),
                  Comparators.min(lead, Comparators.max(quarterOfLife, SHORTEST_LEAD)));
            });
    settings
        .noticeTaints()
        .forEach(
            (key, left) -> {
              if (node.shape().taints().stream().anyMatch(taint -> taint.key().equals(key))) {
                addNotice("taint " + key, seen.since("taint/" + key).plus(left), lead);
              }
            });
    for (ConditionRule rule : settings.noticeConditions()) {
      since(rule)
          .ifPresent(
              since -> addNotice("condition " + rule.type(), since.plus(rule.tolerance()), lead));
    }
  }

  /** Budgets apply for as long as a replacement that fails would leave time for another. */
  private void addNotice(String cause, Instant deadline, Duration lead) {
    Instant dueAt = deadline.minus(lead);
    Instant imminentAt =
        deadline.minus(
            Comparators.min(lead, member.group().options().provisionTimeout().multipliedBy(2)));
    Stage stage =
        !hasCome(dueAt) ? Stage.ANNOUNCED : hasCome(imminentAt) ? Stage.IMMINENT : Stage.DUE;
    needs.add(
        new ReplacementNeed(
            DisruptionCause.NOTICE,
            Reason.of(
                Reason.Code.INTERRUPTION_NOTICE,
                "The cloud takes it at "
                    + deadline
                    + " ("
                    + cause
                    + ")"
                    + (stage == Stage.ANNOUNCED ? ", so it is replaced from " + dueAt + "." : ".")),
            stage,
            dueAt,
            Optional.of(deadline)));
  }

  /**
   * The deadline counts from when this was first seen, so that turning on a maximum age gives the
   * jobs on old nodes their full time.
   */
  private void addDue(
      DisruptionCause cause, Reason.Code code, String why, Optional<Duration> allowed) {
    Instant since = seen.since(cause.toString());
    Optional<Instant> deadline = allowed.map(since::plus);
    boolean overdue = deadline.isPresent() && hasCome(deadline.get());
    String bound =
        deadline
            .map(
                time ->
                    overdue
                        ? "; its deadline passed at " + time
                        : "; its pods may hold it until " + time)
            .orElse("");
    needs.add(
        new ReplacementNeed(
            cause,
            Reason.of(code, why + bound + "."),
            overdue ? Stage.OVERDUE : Stage.DUE,
            since,
            deadline));
  }

  /** Since when the node has had the rule's condition, if it has it. */
  private Optional<Instant> since(ConditionRule rule) {
    return node.conditions().stream()
        .filter(each -> each.type().equals(rule.type()) && each.status().equals(rule.status()))
        .findFirst()
        .map(each -> each.since().orElseGet(() -> seen.since("condition/" + rule.type())));
  }

  private boolean hasCome(Instant time) {
    if (time.isAfter(now)) {
      changesAt = Comparators.min(changesAt, time);
      return false;
    }
    return true;
  }
}
