package io.nodekeel.simulator.internal.faults;

import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.simulator.internal.faults.check.Checker;
import io.nodekeel.simulator.internal.faults.world.Fault;
import io.nodekeel.simulator.internal.faults.world.Stage;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Function;

/** The way of one process's calls to the world, and all that can befall them on it. */
final class Line {
  /** A call, which fails with {@code E}. */
  interface Call<T, E extends Exception> {
    T run() throws E;
  }

  /** Unwinds the task of a process that has died. */
  private static final class Died extends RuntimeException {
    private static final long serialVersionUID = 1;

    Died() {
      super("the process has died", null, false, false);
    }
  }

  /** Changes are few beside reads, so faults strike them this many times as often. */
  private static final double CHANGES_WEIGH = 12;

  private final Replica replica;
  private final Replicas replicas;
  private final Stage stage;
  private final Checker checker;
  private final boolean withinProvider;

  Line(Replica replica, Replicas replicas, Stage stage, Checker checker) {
    this(replica, replicas, stage, checker, false);
  }

  private Line(
      Replica replica, Replicas replicas, Stage stage, Checker checker, boolean withinProvider) {
    this.replica = replica;
    this.replicas = replicas;
    this.stage = stage;
    this.checker = checker;
    this.withinProvider = withinProvider;
  }

  /**
   * For a provider's own calls to the store, which are part of a call that is in flight already.
   */
  Line withinProvider() {
    return new Line(replica, replicas, stage, checker, true);
  }

  Replica replica() {
    return replica;
  }

  <T> T read(String what, Call<T, IOException> call) throws IOException {
    return make(what, 1, call, IOException::new);
  }

  <T> T change(String what, Call<T, IOException> call) throws IOException {
    begin(what);
    return make(what, CHANGES_WEIGH / 2, call, IOException::new);
  }

  /** A write that is too frequent for the trace. */
  <T> T write(String what, Call<T, IOException> call) throws IOException {
    if (!withinProvider && replica.isAlive()) {
      checker.changeBegun(replica.toString(), replica.leads(), what);
    }
    return make(what, 2, call, IOException::new);
  }

  <T> T cloudRead(String what, Call<T, CloudException> call) throws CloudException {
    return cloudCall(what, 1, call);
  }

  <T> T cloudChange(String what, Call<T, CloudException> call) throws CloudException {
    begin(what);
    return cloudCall(
        what,
        CHANGES_WEIGH,
        () -> {
          try {
            return call.run();
          } catch (CloudException e) {
            stage.log("%s is told: %s", replica, e.error());
            throw e;
          }
        });
  }

  private void begin(String what) {
    requireAlive();
    stage.log("%s calls: %s", replica, what);
    checker.changeBegun(replica.toString(), replica.leads(), what);
  }

  private <T> T cloudCall(String what, double weight, Call<T, CloudException> call)
      throws CloudException {
    requireAlive();
    if (stage.strikes(Fault.THROTTLING, 0.008 * weight, what)) {
      throw new CloudException(CloudError.Kind.THROTTLED, "slow down");
    }
    return make(what, weight, call, cause -> new CloudException(CloudError.Kind.TRANSIENT, cause));
  }

  private <T, E extends Exception> T make(
      String what, double weight, Call<T, E> call, Function<String, E> failure) throws E {
    boolean changes = weight > 1;
    mayCrash(weight);
    if (stage.strikes(Fault.FAILED_CALL, 0.012 * weight, what)) {
      throw failure.apply("the call failed");
    }
    if (changes
        && mayHang()
        && replica.leads()
        && stage.tempts(Fault.DEPOSED_LEADER, 0.0004 * weight * weight)) {
      replicas.depose(replica);
      hang("on the way to " + what);
    } else if (mayHang() && stage.tempts(Fault.SLOW_CALL, 0.002 * weight)) {
      hang("on the way to " + what);
    }
    T result;
    try {
      result = call.run();
    } finally {
      if (!withinProvider) {
        checker.step();
      }
      mayCrash(weight);
    }
    if (mayHang() && stage.tempts(Fault.SLOW_CALL, 0.002 * weight)) {
      hang("on the way back from " + what);
      requireAlive();
    }
    if (changes && stage.strikes(Fault.LOST_REPLY, 0.012 * weight, what)) {
      throw failure.apply("the reply was lost");
    }
    return result;
  }

  private boolean mayHang() {
    return !withinProvider && replicas.mayHang();
  }

  private void hang(String where) {
    Duration length = stage.dice().seconds(2, 90);
    stage.fire(Fault.SLOW_CALL, length.toSeconds() + " s " + where);
    replicas.hang(length);
  }

  private void mayCrash(double weight) {
    if (replica.isAlive() && stage.tempts(Fault.CRASH, 0.0003 * weight * weight)) {
      replicas.crash(replica);
    }
    requireAlive();
  }

  private void requireAlive() {
    if (!replica.isAlive()) {
      throw new Died();
    }
  }
}
