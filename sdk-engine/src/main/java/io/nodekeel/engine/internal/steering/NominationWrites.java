package io.nodekeel.engine.internal.steering;

import static java.math.RoundingMode.CEILING;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import com.google.common.math.IntMath;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.Cluster;
import io.nodekeel.engine.Decision;
import io.nodekeel.engine.internal.runtime.Call;
import io.nodekeel.engine.internal.runtime.Calls;
import io.nodekeel.engine.internal.runtime.Pass;
import io.nodekeel.engine.internal.runtime.Problems;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Sends nominations to the cluster, a batch to a call, and pauses while the cluster refuses. */
final class NominationWrites implements Problems.Source {
  /** Leaves room for the calls that removals make. */
  private static final int MOST_CALLS = 6;

  private static final int LARGEST_BATCH = 64;
  private static final Duration SHORTEST_PAUSE = Duration.ofSeconds(2);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);

  /** A nomination to make, or with no node one to withdraw. */
  record Write(Pod pod, Optional<String> node) {}

  /** Hears of each write once its call has ended, with whether it is known to have been made. */
  interface Outcomes {
    void ended(Write write, boolean made, Pass pass);
  }

  /** What a call did: the writes that took effect, and why the first of the others was refused. */
  private record Answer(Set<Write> made, Optional<String> refusal) {}

  private final Cluster cluster;
  private final Calls calls;
  private final Outcomes outcomes;
  private final Map<Call<Answer>, List<Write>> running = new LinkedHashMap<>();
  private Duration pause = SHORTEST_PAUSE;
  private Instant notBefore = Instant.MIN;
  private Instant failedAt = Instant.MIN;
  private @Nullable Reason failure;

  NominationWrites(Cluster cluster, Calls calls, Outcomes outcomes) {
    this.cluster = cluster;
    this.calls = calls;
    this.outcomes = outcomes;
  }

  /** Picks up the calls that have ended. */
  void collect(Pass pass) {
    pass.addProblemSource(this);
    for (Call<Answer> call : List.copyOf(running.keySet())) {
      if (call.poll(pass)) {
        Answer answer =
            call.result().orElseGet(() -> new Answer(Set.of(), Optional.of(call.cause())));
        requireNonNull(running.remove(call))
            .forEach(write -> outcomes.ended(write, answer.made().contains(write), pass));
        if (!answer.made().isEmpty()) {
          pause = SHORTEST_PAUSE;
          notBefore = Instant.MIN;
          failure = null;
        } else {
          answer.refusal().ifPresent(cause -> fail(cause, pass));
        }
      }
    }
  }

  /** Starts calls for as many of the writes as it may, from the first, and tells which. */
  void send(List<Write> writes, Consumer<Write> started, Pass pass) {
    int next = 0;
    // While the cluster refuses, one call at a time finds out whether it still does.
    while (next < writes.size()
        && running.size() < (failure == null ? MOST_CALLS : 1)
        && (failedAt.isAfter(pass.now()) || pass.isDue(notBefore))) {
      int share = IntMath.divide(writes.size() - next, MOST_CALLS - running.size(), CEILING);
      List<Write> batch = List.copyOf(writes.subList(next, next + Math.min(share, LARGEST_BATCH)));
      next += batch.size();
      batch.forEach(started);
      running.put(calls.start(pass.now(), () -> "nominating pods", () -> make(batch)), batch);
      collect(pass);
    }
  }

  /**
   * A failure is forgotten if no write has been due since, and so none could show it to be over.
   */
  @Override
  public void report(Problems problems, Pass pass) {
    if (failure != null && failedAt.plus(LONGEST_PAUSE.multipliedBy(2)).isAfter(pass.now())) {
      problems.add(failure);
    }
  }

  private void fail(String cause, Pass pass) {
    boolean isNew = failure == null;
    failure =
        Reason.of(
            Reason.Code.CLUSTER_ERROR,
            "Pods cannot be nominated, so the scheduler is not steered: "
                + calls.clean(cause)
                + ". Allow patch on pods/status, or turn steer-scheduler off.");
    if (isNew) {
      pass.announce(Decision.Kind.FAILURE, "steering", 0, failure);
    }
    // Calls that ran side by side count as one failure.
    if (isNew || !notBefore.isAfter(pass.now()) || failedAt.isAfter(pass.now())) {
      notBefore = pass.now().plus(pause);
      pause = Comparators.min(pause.multipliedBy(2), LONGEST_PAUSE);
    }
    failedAt = pass.now();
    pass.wakeAt(notBefore);
  }

  /** One pod's refusal, as by a webhook of its namespace, does not hold up the others. */
  private Answer make(List<Write> batch) {
    Set<Write> made = new HashSet<>();
    Optional<String> refusal = Optional.empty();
    for (Write write : batch) {
      if (Thread.currentThread().isInterrupted()) {
        break;
      }
      try {
        if (write.node().isEmpty()) {
          cluster.withdrawNomination(write.pod());
          made.add(write);
        } else if (cluster.nominate(write.pod(), write.node().get())) {
          made.add(write);
        }
      } catch (IOException e) {
        refusal = refusal.or(() -> Optional.of(String.valueOf(e.getMessage())));
      }
    }
    return new Answer(made, refusal);
  }
}
