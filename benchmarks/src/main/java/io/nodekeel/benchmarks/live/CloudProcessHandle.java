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

/** Starts a {@link CloudProcess} and follows what it reports. Thread-safe. */
final class CloudProcessHandle implements AutoCloseable {
  private final ChildProcess child;
  private final Set<String> machines;
  private final List<Long> calls = new ArrayList<>();
  private final Map<String, Long> firstRequests = new HashMap<>();
  private final List<LoopIteration> passes = new ArrayList<>();
  private OptionalInt port = OptionalInt.empty();

  /** Runs in a JVM with the flags of {@code bin/nodekeel}. */
  CloudProcessHandle(
      Path directory, List<String> machines, List<String> javaOptions, List<String> arguments)
      throws IOException {
    this.machines = new LinkedHashSet<>(machines);
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xmx1g", "-Xmn32m", "-XX:+UseSerialGC"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.add("-Dorg.slf4j.simpleLogger.log.io.nodekeel=info");
    command.add("-Dorg.slf4j.simpleLogger.log.io.nodekeel.engine.Autoscaler=info");
    command.add("-Dorg.slf4j.simpleLogger.showDateTime=true");
    command.addAll(javaOptions);
    command.add(CloudProcess.class.getName());
    command.addAll(arguments);
    child =
        ChildProcess.start(
            new ProcessBuilder(command).directory(directory.toFile()),
            directory.resolve("nodekeel.log"));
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

  synchronized List<LoopIteration> passes() {
    return List.copyOf(passes);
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
      case "pass" -> {
        double millis = Double.parseDouble(value);
        passes.add(new LoopIteration(time - (long) Math.ceil(millis), millis));
      }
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
