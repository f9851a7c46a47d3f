package io.nodekeel.cli.simulate;

import com.google.common.base.Ascii;
import com.google.common.collect.Multiset;
import io.nodekeel.simulator.internal.faults.Outcome;
import io.nodekeel.simulator.internal.faults.Simulation;
import io.nodekeel.simulator.internal.faults.check.Check;
import io.nodekeel.simulator.internal.faults.world.Fault;
import java.io.PrintWriter;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code nodekeel simulate}. Not thread-safe. */
@Command(
    name = "simulate",
    description =
        "Runs the autoscaler under faults drawn from seeds, and exits 1 if it breaks a safety promise. Needs no cloud and no files.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class SimulateCommand implements Callable<Integer> {
  /** Seeds run side by side within a batch, and are reported in order after it. */
  private static final int BATCH = 100;

  private static final int TRACES_SHOWN = 3;
  private static final int TRACE_LINES = 60;

  @Spec private CommandSpec spec;

  @Option(
      names = "--seeds",
      paramLabel = "N",
      defaultValue = "100",
      description = "How many seeds to run; ${DEFAULT-VALUE} by default.")
  private int seeds;

  @Option(
      names = "--from",
      paramLabel = "S",
      defaultValue = "1",
      description = "The first seed; ${DEFAULT-VALUE} by default.")
  private long from;

  @Option(names = "--trace", description = "Prints the whole trace of every seed.")
  private boolean trace;

  private final LongFunction<Outcome> simulation;
  private final Map<Fault, Long> faults = new EnumMap<>(Fault.class);
  private final Map<Check, Long> checks = new EnumMap<>(Check.class);
  private int broken;

  public SimulateCommand() {
    this(Simulation::run);
  }

  SimulateCommand(LongFunction<Outcome> simulation) {
    this.simulation = simulation;
  }

  @Override
  public Integer call() {
    if (seeds < 1) {
      throw new CommandLine.ParameterException(
          spec.commandLine(), "--seeds must be at least 1, not " + seeds);
    } else if (from > Long.MAX_VALUE - seeds) {
      throw new CommandLine.ParameterException(
          spec.commandLine(), "--from leaves no room for " + seeds + " seeds");
    }
    PrintWriter out = spec.commandLine().getOut();
    for (long done = 0; done < seeds; done += BATCH) {
      LongStream batch = LongStream.range(from + done, from + Math.min(seeds, done + BATCH));
      // A parallel stream takes two threads even on one core.
      (Runtime.getRuntime().availableProcessors() > 1 ? batch.parallel() : batch)
          .mapToObj(simulation)
          .toList()
          .forEach(result -> report(result, out));
      out.flush();
    }
    printCounts("Faults dealt", faults, out);
    printCounts("Checks made", checks, out);
    out.printf(
        Locale.ROOT,
        "Seeds %d to %d: %s.%n",
        from,
        from + seeds - 1,
        broken == 0
            ? "every promise is kept"
            : broken + " broke a promise; --seeds 1 --from SEED --trace shows one in full");
    return broken == 0 ? CommandLine.ExitCode.OK : CommandLine.ExitCode.SOFTWARE;
  }

  private void report(Outcome result, PrintWriter out) {
    addUp(Fault.values(), result.faults(), faults);
    addUp(Check.values(), result.checks(), checks);
    boolean breaks = result.breach().isPresent();
    broken += breaks ? 1 : 0;
    if (trace || (breaks && broken <= TRACES_SHOWN)) {
      out.println(result.describe(trace ? Integer.MAX_VALUE : TRACE_LINES));
      out.println();
    } else if (breaks) {
      out.println(result.describe(0).lines().findFirst().orElseThrow());
    }
  }

  private static <K> void addUp(K[] kinds, Multiset<K> counted, Map<K, Long> totals) {
    for (K kind : kinds) {
      totals.merge(kind, (long) counted.count(kind), Long::sum);
    }
  }

  private static void printCounts(
      String title, Map<? extends Enum<?>, Long> counts, PrintWriter out) {
    out.println(title);
    counts.forEach(
        (kind, count) ->
            out.printf(
                Locale.ROOT,
                "  %-24s %,12d%n",
                Ascii.toLowerCase(kind.name()).replace('_', ' '),
                count));
    out.println();
  }
}
