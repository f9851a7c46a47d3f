package io.nodekeel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.stream.Stream;

/** One run of the command in this JVM. */
public record Run(int status, String out, String err) {
  public static Run of(Object... args) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int status =
        Nodekeel.run(
            new PrintWriter(out),
            new PrintWriter(err),
            Stream.of(args).map(String::valueOf).toArray(String[]::new));
    return new Run(status, out.toString(), err.toString());
  }

  /** Runs {@code plan} or {@code replay} on a folder's two files. */
  public static Run on(Path workload, String command, Object... options) {
    Stream<Object> files =
        Stream.of(
            command,
            "--jobs",
            workload.resolve("jobs.csv"),
            "--groups",
            workload.resolve("groups.csv"));
    return of(Stream.concat(files, Stream.of(options)).toArray());
  }

  /** Starts the command in a JVM of its own, which can be sent a signal. */
  public static Process inOwnJvm(Path log, Object... args) throws IOException {
    return ownJvm(log, args).start();
  }

  /** As {@link #inOwnJvm}, not yet started. */
  public static ProcessBuilder ownJvm(Path log, Object... args) {
    Stream<Object> java =
        Stream.of(
            Path.of(System.getProperty("java.home"), "bin", "java"),
            "-XX:TieredStopAtLevel=1",
            "-cp",
            System.getProperty("java.class.path"),
            Nodekeel.class.getName());
    return new ProcessBuilder(Stream.concat(java, Stream.of(args)).map(String::valueOf).toList())
        .redirectErrorStream(true)
        .redirectOutput(log.toFile());
  }

  public String succeeded() {
    assertThat(err).isEmpty();
    assertThat(status).isZero();
    return out;
  }

  public JsonNode json() throws IOException {
    return new JsonMapper().readTree(succeeded());
  }
}
