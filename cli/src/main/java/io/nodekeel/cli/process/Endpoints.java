package io.nodekeel.cli.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.net.HostAndPort;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.function.Supplier;

/** Probes and metrics over HTTP. */
public final class Endpoints implements AutoCloseable {
  public static final Setting<HostAndPort> ADDRESS =
      HttpServers.address("http.address", "Where health and metrics are served.", 8085);

  /** A slow scraper must not fail a probe. */
  private static final int THREADS = 4;

  /** Status 200 or 503, with a body. */
  public record Reply(boolean ok, String text) {}

  private final HttpServer server;
  private final ExecutorService threads = HttpServers.threads("http", THREADS);

  private Endpoints(HttpServer server) {
    this.server = server;
  }

  /** Takes the port at once, so that a clash shows before anything is scaled. */
  public static Endpoints bind(Settings settings) {
    return new Endpoints(HttpServers.bind(HttpServer::create, settings, ADDRESS));
  }

  /** Answers each path with its reply, and logs that {@code what} is served. */
  public void serve(String what, Map<String, Supplier<Reply>> routes) {
    server.createContext("/", exchange -> answer(exchange, routes));
    HttpServers.start(server, threads, what);
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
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
}
