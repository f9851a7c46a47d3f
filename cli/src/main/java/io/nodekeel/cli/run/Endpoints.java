package io.nodekeel.cli.run;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.net.HostAndPort;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.kubernetes.Health;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/** Health and metrics over HTTP. */
final class Endpoints implements AutoCloseable {
  static final Setting<HostAndPort> ADDRESS =
      Setting.of(
              "http.address",
              "Where health and metrics are served.",
              "HOST:PORT, such as 0.0.0.0:8085",
              Endpoints::parse)
          .withDefault("127.0.0.1:8085");

  /** A slow scraper must not fail a probe. */
  private static final int THREADS = 4;

  private record Reply(boolean ok, String text) {}

  private final HttpServer server;
  private final ExecutorService threads =
      Executors.newFixedThreadPool(
          THREADS,
          new ThreadFactoryBuilder().setNameFormat("nodekeel-http-%d").setDaemon(true).build());

  private Endpoints(HttpServer server) {
    this.server = server;
  }

  /** Takes the port at once, so that a clash shows before anything is scaled. */
  static Endpoints bind(Settings settings) {
    HostAndPort address = settings.get(ADDRESS);
    try {
      return new Endpoints(
          HttpServer.create(new InetSocketAddress(address.getHost(), address.getPort()), 0));
    } catch (IOException e) {
      throw new ConfigException(
          "cannot listen on " + address + " (" + e.getMessage() + "); change http.address", e);
    }
  }

  void serve(Supplier<Health> health, Supplier<String> metrics) {
    Map<String, Supplier<Reply>> routes =
        Map.of(
            "/healthz", () -> judge(health.get(), Health::isLive),
            "/readyz", () -> judge(health.get(), Health::isReady),
            "/metrics", () -> new Reply(true, metrics.get()));
    server.createContext("/", exchange -> answer(exchange, routes));
    server.setExecutor(threads);
    server.start();
    LoggerFactory.getLogger(Endpoints.class)
        .info(
            "Serving health and metrics on {}",
            HostAndPort.fromParts(
                server.getAddress().getHostString(), server.getAddress().getPort()));
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }

  private static Reply judge(Health health, Predicate<Health> test) {
    return new Reply(test.test(health), health + "\n");
  }

  private static void answer(HttpExchange exchange, Map<String, Supplier<Reply>> routes)
      throws IOException {
    try (exchange) {
      Supplier<Reply> route = routes.get(exchange.getRequestURI().getPath());
      if (route == null) {
        exchange.sendResponseHeaders(HttpURLConnection.HTTP_NOT_FOUND, -1);
        return;
      }
      Reply reply = route.get();
      byte[] body = reply.text().getBytes(UTF_8);
      boolean head = exchange.getRequestMethod().equals("HEAD");
      exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
      exchange.sendResponseHeaders(
          reply.ok() ? HttpURLConnection.HTTP_OK : HttpURLConnection.HTTP_UNAVAILABLE,
          head ? -1 : body.length);
      if (!head) {
        exchange.getResponseBody().write(body);
      }
    }
  }

  private static HostAndPort parse(String text) {
    HostAndPort address = HostAndPort.fromString(text);
    checkArgument(address.hasPort() && !address.getHost().isEmpty());
    return address;
  }
}
