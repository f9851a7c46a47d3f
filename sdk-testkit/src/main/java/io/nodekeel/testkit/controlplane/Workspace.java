package io.nodekeel.testkit.controlplane;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A temporary directory that goes, with the processes in it, on close or when the JVM exits. */
final class Workspace {
  private final Path directory = Files.createTempDirectory("control-plane-");
  private final Thread shutdownHook = new Thread(this::destroy, "control-plane-cleanup");
  private final List<Process> processes = new ArrayList<>();
  private boolean destroyed;

  Workspace() throws IOException {
    Runtime.getRuntime().addShutdownHook(shutdownHook);
  }

  Path directory() {
    return directory;
  }

  /** Refuses once the workspace is gone, so that a start during the JVM's exit leaves no orphan. */
  synchronized Process spawn(List<String> command, Path log) throws IOException {
    if (destroyed) {
      throw new IOException("the control plane is closed");
    }
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    // Proxy settings, ETCD_* and in-cluster variables could point the components at other hosts.
    builder.environment().keySet().retainAll(List.of("PATH", "LD_LIBRARY_PATH", "TMPDIR", "GOGC"));
    Process process = builder.start();
    processes.add(process);
    return process;
  }

  /** Kills at once: a graceful stop takes ten seconds, and no data has to survive. */
  static void kill(Process process) {
    process.destroyForcibly().onExit().join();
  }

  void close() {
    try {
      Runtime.getRuntime().removeShutdownHook(shutdownHook);
    } catch (IllegalStateException shuttingDown) {
      return; // The hook is cleaning up.
    }
    destroy();
  }

  private synchronized void destroy() {
    destroyed = true;
    processes.forEach(Workspace::kill);
    try (Stream<Path> tree = Files.walk(directory)) {
      for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
        Files.deleteIfExists(path);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("cannot delete " + directory, e);
    }
  }
}
