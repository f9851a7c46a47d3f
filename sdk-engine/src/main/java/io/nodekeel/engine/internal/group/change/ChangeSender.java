package io.nodekeel.engine.internal.group.change;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.engine.Cluster;
import io.nodekeel.engine.internal.runtime.Call;
import io.nodekeel.engine.internal.runtime.Calls;
import io.nodekeel.engine.internal.runtime.Pass;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Sends one group's changes to the cloud, one at a time, repeating each with its key. */
public final class ChangeSender {
  private static final int MOST_ATTEMPTS = 5;

  /**
   * After this many failed writes {@link StoreProbe} takes over, and pending pods get the store's
   * failure as their reason.
   */
  private static final int MOST_ATTEMPTS_TO_STORE = 3;

  private static final Duration FIRST_PAUSE = Duration.ofSeconds(2);

  /** The systems that an attempt calls, in order. */
  public enum Origin {
    STORE,
    CLUSTER,
    CLOUD;

    public Reason.Code code() {
      return this == CLOUD ? Reason.Code.CLOUD_ERROR : Reason.Code.CLUSTER_ERROR;
    }
  }

  /** How an intent ended. */
  public sealed interface Outcome {}

  /** The cloud accepted it, except for the instances that it {@code refused} to delete. */
  public record Accepted(Intent intent, Map<String, CloudError> refused) implements Outcome {}

  /** It was not sent, because {@link PreDeletionCheck} found instances that have to stay. */
  record Skipped(Intent.Deleting intent, Map<String, Reason> instances) implements Outcome {}

  /**
   * It failed for good.
   *
   * @param cause what the origin said
   * @param unconfirmed whether some attempt may have taken effect all the same
   */
  public record Failed(
      Intent intent, CloudError error, Origin origin, String cause, boolean unconfirmed)
      implements Outcome {}

  private final String groupId;
  private final Calls calls;
  private final Cluster cluster;
  private final StoreProbe storeProbe;
  private final IntentStore intents;
  private @Nullable Intent intent;
  private @Nullable Call<Outcome> call;
  private int attempts;
  private boolean unconfirmed;
  private Instant retryAt = Instant.MIN;

  /** Whether the cloud has answered, though the call may still be clearing the intent. */
  private volatile boolean answered;

  /** How far the latest attempt got; one that did not reach the cloud has changed nothing. */
  private volatile Origin reached = Origin.STORE;

  /** How the intent ends once the call that clears it comes back. */
  private @Nullable Failed abandoned;

  public ChangeSender(
      String groupId, Calls calls, Cluster cluster, StoreProbe storeProbe, IntentStore intents) {
    this.groupId = groupId;
    this.calls = calls;
    this.cluster = cluster;
    this.storeProbe = storeProbe;
    this.intents = intents;
  }

  public @Nullable Intent intent() {
    return intent;
  }

  public boolean isCalling() {
    return call != null;
  }

  /** Whether a call is past its timeout and has not come back. */
  public boolean isStuck() {
    return call != null && call.hasTimedOut();
  }

  /** Whether the call is stuck without an answer from the cloud. */
  public boolean isUnanswered() {
    return isStuck() && !answered;
  }

  /** Whether some attempt at the latest intent may have taken effect unseen, or may yet. */
  public boolean isUnconfirmed() {
    return unconfirmed;
  }

  /** Why no change can be sent: a call is stuck, or its intent could not be stored. */
  public Optional<Reason> obstacle() {
    return isStuck()
        ? Optional.of(
            Reason.of(
                Reason.Code.GROUP_UNAVAILABLE,
                "A change to group " + groupId + " is stuck: " + timeoutMessage() + "."))
        : storeProbe.obstacle(groupId);
  }

  /** Says which system a stuck call is waiting for. */
  public String timeoutMessage() {
    String unresponsive =
        switch (answered || abandoned != null ? Origin.STORE : reached) {
          case STORE -> "the state store";
          case CLUSTER -> "the cluster";
          case CLOUD -> "the provider";
        };
    return "it got no answer within call-timeout; check " + unresponsive;
  }

