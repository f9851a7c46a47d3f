package io.nodekeel.testkit.controlplane;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Starts, probes and kills the processes of one control plane. */
final class Supervisor {
  private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(5);
  private static final long PROBE_INTERVAL_MILLIS = 50;
  private static final int QUOTED_LOG_LINES = 20;

  private final Path directory;
  private final Binaries binaries;
  private final Duration startTimeout;
  private final String token;
  private final HttpClient http;

  /** Concurrent, because the shutdown hook may kill while a start is under way. */
  private final Map<Component, Process> processes = new ConcurrentHashMap<>();

  Supervisor(Path directory, Binaries binaries, Credentials credentials, Duration startTimeout) {
    this.directory = directory;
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
  void start(Component component, Launch launch) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of(binaries.require(component).toString()));
    command.addAll(launch.flags());
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(logFile(component).toFile());
    // Proxy settings, ETCD_* and in-cluster variables would lead the components off loopback.
    builder.environment().keySet().retainAll(List.of("PATH", "LD_LIBRARY_PATH", "TMPDIR"));
    Process process = builder.start();
    processes.put(component, process);
    try {
      awaitReady(component, process, launch);
    } catch (InterruptedException | RuntimeException e) {
      kill(component);
      throw e;
    }
  }

  boolean isRunning(Component component) {
    Process process = processes.get(component);
    return process != null && process.isAlive();
  }

  /** Nothing here is worth the ten seconds that a graceful stop takes. */
  void kill(Component component) {
    Process process = processes.remove(component);
    if (process != null) {
      process.destroyForcibly().onExit().join();
    }
  }

  void killAll() {
    processes.keySet().forEach(this::kill);
  }

  String log(Component component) {
    try {
      return new String(Files.readAllBytes(logFile(component)), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read the log of " + component.binary(), e);
    }
  }

  private void awaitReady(Component component, Process process, Launch launch)
      throws InterruptedException {
    long started = System.nanoTime();
    while (!answers(launch)) {
      if (process.waitFor(PROBE_INTERVAL_MILLIS, MILLISECONDS)) {
        throw failure(component, "exited with status " + process.exitValue());
      }
      if (System.nanoTime() - started > startTimeout.toNanos()) {
        throw failure(component, "was not ready after " + startTimeout.toMillis() + " ms");
      }
    }
  }

  private boolean answers(Launch launch) throws InterruptedException {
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
    List<String> lines = log(component).lines().toList();
    List<String> tail = lines.subList(Math.max(0, lines.size() - QUOTED_LOG_LINES), lines.size());
    return new ControlPlaneException(
        component.binary() + " " + what + ". Its log ends:\n" + String.join("\n", tail));
  }

  private Path logFile(Component component) {
    return directory.resolve(component.binary() + ".log");
  }
}
