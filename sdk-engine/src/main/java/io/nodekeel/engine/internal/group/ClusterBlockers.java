package io.nodekeel.engine.internal.group;

import com.google.common.collect.Sets;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.config.Spelling;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.Brake;
import io.nodekeel.engine.Decision;
import io.nodekeel.engine.internal.config.EngineSettings;
import io.nodekeel.engine.internal.log.UntrustedText;
import io.nodekeel.engine.internal.runtime.Pass;
import io.nodekeel.engine.internal.runtime.Problems;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What stops scaling from outside the groups: the operator's brake and the circuit breaker. */
public final class ClusterBlockers implements Problems.Source {
  private final int tolerated;
  private final double toleratedShare;
  private volatile Brake wanted = Brake.RELEASED;
  private Brake brake = Brake.RELEASED;
  private Set<String> checkedAgainst = Set.of();
  private Set<String> unknownGroups = Set.of();
  private @Nullable Reason unknownGroupError;
  private @Nullable Reason tripped;

  public ClusterBlockers(Settings settings) {
    tolerated = settings.get(EngineSettings.BREAKER_NODES);
    toleratedShare = settings.get(EngineSettings.BREAKER_SHARE);
  }

  /** May be called from any thread. It counts from the next pass. */
  public void setBrake(Brake next) {
    wanted = next;
  }

  /**
   * Applies the brake that was set last.
   *
   * @param groupIds all that the provider lists, managed or not
   */
  void updateBrake(Set<String> groupIds, Pass pass) {
    pass.addProblemSource(this);
    Brake next = wanted;
    boolean changed = !next.equals(brake);
    if (changed) {
      brake = next;
      pass.announce(
          Decision.Kind.HALT,
          "brake",
          0,
          Reason.of(Reason.Code.PAUSED, "The brake is now: " + next + "."));
    }
    if (changed || !groupIds.equals(checkedAgainst)) {
      checkedAgainst = groupIds;
      Set<String> named =
          Sets.union(
              next.pausedGroups(), Sets.union(next.minSizes().keySet(), next.maxSizes().keySet()));
      checkNames(Sets.difference(named, groupIds).immutableCopy(), changed, pass);
    }
  }

  /**
   * Pauses all scaling if the brake names an unknown group. The operator meant to stop something,
   * and a typo must not let it continue.
   */
  private void checkNames(Set<String> unknown, boolean brakeChanged, Pass pass) {
    if (unknown.equals(unknownGroups)) {
      return;
    }
    unknownGroups = unknown;
    if (unknown.isEmpty()) {
      unknownGroupError = null;
      if (!brakeChanged) {
        pass.announce(
            Decision.Kind.HALT,
            "brake",
            0,
            Reason.of(
                Reason.Code.PAUSED, "The groups that the brake names exist now: " + brake + "."));
      }
      return;
    }
    String first = unknown.iterator().next();
    String suggestion = Spelling.suggestion(first, checkedAgainst);
    unknownGroupError =
        Reason.of(
            Reason.Code.MISCONFIGURED,
            "All scaling is paused until the brake is corrected. It names "
                + (unknown.size() == 1 ? "" : unknown.size() + " unknown groups, such as ")
                + "group '"
                + UntrustedText.shortened(first)
                + "', which does not exist"
                + (suggestion.isEmpty() ? "." : suggestion));
    pass.announce(Decision.Kind.FAILURE, "brake", 0, unknownGroupError);
  }

  @Override
  public void report(Problems problems, Pass pass) {
    Optional.ofNullable(unknownGroupError).ifPresent(problems::add);
    Optional.ofNullable(tripped).ifPresent(problems::add);
  }

  /**
   * When many nodes become unready at once the fault is more likely in the network or the control
   * plane, and replacing them would double the bill and then delete working machines.
   *
   * @param unready nodes that became unready with no explanation from the cloud
   */
  public void updateBreaker(int unready, int nodes, Pass pass) {
    boolean trips = unready > tolerated && unready > toleratedShare * nodes;
    if (trips && tripped == null) {
      tripped =
          Reason.of(
              Reason.Code.CLUSTER_UNHEALTHY,
              "Nothing is scaled, since "
                  + unready
                  + " of "
                  + nodes
                  + " nodes became unready; repair or delete them, or raise breaker.unready-share.");
      pass.announce(Decision.Kind.HALT, "circuit breaker", unready, tripped);
    } else if (!trips && tripped != null) {
      tripped = null;
      pass.announce(
          Decision.Kind.HALT,
          "circuit breaker",
          0,
          Reason.of(Reason.Code.RECOVERY, "Enough nodes are ready again; scaling resumes."));
    }
  }

  Optional<Reason> scaleUpBlocker(String groupId) {
    return blocker(groupId, brake.pausesScaleUp(), "Scale-up");
  }

  Optional<Reason> scaleDownBlocker(String groupId) {
    return blocker(groupId, brake.pausesScaleDown(), "Scale-down");
  }

  Brake brake() {
    return brake;
  }

  private Optional<Reason> blocker(String groupId, boolean paused, String direction) {
    if (unknownGroupError != null) {
      return Optional.of(Reason.of(Reason.Code.PAUSED, unknownGroupError.message()));
    }
    if (paused || brake.pausedGroups().contains(groupId)) {
      return Optional.of(
          Reason.of(
              Reason.Code.PAUSED,
              (paused ? direction : "Group " + groupId)
                  + " is paused; release the brake to resume."));
    }
    return Optional.ofNullable(tripped);
  }
}
