package io.nodekeel.cli.doctor;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.cli.options.ConfigFile;
import io.nodekeel.cli.run.RunCommand;
import io.nodekeel.engine.Autoscaler;
import io.nodekeel.engine.Cluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Checks a settings file against the cloud. It calls only what a dry run does. */
@Command(
    name = "doctor",
    description =
        "Checks the settings and the cloud's credentials, and lists the node groups. Changes nothing.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class DoctorCommand implements Callable<Integer> {
  /** The same file serves {@code run}. How that reaches the cluster is not looked at. */
  private static final ImmutableList<Setting<?>> OF_RUN =
      ImmutableList.<Setting<?>>builder()
          .add(Setting.text("kubernetes.*", "Ignored."))
          .addAll(RunCommand.SETTINGS)
          .build();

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
    // Building an autoscaler checks every key just as running one would.
    try (Autoscaler unstarted =
        Autoscaler.builder()
            .cluster(new NoCluster())
            .settings(settings)
            .hostSettings(OF_RUN)
            .build()) {
      boolean healthy =
          new DoctorReport(settings, spec.commandLine().getOut()).examine(unstarted.provider());
      return healthy ? CommandLine.ExitCode.OK : CommandLine.ExitCode.SOFTWARE;
    }
  }

  /** A cluster that is never known, and on which no autoscaler therefore acts. */
  private static final class NoCluster implements Cluster {
    @Override
    public Optional<ClusterState> observe() {
      return Optional.empty();
    }

    @Override
    public Subscription watch(Runnable onChange) {
      return () -> {};
    }

    @Override
    public Optional<Node> readNode(String providerId) throws IOException {
      throw absent();
    }

    @Override
    public void taint(String nodeName, Taint taint) throws IOException {
      throw absent();
    }

    @Override
    public void untaint(String nodeName, String key) throws IOException {
      throw absent();
    }

    @Override
    public boolean evict(Pod pod) throws IOException {
      throw absent();
    }

    private static IOException absent() {
      return new IOException("doctor does not connect to the cluster");
    }
  }
}
