package io.nodekeel.cli.doctor;

import io.nodekeel.api.config.Settings;
import io.nodekeel.cli.options.ConfigFile;
import io.nodekeel.cli.run.RunCommand;
import io.nodekeel.engine.Autoscaler;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Checks a settings file against the cloud. It changes nothing there. */
@Command(
    name = "doctor",
    description =
        "Checks the settings, the cloud's credentials and their permissions, and lists the node groups. Changes nothing.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class DoctorCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      required = true,
      description = ConfigFile.DESCRIPTION)
  private Path config;

  @Override
  public Integer call() {
    Settings settings = ConfigFile.read(config);
    try (Autoscaler unstarted =
        ConfigFile.engineWithoutCluster(settings).hostSettings(RunCommand.SETTINGS).build()) {
      boolean healthy =
          new DoctorReport(settings, spec.commandLine().getOut()).examine(unstarted.provider());
      return healthy ? CommandLine.ExitCode.OK : CommandLine.ExitCode.SOFTWARE;
    }
  }
}
