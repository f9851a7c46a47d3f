package io.nodekeel.engine.internal.group.growth;

import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.CloudError;
import java.util.List;
import java.util.Optional;

/**
 * A failure to deliver nodes.
 *
 * @param quota whether the groups that share this one's quota are affected too
 */
public record ScaleUpFailure(Reason reason, boolean quota) {

  private static final String QUOTA = "A cloud quota is used up (";
  private static final String FAILED = "The cloud failed (";
  private static final String LATE = " within the provision-timeout;";

  public static ScaleUpFailure of(CloudError error) {
    return switch (error.kind()) {
      case OUT_OF_CAPACITY ->
          new ScaleUpFailure(
              Reason.of(
                  Reason.Code.OUT_OF_CAPACITY,
                  "The cloud has no capacity ("
                      + error.message()
                      + "); other groups are tried meanwhile."),
              false);
      case QUOTA ->
          new ScaleUpFailure(
              Reason.of(Reason.Code.CLOUD_QUOTA, QUOTA + error.message() + "); ask for more."),
              true);
      default ->
          new ScaleUpFailure(Reason.of(Reason.Code.CLOUD_ERROR, FAILED + error + ")."), false);
    };
  }

  /** {@code what} completes "… within the provision-timeout". */
  public static ScaleUpFailure timeout(String what) {
    return new ScaleUpFailure(
        Reason.of(
            Reason.Code.TIMED_OUT,
            what + LATE + " check the group's capacity and image, or raise the timeout."),
        false);
  }

  /**
   * Extracts the cause from a backoff's message if an operator has to fix it; empty for a stockout,
   * which ends by itself. It parses the text because only the text is stored.
   */
  public static Optional<String> faultIn(String message) {
    for (String opening : List.of(FAILED, QUOTA)) {
      if (message.contains(opening)) {
        return Optional.of(message.substring(message.indexOf(opening)));
      }
    }
    int late = message.indexOf(LATE);
    return late < 0
        ? Optional.empty()
        : Optional.of(message.substring(message.lastIndexOf(". ", late) + 1).strip());
  }
}
