package io.nodekeel.benchmarks.live;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** How Nodekeel is started. */
@SuppressWarnings({"NullAway.Init", "FieldCanBeFinal"}) // picocli sets the fields.
final class LauncherOptions {
  @Option(
      names = "--nodekeel",
      paramLabel = "FILE",
      defaultValue = "${sys:nodekeel.launcher}",
      required = true,
      description = "The launcher, such as an unpacked archive's; bin/nodekeel by default.")
  private Path launcher;

  @Option(
      names = "--java-option",
      paramLabel = "OPTION",
      description = "One more option for Nodekeel's JVM.")
  private List<String> javaOptions = new ArrayList<>();

  /** Makes the class-data archive unless it is there, as the build of the image does. */
  void prepare() throws IOException, InterruptedException {
    int status =
        new ProcessBuilder(launcher.toAbsolutePath().toString(), "--prepare")
            .inheritIO()
            .start()
            .waitFor();
    checkState(status == 0, "%s --prepare failed", launcher);
  }

  /** The command, with the benchmarks' provider as a plug-in. */
  ProcessBuilder command(String ownOption, String... arguments) {
    ProcessBuilder command =
        new ProcessBuilder(Lists.asList(launcher.toAbsolutePath().toString(), arguments));
    command.environment().put("JAVA_OPTS", ownOption + " " + String.join(" ", javaOptions));
    command
        .environment()
        .put(
            "CLASSPATH",
            Path.of(
                    URI.create(
                        getClass().getProtectionDomain().getCodeSource().getLocation().toString()))
                .toString());
    return command;
  }
}
