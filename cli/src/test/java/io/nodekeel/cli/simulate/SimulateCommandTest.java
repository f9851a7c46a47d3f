package io.nodekeel.cli.simulate;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMultiset;
import io.nodekeel.simulator.internal.faults.Outcome;
import io.nodekeel.simulator.internal.faults.check.Breach;
import io.nodekeel.simulator.internal.faults.check.Check;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class SimulateCommandTest {
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();

  @Test
  void runsTheSeedsAndCountsFaultsAndChecks() {
    assertThat(run("--seeds", "3", "--from", "7")).isZero();

    assertThat(out.toString())
        .containsPattern("leadership +[1-9]")
        .contains("Faults dealt", "Seeds 7 to 9: every promise is kept.");
  }

  @Test
  void printsATraceOnRequest() {
    assertThat(run("--seeds", "1", "--trace")).isZero();

    assertThat(out.toString()).startsWith("Seed 1: ").contains("P1 leads", "awaiting AT_REST");
  }

  @Test
  void refusesToRunNoSeeds() {
    assertThat(run("--seeds", "0")).isEqualTo(2);

    assertThat(err.toString()).contains("--seeds must be at least 1, not 0");
  }

  @Test
  void exitsWithOneAndNamesTheSeedThatBrokeAPromise() {
    Optional<Breach> breach = Optional.of(new Breach(Check.ONE_EFFECT, "it bought twice"));
    SimulateCommand command =
        new SimulateCommand(
            seed ->
                new Outcome(
                    seed,
                    breach.filter(any -> seed == 2),
                    ImmutableMultiset.of(),
                    ImmutableMultiset.of(),
                    List.of(),
                    List.of()));

    assertThat(run(command, "--seeds", "3")).isOne();

    assertThat(out.toString())
        .contains("Seed 2: promise 3 is broken", "Seeds 1 to 3: 1 broke a promise");
  }

  private int run(String... arguments) {
    return run(new SimulateCommand(), arguments);
  }

  private int run(SimulateCommand command, String... arguments) {
    return new CommandLine(command)
        .setOut(new PrintWriter(out, true))
        .setErr(new PrintWriter(err, true))
        .execute(arguments);
  }
}
