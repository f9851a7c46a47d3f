package io.nodekeel.engine.internal.group;

import static java.util.Objects.requireNonNull;

import io.nodekeel.api.policy.GroupOptions;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.engine.internal.config.GroupSettings;
import io.nodekeel.engine.internal.group.change.ChangeSender;
import io.nodekeel.engine.internal.group.change.Intent;
import io.nodekeel.engine.internal.group.growth.Backoff;
import io.nodekeel.engine.internal.runtime.Pass;
import java.time.Instant;
import java.util.Optional;

/** Why one group may not grow or shrink just now. */
final class GroupBlockers {
  private final String id;
  private final GroupOptions options;
  private final ClusterBlockers clusterBlockers;
  private final GroupReader reader;
  private final ChangeSender sender;
  private final Backoff backoff;
  private final AdjustedState adjusted;
  private boolean retired;

  /** Whether some node must not be disrupted. Assumed true until the nodes have been counted. */
  private boolean held = true;

  GroupBlockers(
      String id,
      GroupSettings options,
      ClusterBlockers clusterBlockers,
      GroupReader reader,
      ChangeSender sender,
      Backoff backoff) {
    this.id = id;
    this.options = options;
    this.clusterBlockers = clusterBlockers;
    this.reader = reader;
    this.sender = sender;
    this.backoff = backoff;
    adjusted = new AdjustedState(id, options);
  }

  /** The group's last known state, with the brake's bounds applied. */
  GroupState state() {
    return adjusted.of(
        requireNonNull(reader.state(), "the group has not been read"), clusterBlockers.brake());
  }

  String groupId() {
    return id;
  }

  GroupOptions options() {
    return options;
  }

  Optional<Reason> backoff(Pass pass) {
    return backoff.reason(pass);
  }

  boolean isHeld() {
    return held;
  }

  void setHeld(boolean held) {
    this.held = held;
  }

  boolean isRetired() {
    return retired;
  }

  void retire() {
    retired = true;
  }

  Optional<Reason> growthBlocked(Pass pass) {
    return clusterBlockers
        .scaleUpBlocker(id)
        .or(() -> reader.scaleUpBlocker(pass.now()))
        .or(sender::obstacle)
        .or(() -> backoff.reason(pass))
        .or(() -> state().growthPause().map(cause -> paused("grow", cause)));
  }

  Optional<Reason> scaleDownBlocker(Instant now) {
    return retired
        ? Optional.of(notManaged())
        : clusterScaleDownBlocker()
            .or(() -> reader.scaleDownBlocker(now))
            .or(sender::obstacle)
            .or(() -> state().shrinkPause().map(cause -> paused("shrink", cause)))
            .or(this::strictShrinkingBlocker);
  }

  Optional<Reason> clusterScaleDownBlocker() {
    return clusterBlockers.scaleDownBlocker(id);
  }

  /** Why the intent may not be sent, or sent again, now. */
  Optional<String> objection(Intent intent, Instant now) {
    if (intent.hasExpired(now)) {
      return Optional.of("the request is out of date");
    }
    Optional<Reason> objection =
        intent.grows()
            ? reader.scaleUpBlocker(now).or(() -> clusterBlockers.scaleUpBlocker(id))
            : reader
                .scaleDownBlocker(now)
                .or(this::clusterScaleDownBlocker)
                .or(this::strictShrinkingBlocker);
    return objection.map(Reason::message);
  }

  Reason notManaged() {
    return Reason.of(Reason.Code.NOT_MANAGED, "Group " + id + " is no longer managed.");
  }

  private Optional<Reason> strictShrinkingBlocker() {
    return held && state().has(GroupState.Trait.STRICT_SHRINKING)
        ? Optional.of(
            Reason.of(
                Reason.Code.PROTECTED_POD,
                "Group "
                    + id
                    + " is set not to shrink while any of its nodes holds a protected pod or a gang."))
        : Optional.empty();
  }

  private Reason paused(String verb, String cause) {
    return Reason.of(
        Reason.Code.GROUP_UNAVAILABLE,
        "Group " + id + " cannot " + verb + " for now: " + cause + ".");
  }
}
