package io.nodekeel.testkit.controlplane;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Starts, probes and kills the processes of one control plane. Not thread-safe. */
final class ProcessSupervisor {
  private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(5);
  private static final long PROBE_INTERVAL_MILLIS = 50;
  private static final int QUOTED_LOG_LINES = 20;

  /** A port that was free can be taken before the component binds it. */
  private static final int PORT_ATTEMPTS = 3;

  /** Gives a command with new free ports each time. */
  @FunctionalInterface
  interface CommandSupplier {
    ComponentCommand next() throws IOException;
  }

  private final Workspace workspace;
  private final Binaries binaries;
  private final Duration startTimeout;
  private final String token;
  private final HttpClient http;
  private final Map<Component, ComponentCommand> started = new EnumMap<>(Component.class);
  private final Map<Component, Process> processes = new EnumMap<>(Component.class);

  ProcessSupervisor(
      Workspace workspace, Binaries binaries, Credentials credentials, Duration startTimeout) {
    this.workspace = workspace;
    this.binaries = binaries;
    this.startTimeout = startTimeout;
    this.token = credentials.adminToken();
    this.http =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .sslContext(credentials.sslContext())
            .build();
  }

  /** Returns once the component is ready. If it throws, the process is gone. */
  void start(Component component, CommandSupplier commands)
      throws IOException, InterruptedException {
    for (int attempt = 1; ; attempt++) {
      ComponentCommand launch = commands.next();
      try {
        run(component, launch);
        started.put(component, launch);
        return;
      } catch (ControlPlaneException e) {
        if (attempt == PORT_ATTEMPTS || !readLog(component).contains("address already in use")) {
          throw e;
        }
      }
    }
  }

  /** As {@link #start}, at the address that the component had. */
  void restart(Component component) throws IOException, InterruptedException {
    run(component, commandOf(component));
  }

  URI url(Component component) {
    return commandOf(component).url();
  }

  boolean isRunning(Component component) {
    Process process = processes.get(component);
    return process != null && process.isAlive();
  }

  void kill(Component component) {
    Process process = processes.remove(component);
    if (process != null) {
      Workspace.kill(process);
    }
  }

  String log(Component component) {
    commandOf(component);
    return readLog(component);
  }

  private ComponentCommand commandOf(Component component) {
    ComponentCommand launch = started.get(component);
    if (launch == null) {
      throw new IllegalArgumentException(component.binary() + " is not part of this control plane");
    }
    return launch;
  }

  private void run(Component component, ComponentCommand launch)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of(binaries.require(component).toString()));
    command.addAll(launch.flags());
    Process process = workspace.spawn(command, logFile(component));
    processes.put(component, process);
    try {
      awaitReady(component, process, launch);
    } catch (InterruptedException | RuntimeException e) {
      kill(component);
      throw e;
    }
  }

  private String readLog(Component component) {
    try {
      return new String(Files.readAllBytes(logFile(component)), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read the log of " + component.binary(), e);
    }
  }

  private void awaitReady(Component component, Process process, ComponentCommand launch)
      throws InterruptedException {
    long since = System.nanoTime();
    while (!answers(launch)) {
      if (process.waitFor(PROBE_INTERVAL_MILLIS, MILLISECONDS)) {
        throw failure(component, "exited with status " + process.exitValue());
      }
      if (System.nanoTime() - since > startTimeout.toNanos()) {
        throw failure(component, "was not ready after " + startTimeout.toMillis() + " ms");
      }
    }
  }

  private boolean answers(ComponentCommand launch) throws InterruptedException {
    var probe = HttpRequest.newBuilder(launch.url().resolve(launch.readyPath()));
    if (launch.url().getScheme().equals("https")) {
      probe.header("Authorization", "Bearer " + token);
    }
    try {
      return http.send(probe.timeout(PROBE_TIMEOUT).build(), BodyHandlers.discarding()).statusCode()
          == 200;
    } catch (IOException notListeningYet) {
      return false;
    }
  }

  private ControlPlaneException failure(Component component, String what) {
    List<String> lines = readLog(component).lines().toList();
    List<String> tail = lines.subList(Math.max(0, lines.size() - QUOTED_LOG_LINES), lines.size());
    return new ControlPlaneException(
        component.binary() + " " + what + ". Its log ends:\n" + String.join("\n", tail));
  }

  private Path logFile(Component component) {
    return workspace.directory().resolve(component.binary() + ".log");
  }
}
