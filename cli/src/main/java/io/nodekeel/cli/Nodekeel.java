package io.nodekeel.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.nodekeel.api.config.ConfigException;
import io.nodekeel.cli.demo.DemoCommand;
import io.nodekeel.cli.doctor.DoctorCommand;
import io.nodekeel.cli.explain.ExplainCommand;
import io.nodekeel.cli.machinepools.RunMachinePoolsCommand;
import io.nodekeel.cli.options.UsageErrors;
import io.nodekeel.cli.output.PlainText;
import io.nodekeel.cli.plan.PlanCommand;
import io.nodekeel.cli.providers.ProvidersCommand;
import io.nodekeel.cli.record.RecordCommand;
import io.nodekeel.cli.replay.ReplayCommand;
import io.nodekeel.cli.run.RunCommand;
import io.nodekeel.cli.serve.ServeExternalGrpcCommand;
import io.nodekeel.cli.simulate.SimulateCommand;
import io.nodekeel.cli.status.StatusCommand;
import io.nodekeel.cli.validate.ValidateCommand;
import io.nodekeel.simulator.InputException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The root command. Results go to standard output and logs to standard error. */
@Command(
    name = "nodekeel",
    description = "Autoscales Kubernetes nodes for GPU work.",
    mixinStandardHelpOptions = true,
    scope = CommandLine.ScopeType.INHERIT,
    versionProvider = Nodekeel.Version.class,
    subcommands = {
      DemoCommand.class,
      RunCommand.class,
      StatusCommand.class,
      RunMachinePoolsCommand.class,
      ServeExternalGrpcCommand.class,
      PlanCommand.class,
      ExplainCommand.class,
      RecordCommand.class,
      ReplayCommand.class,
      SimulateCommand.class,
      ProvidersCommand.class,
      DoctorCommand.class,
      ValidateCommand.class
    })
public final class Nodekeel {
  private Nodekeel() {}

  public static void main(String[] args) {
    System.setErr(PlainText.guard(System.err));
    // Results are UTF-8 whatever the locale, since JSON has to be.
    PrintWriter out = new PrintWriter(System.out, false, UTF_8);
    System.exit(run(out, new PrintWriter(System.err, true, UTF_8), args));
  }

  /** Runs a command line, and returns 0, 2 for bad input, or 1 for any other failure. */
  static int run(PrintWriter out, PrintWriter err, String... args) {
    int status =
        new CommandLine(new Nodekeel())
            .setOut(new PrintWriter(PlainText.guard(out)))
            .setErr(new PrintWriter(PlainText.guard(err), true))
            .setColorScheme(CommandLine.Help.defaultColorScheme(CommandLine.Help.Ansi.OFF))
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setExpandAtFiles(false)
            .setParameterExceptionHandler(new UsageErrors())
            .setExecutionExceptionHandler(Nodekeel::reportBadInput)
            .execute(args);
    boolean outputLost = out.checkError();
    if (outputLost) {
      err.println("nodekeel: the result could not be written to standard output");
    }
    err.flush();
    return outputLost ? CommandLine.ExitCode.SOFTWARE : status;
  }

  private static int reportBadInput(
      Exception failure, CommandLine command, CommandLine.ParseResult parsed) throws Exception {
    if (!(failure instanceof InputException || failure instanceof ConfigException)) {
      throw failure;
    }
    String.valueOf(failure.getMessage())
        .lines()
        .forEach(line -> command.getErr().println("nodekeel: " + line));
    return CommandLine.ExitCode.USAGE;
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() throws IOException {
      try (InputStream in = requireNonNull(Nodekeel.class.getResourceAsStream("version.txt"))) {
        return new String[] {"nodekeel " + new String(in.readAllBytes(), UTF_8).strip()};
      }
    }
  }
}
