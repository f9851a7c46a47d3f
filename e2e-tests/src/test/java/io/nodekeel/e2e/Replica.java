package io.nodekeel.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** {@code nodekeel run} as a process of its own. */
final class Replica implements AutoCloseable {
  private static final Pattern ADDRESS =
      Pattern.compile("health and metrics on (127\\.0\\.0\\.1:\\d+)");

  private final HttpClient http = HttpClient.newHttpClient();
  private final Process process;
  private final Path log;

  Replica(Path config, String kubeconfig, String... options) throws IOException {
    this(config, kubeconfig, Map.of(), options);
  }

  Replica(Path config, String kubeconfig, Map<String, String> variables, String... options)
      throws IOException {
    log = Files.createTempFile(config.getParent(), "replica", ".log");
    Path credentials =
        Files.writeString(Files.createTempFile(config.getParent(), "kube", ".yaml"), kubeconfig);
    List<String> command =
        Lists.newArrayList(
            LiveCluster.ROOT.resolve("bin/nodekeel").toString(),
            "run",
            "--config",
            config.toString());
    command.addAll(List.of(options));
    ProcessBuilder builder =
        Command.builder(command.toArray())
            .directory(config.getParent().toFile())
            .redirectOutput(log.toFile());
    variables.forEach(builder.environment()::putIfAbsent);
    builder.environment().put("KUBECONFIG", credentials.toString());
    process = builder.start();
  }

  String log() throws IOException {
    return Files.readString(log);
  }

  /** Where it serves, as host and port. */
  String address() throws IOException {
    Matcher address = ADDRESS.matcher(log());
    assertThat(address.find()).as("an address in %s", log()).isTrue();
    return address.group(1);
  }

  /** The status code, a space and the body. */
  String get(String path) throws IOException, InterruptedException {

    HttpResponse<String> response =
        http.send(
            HttpRequest.newBuilder(URI.create("http://" + address() + path)).build(),
            HttpResponse.BodyHandlers.ofString());
    return response.statusCode() + " " + response.body().strip();
  }

  void awaitReady(String state) {
    LiveCluster.eventually()
        .untilAsserted(() -> assertThat(get("/readyz")).isEqualTo("200 " + state));
  }

  /** Sends SIGTERM, and returns the exit status. */
  int stop() throws InterruptedException {
    process.destroy();
    return process.waitFor();
  }

  void kill() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    kill();
  }
}
