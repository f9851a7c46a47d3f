package io.nodekeel.benchmarks.speed;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Which cases are run, and how often. */
@SuppressWarnings("FieldCanBeFinal") // picocli sets the fields.
final class RunOptions {
  @Parameters(
      paramLabel = "CASE",
      converter = SpeedCase.Converter.class,
      description = "One of ${COMPLETION-CANDIDATES}; all by default.")
  private List<SpeedCase> cases = new ArrayList<>();

  @Option(names = "--warm-ups", description = "Runs that do not count; 5 by default.")
  private int warmUps = 5;

  @Option(names = "--runs", description = "Runs that count; 9 by default.")
  private int runs = 9;

  List<SpeedCase> cases() {
    return SpeedCase.orAll(cases);
  }

  /** A fraction of a case runs that many times more often, so that it does as much work. */
  Measurement measure(SpeedCase speedCase, int divisor) {
    checkArgument(warmUps >= 0 && runs > 0, "--runs must be above 0, and --warm-ups not below");
    return Measurement.of(speedCase, divisor, warmUps * divisor, runs * divisor);
  }
}
