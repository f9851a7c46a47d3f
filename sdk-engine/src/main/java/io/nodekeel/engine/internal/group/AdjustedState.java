package io.nodekeel.engine.internal.group;

import com.google.common.primitives.Ints;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.engine.Brake;
import io.nodekeel.engine.internal.config.GroupSettings;
import org.jspecify.annotations.Nullable;

/**
 * A group's state as the provider reports it, with the user's template settings and the brake's
 * bounds applied.
 */
final class AdjustedState {
  private final String groupId;
  private final GroupSettings options;
  private @Nullable GroupState reported;
  private @Nullable Brake brake;
  private @Nullable GroupState adjusted;

  AdjustedState(String groupId, GroupSettings options) {
    this.groupId = groupId;
    this.options = options;
  }

  /** Returns the cached result while both arguments are the same objects. */
  @SuppressWarnings("ReferenceEquality") // An unchanged state is the same object.
  GroupState of(GroupState latest, Brake current) {
    if (adjusted == null || latest != reported || current != brake) {
      reported = latest;
      brake = current;
      int max =
          Ints.constrainToRange(
              current.maxSizes().getOrDefault(groupId, latest.maxSize()),
              latest.minSize(),
              latest.maxSize());
      int min =
          Ints.constrainToRange(
              current.minSizes().getOrDefault(groupId, latest.minSize()), latest.minSize(), max);
      GroupState.Builder state = latest.toBuilder().bounds(min, max);
      options.template().applyTo(latest.template()).ifPresent(state::template);
      adjusted = state.build();
    }
    return adjusted;
  }
}
