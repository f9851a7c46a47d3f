package io.nodekeel.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.collect.ImmutableList;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;

/** A real Prometheus on loopback, which scrapes each second and has loaded a file of rules. */
final class Prometheus implements AutoCloseable {
  private final HttpClient http = HttpClient.newHttpClient();
  private final String address;
  private final Process process;

  Prometheus(Path folder, Path rules, String... targets) throws IOException, InterruptedException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      address = "127.0.0.1:" + free.getLocalPort();
    }
    Path config =
        Files.writeString(
            folder.resolve("prometheus.yaml"),
            """
            global: {scrape_interval: 1s}
            rule_files: ['%s']
            scrape_configs: [{job_name: nodekeel, static_configs: [{targets: ['%s']}]}]
            """
                .formatted(rules, String.join("', '", targets)));
    process =
        Command.builder(
                Command.tool("prometheus"),
                "--config.file=" + config,
                "--storage.tsdb.path=" + folder.resolve("data"),
                "--web.listen-address=" + address)
            .redirectOutput(folder.resolve("prometheus.log").toFile())
            .start();
  }

  /** The labels of each series that the expression gives at that time. */
  List<JsonNode> query(String expression, Instant time) throws IOException, InterruptedException {
    return get("query?time=" + time + "&query=" + URLEncoder.encode(expression, UTF_8))
        .findValues("metric");
  }

  /** The rules as it has parsed them. */
  List<JsonNode> rules() throws IOException, InterruptedException {
    return ImmutableList.copyOf(get("rules").findPath("rules"));
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private JsonNode get(String path) throws IOException, InterruptedException {
    HttpResponse<String> response =
        http.send(
            HttpRequest.newBuilder(URI.create("http://" + address + "/api/v1/" + path)).build(),
            HttpResponse.BodyHandlers.ofString());
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return new JsonMapper().readTree(response.body());
  }
}
