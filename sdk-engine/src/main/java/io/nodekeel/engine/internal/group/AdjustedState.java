package io.nodekeel.engine.internal.group;

import com.google.common.primitives.Ints;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.engine.Brake;
import io.nodekeel.engine.internal.config.GroupSettings;
import org.jspecify.annotations.Nullable;

/** A provider's reading with the user's template settings and the brake's bounds applied. */
final class AdjustedState {
  private final String groupId;
  private final GroupSettings options;
  private @Nullable GroupState reading;
  private @Nullable Brake brake;
  private @Nullable GroupState adjusted;

  AdjustedState(String groupId, GroupSettings options) {
    this.groupId = groupId;
    this.options = options;
  }

  /** The same object for as long as the arguments are. */
  @SuppressWarnings("ReferenceEquality") // Readings that say the same are the same object.
  GroupState of(GroupState latest, Brake current) {
    if (adjusted == null || latest != reading || current != brake) {
      reading = latest;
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