  /**
   * Makes this the intent to send.
   *
   * @param resumed whether another process may have sent it already
   */
  public void begin(Intent next, boolean resumed) {
    intent = next;
    attempts = 0;
    abandoned = null;
    unconfirmed = resumed;
    answered = false;
    retryAt = Instant.MIN;
  }

  /** Makes no further attempt at the current intent before this time. */
  public void postpone(Instant until) {
    retryAt = Comparators.max(retryAt, until);
  }

  public boolean isDue(Pass pass) {
    return intent != null && call == null && pass.isDue(retryAt);
  }

  public void send(NodeGroup group, Pass pass) {
    Intent current = requireNonNull(intent);
    attempts++;
    reached = Origin.STORE;
    Instant now = pass.now();
    boolean unanswered = unconfirmed;
    call =
        calls.start(
            now,
            () -> "changing group " + groupId,
            () -> {
              Outcome outcome = attempt(current, group, now);
              answered = true;
              intents.clear(current, mayStillLand(outcome, unanswered));
              return outcome;
            });
  }

  /** Ends the intent without sending it again. */
  public void abandon(CloudError cause, Pass pass) {
    abandon(
        new Failed(requireNonNull(intent), cause, Origin.CLOUD, cause.toString(), unconfirmed),
        pass);
  }

  private void abandon(Failed failed, Pass pass) {
    abandoned = failed;
    call =
        calls.start(
            pass.now(),
            () -> "clearing an intent of group " + groupId,
            () -> {
              intents.clear(failed.intent(), failed.unconfirmed());
              return failed;
            });
  }

  /** The outcome, once the intent has ended. Runs {@code onRetry} if it is to be sent again. */
  public Optional<Outcome> collect(Pass pass, Runnable onRetry) {
    while (call != null && call.poll(pass)) {
      Call<Outcome> ended = call;
      call = null;
      Optional<Outcome> outcome = ended.result().or(() -> Optional.ofNullable(abandoned));
      if (outcome.isPresent()) {
        intent = null;
        return outcome;
      }
      CloudError error = ended.error();
      unconfirmed |= reached == Origin.CLOUD && error.kind() == CloudError.Kind.TRANSIENT;
      // Another autoscaler's intent is a conflict over the group, and no fault of the store.
      Origin origin = error.kind() == CloudError.Kind.CONFLICT ? Origin.CLOUD : reached;
      if (origin == Origin.STORE) {
        storeProbe.suspect();
      }
      int most = origin == Origin.STORE && !unconfirmed ? MOST_ATTEMPTS_TO_STORE : MOST_ATTEMPTS;
      // After a timeout the demand has moved on, so sending it again would buy twice.
      if (error.kind().isRetryable() && attempts < most && !ended.hasTimedOut()) {

        retryAt = pass.now().plus(FIRST_PAUSE.multipliedBy(1L << (attempts - 1)));
        pass.wakeAt(retryAt);
        onRetry.run();
      } else {
        if (origin == Origin.STORE) {
          storeProbe.refused(groupId, ended.cause(), pass.now());
        }
        abandon(
            new Failed(requireNonNull(intent), error, origin, ended.cause(), unconfirmed), pass);
      }
    }
    return Optional.empty();
  }

  private static boolean mayStillLand(Outcome outcome, boolean unansweredBefore) {
    return outcome instanceof Accepted accepted
        ? accepted.refused().values().stream()
            .anyMatch(error -> unansweredBefore || error.kind() == CloudError.Kind.TRANSIENT)
        : unansweredBefore;
  }

  private Outcome attempt(Intent change, NodeGroup group, Instant now)
      throws IOException, CloudException {
    intents.put(change, now);
    if (change instanceof Intent.Deleting deleting) {
      reached = Origin.CLUSTER;
      Map<String, Reason> spared = PreDeletionCheck.spared(cluster, deleting);
      if (!spared.isEmpty()) {
        return new Skipped(deleting, spared);
      }
      reached = Origin.CLOUD;
      return new Accepted(change, Map.copyOf(group.delete(deleting.request())));
    }
    reached = Origin.CLOUD;
    Intent.Resizing resizing = (Intent.Resizing) change;
    if (resizing.grows()) {
      group.grow(resizing.request());
    } else {
      group.withdraw(resizing.request());
    }
    return new Accepted(change, Map.of());
  }
}
