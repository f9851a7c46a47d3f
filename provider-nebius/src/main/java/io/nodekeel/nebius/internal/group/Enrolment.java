package io.nodekeel.nebius.internal.group;

import io.nodekeel.nebius.internal.wire.mk8s.NodeGroupStatus;
import java.util.Optional;

/**
 * Whether a group is ours to scale, and within which bounds.
 *
 * @param problem why a group that was opted in cannot be used
 */
record Enrolment(Role role, Bounds bounds, String problem) {
  enum Role {
    IGNORED,
    UNUSABLE,
    TO_ADOPT,
    MANAGED,
    TO_HAND_BACK
  }

  private static final Enrolment IGNORED = new Enrolment(Role.IGNORED, new Bounds(0, 0), "");

  static Enrolment of(GroupResource group, GroupSettings settings) {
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
                      ? new Enrolment(Role.TO_HAND_BACK, saved, "")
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

  private static Enrolment within(Role role, Bounds base, GroupSettings settings) {
    Bounds bounds =
        new Bounds(settings.minSize().orElse(base.min()), settings.maxSize().orElse(base.max()));
    return bounds.min() <= bounds.max()
        ? new Enrolment(role, bounds, "")
        : unusable(
            "its minimum of "
                + bounds.min()
                + " is above its maximum of "
                + bounds.max()
                + settings.boundsOrigin().map(at -> "; see " + at).orElse(""));
  }

  /** Defaults are meant for the groups that they suit, but a group that was named must work. */
  private static Enrolment declined(GroupSettings settings, String problem) {
    return settings.named() ? unusable(problem) : IGNORED;
  }

  private static Enrolment unusable(String problem) {
    return new Enrolment(Role.UNUSABLE, new Bounds(0, 0), problem);
  }
}
