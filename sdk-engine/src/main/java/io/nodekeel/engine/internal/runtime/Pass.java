package io.nodekeel.engine.internal.runtime;

import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.Decision;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;

/** One run of the engine: its time, where its decisions go, and when the next is due. */
public final class Pass {
  private final Instant now;
  private final boolean mayAct;
  private final Consumer<Decision> decisions;
  private final Set<Problems.Source> sources = new LinkedHashSet<>();
  private Instant nextAt;

  public Pass(Instant now, boolean mayAct, Duration longestPause, Consumer<Decision> decisions) {
    this.now = now;
    this.mayAct = mayAct;
    this.decisions = decisions;
    nextAt = nextOnGrid(longestPause);
  }

  public Instant now() {
    return now;
  }

  /** False in a pass that must change nothing. */
  public boolean mayAct() {
    return mayAct;
  }

  public Instant nextAt() {
    return nextAt;
  }

  /** Whether the time has come. If it has not, there will be a pass when it does. */
  public boolean isDue(Instant time) {
    if (time.isAfter(now)) {
      wakeAt(time);
      return false;
    }
    return true;
  }

  public void wakeAt(Instant time) {
    if (time.isBefore(nextAt)) {
      nextAt = time;
    }
  }

  /** The next whole multiple of the interval, so that periodic work shares its passes. */
  public Instant nextOnGrid(Duration interval) {
    long millis = interval.toMillis();
    return Instant.ofEpochMilli((Math.floorDiv(now.toEpochMilli(), millis) + 1) * millis);
  }

  public void announce(Decision.Kind kind, String subject, int count, Reason reason) {
    decisions.accept(new Decision(now, kind, subject, count, reason));
  }

  public void announceFailure(String subject, Reason.Code code, String message) {
    announce(Decision.Kind.FAILURE, subject, 0, Reason.of(code, message));
  }

  /** Registers a source whose problems are collected when the pass ends. */
  public void addProblemSource(Problems.Source source) {
    sources.add(source);
  }

  public Problems gatherProblems() {
    Problems problems = new Problems();
    sources.forEach(source -> source.report(problems, this));
    return problems;
  }
}
