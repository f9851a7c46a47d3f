package io.nodekeel.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;
import org.awaitility.core.ThrowingRunnable;

/** A child process that inherits none of this machine's clusters, settings or class path. */
final class Program implements AutoCloseable {
  /** Nothing here lives long enough for the optimising compiler to pay. */
  private static final String JVM_OPTIONS = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

  private static final Duration TIMEOUT = Duration.ofMinutes(3);

  private final Path log;
  private final Process process;

  Program(Jdk jdk, Path folder, Map<String, String> environment, Object... command)
      throws IOException {
    log = Files.createTempFile(folder, "output", ".log");
    ProcessBuilder builder =
        new ProcessBuilder(Stream.of(command).map(Object::toString).toList())
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    Map<String, String> variables = builder.environment();
    variables
        .keySet()
        .removeIf(
            name ->
                name.matches(
                    "(KUBE|NODEKEEL_|CLASSPATH|JAVA_OPTS|MAVEN_(ARGS|BASEDIR|PROJECTBASEDIR)).*"));
    variables.put("JAVA_HOME", jdk.home().toString());
    variables.put("JDK_JAVA_OPTIONS", JVM_OPTIONS);
    variables.putAll(environment);
    process = builder.start();
  }

  /** Runs a command that must succeed, and returns what it printed. */
  static String run(Jdk jdk, Path folder, Object... command)
      throws IOException, InterruptedException {
    try (Program program = new Program(jdk, folder, Map.of(), command)) {
      assertThat(program.exitStatus()).as("the exit status after:%n%s", program.output()).isZero();
      return program.output();
    }
  }

  String output() throws IOException {
    return Files.readString(log).replaceFirst("NOTE: Picked up JDK_JAVA_OPTIONS.*\n", "");
  }

  /** Waits for something that this process is to bring about. */
  void eventually(ThrowingRunnable check) throws IOException, InterruptedException {
    try {
      await()
          .atMost(TIMEOUT)
          .pollInterval(Duration.ofMillis(200))
          .ignoreExceptions()
          .failFast(() -> assertThat(process.isAlive()).as("alive after:%n%s", output()).isTrue())
          .untilAsserted(check);
    } catch (ConditionTimeoutException e) {
      throw new AssertionError("the process printed:\n" + output(), e);
    }
  }

  int exitStatus() throws IOException, InterruptedException {
    boolean ended = process.waitFor(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    assertThat(ended).as("ended after:%n%s", output()).isTrue();
    return process.exitValue();
  }

  /** Sends SIGTERM and waits. */
  int stop() throws IOException, InterruptedException {
    process.destroy();
    return exitStatus();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
