package io.nodekeel.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.function.IntUnaryOperator;
import java.util.regex.Pattern;

/**
 * Serves a real replica's meters as those of the autoscaler {@code failing}, with alarming values.
 */
final class FailingMeters implements AutoCloseable {
  private static final ImmutableMap<String, IntUnaryOperator> VALUE_BY_SCRAPE =
      ImmutableMap.of(
          "nodekeel_leader", scrape -> 0,
          "nodekeel_problems", scrape -> 2,
          "nodekeel_pods_oldest_wait_seconds", scrape -> 3600,
          "nodekeel_group_growth_blocked", scrape -> 1,
          "nodekeel_group_boot_time_seconds", scrape -> 800,
          "nodekeel_group_gpus", scrape -> 16,
          "nodekeel_group_idle_gpus", scrape -> 12,
          "nodekeel_cloud_calls_seconds_count", scrape -> scrape,
          "nodekeel_pass_duration_seconds_count", scrape -> scrape,
          "nodekeel_pass_duration_seconds_sum", scrape -> 20 * scrape);
  private static final Pattern SAMPLE =
      Pattern.compile("(?m)^(nodekeel_\\w+)\\{autoscaler=\"[^\"]+\"(.*}) \\S+$");

  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
  private int scrapes;

  FailingMeters(Replica real) throws IOException {
    server.createContext(
        "/metrics",
        exchange -> {
          try (exchange) {
            byte[] body = alarming(real.get("/metrics"), ++scrapes).getBytes(UTF_8);
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
          }
        });
    server.start();
  }

  String address() {
    return "127.0.0.1:" + server.getAddress().getPort();
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private static String alarming(String healthy, int scrape) {
    return SAMPLE
        .matcher(healthy)
        .results()
        .filter(sample -> VALUE_BY_SCRAPE.containsKey(sample.group(1)))
        .map(
            sample ->
                "%s{autoscaler=\"failing\"%s %d\n"
                    .formatted(
                        sample.group(1),
                        sample.group(2).replace("\"ok\"", "\"denied\""),
                        VALUE_BY_SCRAPE.get(sample.group(1)).applyAsInt(scrape)))
        .collect(joining());
  }
}
