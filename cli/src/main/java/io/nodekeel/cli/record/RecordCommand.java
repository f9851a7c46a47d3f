package io.nodekeel.cli.record;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.cli.options.ConfigFile;
import io.nodekeel.cli.options.GroupLabelOption;
import io.nodekeel.cli.options.KubeconfigOption;
import io.nodekeel.cli.output.OutputFile;
import io.nodekeel.cli.plan.ProviderGroups;
import io.nodekeel.cli.process.Service;
import io.nodekeel.kubernetes.ClusterDump;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Records until the time is up or the process is told to stop. */
@Command(
    name = "record",
    description =
        "Writes a live cluster's pods, nodes, groups and queues as a workload to replay. It changes nothing.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class RecordCommand implements Callable<Integer> {
  private static final Duration TICK = Duration.ofSeconds(1);
  private static final Setting<Duration> DURATION =
      Setting.duration("duration", "How long to record.", TICK);

  @Spec private CommandSpec spec;
  @Mixin private KubeconfigOption kubeconfig;
  @Mixin private GroupLabelOption groupLabel;

  @Parameters(paramLabel = "FOLDER", description = "Where the files go. None is overwritten.")
  private Path path;

  @Option(
      names = "--duration",
      paramLabel = "TIME",
      description = "Such as 30m or 168h. Without it, recording goes on until Ctrl-C or SIGTERM.")
  private @Nullable String duration;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = {ConfigFile.DESCRIPTION, "If they name a provider, its groups are written."})
  private @Nullable Path config;

  @Override
  public Integer call() throws InterruptedException {
    Optional<Duration> length =
        Optional.ofNullable(duration)
            .map(
                text ->
                    Settings.builder()
                        .put(DURATION.key(), text, "--duration")
                        .build()
                        .get(DURATION));
    Settings settings = ConfigFile.read(config);
    RecordFolder.checkUnused(path);
    Clock clock = Clock.systemUTC();
    try (Service service = new Service()) {
      try (KubernetesClient client = kubeconfig.connectFromAnywhere();
          ClusterWatch recording = new ClusterWatch(client, settings, clock)) {
        // One listing first, since it fails at once where a watch would keep trying.
        RecordedFleet fleet =
            new RecordedFleet(
                ProviderGroups.read(settings, ClusterDump.take(client, settings, clock)),
                groupLabel.label());
        recording.connect();
        try (RecordFolder folder = createFolder()) {
          service.catchSignals();
          record(recording, recording.start(fleet, folder), service, length);
        }
        return ExitCode.OK;
      } catch (IOException | KubernetesClientException e) {
        service.fail();
        spec.commandLine().getErr().println("nodekeel: " + e.getMessage());
        return ExitCode.SOFTWARE;
      }
    }
  }

  private RecordFolder createFolder() {
    try {
      return new RecordFolder(path);
    } catch (IOException e) {
      throw new OutputFile("FOLDER", path, "the recording").unwritable(e);
    }
  }

  private void record(
      ClusterWatch recording, WorkloadRecorder recorder, Service service, Optional<Duration> length)
      throws IOException, InterruptedException {
    spec.commandLine()
        .getErr()
        .println("nodekeel: recording to " + path + "; Ctrl-C ends it and keeps the files");
    Instant end = length.map(Instant.now()::plus).orElse(Instant.MAX);
    List<String> notes;
    try {
      do {
        recording.tick(recorder);
      } while (Instant.now().isBefore(end) && !service.awaitSignal(TICK));
      recording.catchUp(recorder);
      notes = recorder.finish();
    } catch (IOException e) {
      throw new IOException(
          path + ": the recording cannot be written, and ends early: " + e.getMessage(), e);
    }
    PrintWriter out = spec.commandLine().getOut();
    notes.forEach(out::println);
    out.println();
    out.println(
        "nodekeel replay --jobs "
            + path.resolve(RecordFolder.JOBS)
            + " --groups "
            + path.resolve(RecordFolder.GROUPS)
            + (recorder.hasQueues() ? " --queues " + path.resolve(RecordFolder.QUEUES) : "")
            + (recorder.hasNodes() ? " --nodes " + path.resolve(RecordFolder.NODES) : "")
            + " --notes "
            + path.resolve(RecordFolder.NOTES)
            + " --report "
            + path.resolve("report.html"));
    // After a signal the process ends without returning to the root command.
    out.flush();
  }
}
