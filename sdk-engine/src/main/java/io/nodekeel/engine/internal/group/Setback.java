package io.nodekeel.engine.internal.group;

import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.CloudError;

/**
 * A failure to deliver nodes.
 *
 * @param quota whether the groups that share this one's quota are affected too
 */
record Setback(Reason reason, boolean quota) {
  static Setback of(CloudError error) {
    return switch (error.kind()) {
      case OUT_OF_CAPACITY ->
          new Setback(
              Reason.of(
                  Reason.Code.OUT_OF_CAPACITY,
                  "The cloud has no capacity ("
                      + error.message()
                      + "); other groups are tried meanwhile."),
              false);
      case QUOTA ->
          new Setback(
              Reason.of(
                  Reason.Code.CLOUD_QUOTA,
                  "A cloud quota is used up (" + error.message() + "); ask for more."),
              true);
      default ->
          new Setback(
              Reason.of(Reason.Code.CLOUD_ERROR, "The cloud failed (" + error + ")."), false);
    };
  }

  /** {@code what} completes "… within the provision-timeout". */
  static Setback timeout(String what) {
    return new Setback(
        Reason.of(
            Reason.Code.TIMED_OUT,
            what
                + " within the provision-timeout; check the group's capacity and image, or raise the timeout."),
        false);
  }
}
