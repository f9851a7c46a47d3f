package io.nodekeel.engine.internal.node;

import io.nodekeel.api.policy.Reason;

/** How a step of a {@link Removal} stands. */
sealed interface RemovalStep {
  RemovalStep UNDER_WAY = new UnderWay();
  RemovalStep DONE = new Done();

  record UnderWay() implements RemovalStep {}

  record Done() implements RemovalStep {}

  /**
   * The node has to be released.
   *
   * @param failed whether it is then left alone for a while
   */
  record GivenUp(Reason cause, boolean failed) implements RemovalStep {}

  static RemovalStep failed(Reason cause) {
    return new GivenUp(cause, true);
  }
}
