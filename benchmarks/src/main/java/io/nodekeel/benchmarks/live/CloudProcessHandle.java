package io.nodekeel.benchmarks.live;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/**
 * Starts a process that has a {@link ReportingCloud}, and follows what that reports. Thread-safe.
 */
final class CloudProcessHandle implements AutoCloseable {
  private final ChildProcess child;
  private final Set<String> machines;
  private final List<Long> calls = new ArrayList<>();
  private final Map<String, Long> firstRequests = new HashMap<>();

  private OptionalInt port = OptionalInt.empty();

  CloudProcessHandle(ProcessBuilder command, Path directory, List<String> machines)
      throws IOException {
    this.machines = new LinkedHashSet<>(machines);
    child =
        ChildProcess.start(
            command.directory(directory.toFile()), directory.resolve("nodekeel.log"));
    Thread reader = new Thread(this::follow, "cloud-reports");
    reader.setDaemon(true);
    reader.start();
  }

  static String groupOf(String machine) {
    return machine.substring(0, machine.lastIndexOf('-'));
  }

  ChildProcess child() {
    return child;
  }

  synchronized Set<String> machines() {
    return new LinkedHashSet<>(machines);
  }

  /** When each machine was requested or removed, in milliseconds of the epoch. */
  synchronized List<Long> calls() {
    return List.copyOf(calls);
  }

  /** When the group first grew. */
  synchronized Optional<Long> requestedAt(String group) {
    return Optional.ofNullable(firstRequests.get(group));
  }

  synchronized OptionalInt port() {
    return port;
  }

  @Override
  public void close() {
    child.close();
  }

  private void follow() {
    try {
      child.process().inputReader(UTF_8).lines().forEach(this::take);
    } catch (UncheckedIOException closedWithTheProcess) {
      // Whoever waits for a report notices that the process has ended.
    }
  }

  private synchronized void take(String line) {
    List<String> words = Splitter.on(' ').limit(3).splitToList(line);
    long time = Long.parseLong(words.get(0));
    String value = words.get(2);
    switch (words.get(1)) {
      case "port" -> port = OptionalInt.of(Integer.parseInt(value));

      case "requested" -> {
        machines.add(value);
        firstRequests.putIfAbsent(groupOf(value), time);
        calls.add(time);
      }
      case "removed" -> {
        machines.remove(value);
        calls.add(time);
      }
      default -> throw new IllegalStateException("unknown report: " + line);
    }
  }
}
