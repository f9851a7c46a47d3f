package io.nodekeel.engine.internal.placement;

import io.nodekeel.api.policy.NodeView;

/** A node view that has worked out its room once, and shares that between passes. */
public interface MeasuredNode extends NodeView {
  Room room();

  static Room roomOf(NodeView view) {
    return view instanceof MeasuredNode measured ? measured.room() : Room.of(view.node());
  }
}
