package io.nodekeel.simulator;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableMap.toImmutableMap;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Multiset;
import io.nodekeel.simulator.internal.faults.Outcome;
import io.nodekeel.simulator.internal.faults.Simulation;
import io.nodekeel.simulator.internal.faults.check.Check;
import io.nodekeel.simulator.internal.faults.world.Fault;
import io.nodekeel.simulator.internal.faults.world.ModelCloud;
import java.util.Arrays;
import java.util.Optional;

/**
 * Runs the real autoscaler in virtual time under faults, and checks the promises of {@code
 * docs/safety.md} after every step. A seed fixes the cluster, its work and the faults for one
 * release. Thread-safe: seeds share nothing.
 */
public final class FaultSimulation {
  private FaultSimulation() {}

  /** Runs one seed on the calling thread. It needs no cloud, cluster or network. */
  public static Result run(long seed) {
    return new Result(Simulation.run(seed, ModelCloud::new));
  }

  /** How one seed ended. Immutable. Later releases may add or rename faults and checks. */
  public static final class Result {
    private final Outcome outcome;

    private Result(Outcome outcome) {
      this.outcome = outcome;
    }

    /** The number of the first promise that was broken, if any was. */
    public Optional<Integer> brokenPromise() {
      return outcome.breach().map(breach -> breach.check().promise());
    }

    /** How often each kind of fault struck, by name; 0 for those that did not. */
    public ImmutableMap<String, Integer> faults() {
      return counts(Fault.values(), outcome.faults());
    }

    /** How often each check was made, by name; 0 for those that were not. */
    public ImmutableMap<String, Integer> checks() {
      return counts(Check.values(), outcome.checks());
    }

    /**
     * For a person: the seed, the verdict, the cluster, and at most so many of the trace's last
     * lines.
     */
    public String describe(int traceLines) {
      checkArgument(traceLines >= 0, "the number of lines is negative: %s", traceLines);
      return outcome.describe(traceLines);
    }

    private static <K extends Enum<K>> ImmutableMap<String, Integer> counts(
        K[] kinds, Multiset<K> counted) {
      return Arrays.stream(kinds)
          .collect(
              toImmutableMap(
                  kind -> Ascii.toLowerCase(kind.name()).replace('_', ' '), counted::count));
    }
  }
}
