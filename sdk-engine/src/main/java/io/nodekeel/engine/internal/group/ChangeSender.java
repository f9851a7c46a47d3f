package io.nodekeel.engine.internal.group;

import static java.util.Objects.requireNonNull;

import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.engine.internal.runtime.Call;
import io.nodekeel.engine.internal.runtime.Pass;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Sends one group's changes to the cloud, one at a time, repeating each with its key. */
final class ChangeSender {
  private static final int MOST_ATTEMPTS = 5;
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(2);

  /** How an intent ended. */
  sealed interface Outcome {}

  /** The cloud took it, but for the instances that it {@code refused} to delete. */
  record Accepted(Intent intent, Map<String, CloudError> refused) implements Outcome {}

  /** It was not sent, because the last look found instances that have to stay. */
  record Spared(Intent.Deleting intent, Map<String, Reason> instances) implements Outcome {}

  /** It failed for good. If {@code inDoubt}, some attempt may have taken effect all the same. */
  record Failed(Intent intent, CloudError error, boolean inDoubt) implements Outcome {}

  private final String groupId;
  private final GroupEnvironment environment;
  private final IntentStore intents;
  private @Nullable Intent intent;
  private @Nullable Call<Outcome> call;
  private int attempts;
  private boolean inDoubt;
  private Instant retryAt = Instant.MIN;

  /** Whether the cloud has answered, though the call may still be clearing the intent. */
  private volatile boolean answered;

  /** Whether the latest attempt got as far as the cloud; one that did not has changed nothing. */
  private volatile boolean reachedCloud;

  ChangeSender(String groupId, GroupEnvironment environment, IntentStore intents) {
    this.groupId = groupId;
    this.environment = environment;
    this.intents = intents;
  }

  @Nullable Intent intent() {
    return intent;
  }

  boolean isCalling() {
    return call != null;
  }

  /** Whether a call is past its timeout and has not come back. */
  boolean isStuck() {
    return call != null && call.hasTimedOut();
  }

  /** Whether the call is stuck without an answer from the cloud. */
  boolean isUnanswered() {
    return isStuck() && !answered;
  }

  /** Whether some attempt at the latest intent may have taken effect unseen, or may yet. */
  boolean isInDoubt() {
    return inDoubt;
  }

  Optional<Reason> stuck() {
    return isStuck()
        ? Optional.of(
            Reason.of(
                Reason.Code.GROUP_UNAVAILABLE,
                "A change to group "
                    + groupId
                    + " got no answer within call-timeout; check the provider."))
        : Optional.empty();
  }

  /**
   * Takes on an intent.
   *
   * @param resumed whether another process may have sent it already
   */
  void begin(Intent next, boolean resumed) {
    intent = next;
    attempts = 0;
    inDoubt = resumed;
    answered = false;
    retryAt = Instant.MIN;
  }

  boolean isDue(Pass pass) {
    return intent != null && call == null && pass.isDue(retryAt);
  }

  void send(NodeGroup group, Pass pass) {
    Intent current = requireNonNull(intent);
    attempts++;
    reachedCloud = false;
    Instant now = pass.now();
    call =
        environment
            .calls()
            .start(
                now,
                () -> "changing group " + groupId,
                () -> {
                  Outcome outcome = attempt(current, group, now);
                  answered = true;
                  intents.clear(current);
                  return outcome;
                });
  }

  /** Ends the intent without sending it again. */
  void abandon(CloudError cause, Pass pass) {
    Failed failed = new Failed(requireNonNull(intent), cause, inDoubt);
    attempts = MOST_ATTEMPTS + 1;
    call =
        environment
            .calls()
            .start(
                pass.now(),
                () -> "clearing an intent of group " + groupId,
                () -> {
                  intents.clear(failed.intent());
                  return failed;
                });
  }

  /** The outcome, once the intent has ended. Runs {@code onRetry} if it is to be sent again. */
  Optional<Outcome> collect(Pass pass, Runnable onRetry) {
    while (call != null && call.poll(pass)) {
      Call<Outcome> ended = call;
      call = null;
      if (ended.result().isPresent() || attempts > MOST_ATTEMPTS) {
        Intent finished = requireNonNull(intent);
        intent = null;
        return ended.result().or(() -> Optional.of(new Failed(finished, ended.error(), inDoubt)));
      }
      CloudError error = ended.error();
      inDoubt |= reachedCloud && error.kind() == CloudError.Kind.TRANSIENT;
      // After a timeout the demand has moved on, so sending it again would buy twice.
      if (error.kind().isRetryable() && attempts < MOST_ATTEMPTS && !ended.hasTimedOut()) {
        retryAt = pass.now().plus(FIRST_PAUSE.multipliedBy(1L << (attempts - 1)));
        pass.wakeAt(retryAt);
        onRetry.run();
      } else {
        abandon(error, pass);
      }
    }
    return Optional.empty();
  }

  private Outcome attempt(Intent change, NodeGroup group, Instant now)
      throws IOException, CloudException {
    intents.put(change, now);
    if (change instanceof Intent.Deleting deleting) {
      Map<String, Reason> spared =
          LastLook.spared(environment.cluster(), deleting.request().providerIds());
      if (!spared.isEmpty()) {
        return new Spared(deleting, spared);
      }
      reachedCloud = true;
      return new Accepted(change, Map.copyOf(group.delete(deleting.request())));
    }
    reachedCloud = true;
    Intent.Resizing resizing = (Intent.Resizing) change;
    if (resizing.grows()) {
      group.grow(resizing.request());
    } else {
      group.withdraw(resizing.request());
    }
    return new Accepted(change, Map.of());
  }
}
