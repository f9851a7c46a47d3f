package io.nodekeel.benchmarks.live;

import static com.google.common.base.Preconditions.checkState;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** A process of ours, whose standard error goes to a log. */
record ChildProcess(Process process, Path log, long startedAt) implements AutoCloseable {
  static ChildProcess start(ProcessBuilder command, Path log) throws IOException {
    // Remove the variables that could point it at any cluster but the benchmark's, and the tuning
    // that is meant for the control plane.
    command.environment().keySet().removeIf(name -> name.startsWith("KUBE") || name.equals("GOGC"));
    long now = System.currentTimeMillis();
    return new ChildProcess(command.redirectError(log.toFile()).start(), log, now);
  }

  void checkAlive() {
    checkState(process.isAlive(), "a process has ended; see %s", log);
  }

  /** The peak of its resident memory, as Linux counts it. */
  double peakMib() throws IOException {
    return Files.readAllLines(Path.of("/proc", Long.toString(process.pid()), "status")).stream()
        .filter(line -> line.startsWith("VmHWM:"))
        .mapToDouble(line -> Long.parseLong(line.replaceAll("\\D", "")) / 1024.0)
        .findAny()
        .orElseThrow();
  }

  Duration cpuTime() {
    return process.info().totalCpuDuration().orElseThrow();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
