package io.nodekeel.nebius.internal.group;

import io.nodekeel.nebius.internal.wire.mk8s.NodeGroupStatus;
import java.util.Optional;

/**
 * Whether a group is ours to scale, and within which bounds.
 *
 * @param problem why a group that was opted in cannot be used
 */
record GroupOptIn(Role role, Bounds bounds, String problem) {
  enum Role {
    IGNORED,
    UNUSABLE,
    TO_ADOPT,
    MANAGED,
    TO_HAND_BACK
  }

  private static final GroupOptIn IGNORED = new GroupOptIn(Role.IGNORED, new Bounds(0, 0), "");

  static GroupOptIn of(GroupResource group, GroupSettings settings) {
    if (group.status().getState() == NodeGroupStatus.State.DELETING) {
      return IGNORED;
    }
    Optional<Bounds> autoscaling = group.autoscaling();
    Optional<String> label = group.label(GroupResource.BOUNDS_LABEL);
    if (settings.handBack() && (autoscaling.isPresent() || label.isEmpty())) {
      return IGNORED;
    } else if (group.template().hasNvlink()) {
      return declined(settings, "Nebius cannot resize an NVLink group");
    } else if (autoscaling.isPresent()) {
      return settings.adopt()
          ? within(Role.TO_ADOPT, autoscaling.get(), settings)
          : declined(settings, "Nebius's autoscaler runs it; set 'adopt: true' to turn that off");
    } else if (label.isPresent()
        && (settings.adopt() || settings.handBack() || settings.maxSize().isPresent())) {
      return Bounds.fromLabel(label.get())
          .map(
              saved ->
                  settings.handBack()
                      ? new GroupOptIn(Role.TO_HAND_BACK, saved, "")
                      : within(Role.MANAGED, saved, settings))
          .orElseGet(
              () ->
                  unusable(
                      "its label "
                          + GroupResource.BOUNDS_LABEL
                          + " is not of the form v1-MIN-MAX"));
    }
    return settings.maxSize().isPresent()
        ? within(Role.MANAGED, new Bounds(0, 0), settings)
        : declined(settings, "it has a fixed size and no bounds; set its 'max-size'");
  }

  private static GroupOptIn within(Role role, Bounds base, GroupSettings settings) {
    Bounds bounds =
        new Bounds(settings.minSize().orElse(base.min()), settings.maxSize().orElse(base.max()));
    return bounds.min() <= bounds.max()
        ? new GroupOptIn(role, bounds, "")
        : unusable(
            "its minimum of "
                + bounds.min()
                + " is above its maximum of "
                + bounds.max()
                + settings.boundsOrigin().map(at -> "; see " + at).orElse(""));
  }

  /**
   * A group that was opted in only by the defaults is skipped. For one that was named, this is an
   * error.
   */
  private static GroupOptIn declined(GroupSettings settings, String problem) {
    return settings.named() ? unusable(problem) : IGNORED;
  }

  private static GroupOptIn unusable(String problem) {
    return new GroupOptIn(Role.UNUSABLE, new Bounds(0, 0), problem);
  }
}
