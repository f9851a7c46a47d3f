package io.nodekeel.engine.internal.placement;

import io.nodekeel.api.policy.GroupView;
import java.util.Optional;

/** The room on a group's next node, which the engine works out once for each template. */
public final class EmptyRoom {
  /** A group view that carries it. */
  public interface Carrier {
    Optional<Room> emptyRoom();
  }

  private EmptyRoom() {}

  /** Empty if the group has no template. */
  public static Optional<Room> of(GroupView group) {
    return group instanceof Carrier carrier
        ? carrier.emptyRoom()
        : group.template().map(Room::empty);
  }
}
