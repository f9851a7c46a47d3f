package io.nodekeel.simulator.internal.faults;

import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.simulator.internal.faults.check.Checker;
import io.nodekeel.simulator.internal.faults.world.Fault;
import io.nodekeel.simulator.internal.faults.world.SimulationContext;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Function;

/**
 * Intercepts one replica's calls to the cloud, the cluster and the state store, and injects faults.
 */
final class CallInterceptor {
  /** A call, which fails with {@code E}. */
  interface Call<T, E extends Exception> {
    T run() throws E;
  }

  /** Unwinds the task of a process that has died. */
  private static final class ProcessCrashed extends RuntimeException {
    private static final long serialVersionUID = 1;

    ProcessCrashed() {
      super("the process has died", null, false, false);
    }
  }

  /** Changes are much rarer than reads, so each is this many times as likely to get a fault. */
  private static final double CHANGE_WEIGHT = 12;

  private final Replica replica;
  private final Replicas replicas;
  private final SimulationContext context;
  private final Checker checker;
  private final boolean withinProvider;

  CallInterceptor(Replica replica, Replicas replicas, SimulationContext context, Checker checker) {
    this(replica, replicas, context, checker, false);
  }

  private CallInterceptor(
      Replica replica,
      Replicas replicas,
      SimulationContext context,
      Checker checker,
      boolean withinProvider) {
    this.replica = replica;
    this.replicas = replicas;
    this.context = context;
    this.checker = checker;
    this.withinProvider = withinProvider;
  }

  /**
   * An interceptor for a provider's own calls to the store. These never hang, because they are part
   * of a call that is already in flight.
   */
  CallInterceptor withinProvider() {
    return new CallInterceptor(replica, replicas, context, checker, true);
  }

  Replica replica() {
    return replica;
  }

  <T> T read(String what, Call<T, IOException> call) throws IOException {
    return make(what, 1, call, IOException::new);
  }

  <T> T change(String what, Call<T, IOException> call) throws IOException {
    begin(what);
    return make(what, CHANGE_WEIGHT / 2, call, IOException::new);
  }

  /**
   * Like {@link #change}, but leaves the call out of the trace, because these writes are frequent.
   */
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
        CHANGE_WEIGHT,
        () -> {
          try {
            return call.run();
          } catch (CloudException e) {
            context.log("%s is told: %s", replica, e.error());
            if (e.error().kind() == CloudError.Kind.TRANSIENT) {
              // The change may still land, so this is the worst moment for a crash.
              mayCrash(3 * CHANGE_WEIGHT);
            }
            throw e;
          }
        });
  }

  private void begin(String what) {
    requireAlive();
    context.log("%s calls: %s", replica, what);
    checker.changeBegun(replica.toString(), replica.leads(), what);
  }

  private <T> T cloudCall(String what, double weight, Call<T, CloudException> call)
      throws CloudException {
    requireAlive();
    if (context.maybeInject(Fault.THROTTLING, 0.008 * weight, what)) {
      throw new CloudException(CloudError.Kind.THROTTLED, "slow down");
    }
    return make(what, weight, call, cause -> new CloudException(CloudError.Kind.TRANSIENT, cause));
  }

  private <T, E extends Exception> T make(
      String what, double weight, Call<T, E> call, Function<String, E> failure) throws E {
    boolean changes = weight > 1;
    mayCrash(weight);
    if (context.maybeInject(Fault.FAILED_CALL, 0.012 * weight, what)) {
      throw failure.apply("the call failed");
    }
    if (changes
        && mayHang()
        && replica.leads()
        && context.shouldInject(Fault.DEPOSED_LEADER, 0.0004 * weight * weight)) {
      replicas.depose(replica);
      hang("on the way to " + what);
    } else if (mayHang() && context.shouldInject(Fault.SLOW_CALL, 0.002 * weight)) {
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
    if (mayHang() && context.shouldInject(Fault.SLOW_CALL, 0.002 * weight)) {
      hang("on the way back from " + what);
      requireAlive();
    }
    if (changes && context.maybeInject(Fault.LOST_REPLY, 0.012 * weight, what)) {
      throw failure.apply("the reply was lost");
    }
    return result;
  }

  private boolean mayHang() {
    return !withinProvider && replicas.mayHang();
  }

  private void hang(String where) {
    Duration length = context.random().seconds(2, 90);
    context.recordFault(Fault.SLOW_CALL, length.toSeconds() + " s " + where);
    replicas.hang(length);
  }

  private void mayCrash(double weight) {
    if (replica.isAlive() && context.shouldInject(Fault.CRASH, 0.0003 * weight * weight)) {
      replicas.crash(replica);
    }
    requireAlive();
  }

  private void requireAlive() {
    if (!replica.isAlive()) {
      throw new ProcessCrashed();
    }
  }
}
