package io.nodekeel.cli.simulate;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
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

  private int run(String... arguments) {
    return new CommandLine(new SimulateCommand())
        .setOut(new PrintWriter(out, true))
        .setErr(new PrintWriter(err, true))
        .execute(arguments);
  }
}
