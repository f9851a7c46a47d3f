package io.nodekeel.engine.internal;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.nodekeel.engine.internal.log.EngineLog.LOG;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.engine.Decision;
import io.nodekeel.engine.PassResult;
import io.nodekeel.engine.Refusal;
import io.nodekeel.engine.internal.guard.Guard;
import io.nodekeel.engine.internal.runtime.Pass;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Publishes each decision to the log and the listeners. */
final class DecisionPublisher {

  private static final int LOOK_AHEAD = 8;

  private final Listeners listeners;
  private ScalingPlan lastPlan = ScalingPlan.EMPTY;
  private Set<String> lastRefusals = Set.of();

  DecisionPublisher(Listeners listeners) {
    this.listeners = listeners;
  }

  void publish(Decision decision) {
    switch (decision.kind()) {
      case POD_WAITS, NODE_STAYS -> LOG.debug("{}", decision);
      case HALT, BACK_OFF, REFUSE, FAILURE -> LOG.warn("{}", decision);
      default -> LOG.info("{}", decision);
    }
    listeners.publish(decision);
  }

  void publishPass(PassResult result) {
    listeners.publish(result);
  }

  /** Publishes the actions that the last plan lacked. Call it before {@link #publishChanges}. */
  void publishProposals(ScalingPlan plan, Pass pass) {
    Set<String> before =
        lastPlan.actions().stream().map(DecisionPublisher::describe).collect(toImmutableSet());
    for (Action action : plan.actions()) {
      String proposal = describe(action);
      if (!before.contains(proposal)) {
        pass.announce(
            Decision.Kind.PROPOSE,
            Guard.subject(action),
            0,
            Reason.of(
                action.reason().code(), "Would " + proposal + ". " + action.reason().message()));
      }
    }
  }

  /** Publishes the refusals and reasons that have changed since the last plan. */
  void publishChanges(PassResult result, Pass pass) {
    Set<String> refusals = new HashSet<>();
    for (Refusal refusal : result.refusals()) {
      String subject = Guard.subject(refusal.action());
      String identity =
          refusal.action().getClass().getSimpleName()
              + " "
              + refusal.reason().code()
              + " "
              + subject;
      if (refusals.add(identity) && !lastRefusals.contains(identity)) {
        pass.announce(Decision.Kind.REFUSE, subject, 0, refusal.reason());
      }
    }
    lastRefusals = refusals;
    if (!listeners.isEmpty() || LOG.isDebugEnabled()) {
      publishNew(
          Decision.Kind.POD_WAITS, result.plan().waitingPods(), lastPlan.waitingPods(), pass);
      publishNew(Decision.Kind.NODE_STAYS, result.plan().keptNodes(), lastPlan.keptNodes(), pass);
    }
    lastPlan = result.plan();
  }

  @SuppressWarnings("ReferenceEquality") // The same name is mostly the same object.
  private static void publishNew(
      Decision.Kind kind,
      ImmutableMap<String, Reason> reasons,
      ImmutableMap<String, Reason> before,
      Pass pass) {
    // Plans mostly keep their order, which saves looking most subjects up.
    List<Map.Entry<String, Reason>> old = before.entrySet().asList();
    int next = 0;
    for (Map.Entry<String, Reason> entry : reasons.entrySet()) {
      String subject = entry.getKey();
      int at = next;
      int end = Math.min(old.size(), next + LOOK_AHEAD);
      while (at < end && old.get(at).getKey() != subject) {
        at++;
      }
      Reason earlier = at < end ? old.get(at).getValue() : before.get(subject);
      next = at < end ? at + 1 : next;
      if (earlier == null || earlier.code() != entry.getValue().code()) {
        pass.announce(kind, subject, 0, entry.getValue());
      }
    }
  }

  private static String describe(Action action) {
    if (action instanceof Action.Grow grow) {
      return "grow " + grow.groupId() + " by " + grow.count();
    } else if (action instanceof Action.Withdraw withdraw) {
      return "withdraw " + withdraw.count() + " from " + withdraw.groupId();
    }
    return Ascii.toLowerCase(action.getClass().getSimpleName()) + " " + Guard.subject(action);
  }
}
