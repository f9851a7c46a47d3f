package io.nodekeel.cli.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableMap;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.nodekeel.api.config.Settings;
import io.nodekeel.cli.process.HttpServers;
import io.nodekeel.gcp.machinepool.PoolAdmissionHandler;
import io.nodekeel.kubernetes.internal.kai.KaiSource;
import io.nodekeel.scheduling.validation.AdmissionHandler;
import io.nodekeel.scheduling.validation.KaiValidator;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.function.UnaryOperator;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers the API server's admission reviews. It needs neither the cluster nor the lease. */
public final class WebhookServer implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(WebhookServer.class);
  private static final int THREADS = 16;

  /** A review holds two objects, and the API server takes 3 MiB for each. */
  private static final int MAX_BODY_BYTES = 7 << 20;

  private final ReloadingKeyManager certificate;
  private final ImmutableMap<String, UnaryOperator<String>> handlers;
  private final HttpsServer server;
  private final ExecutorService threads = HttpServers.threads("webhook", THREADS);

  private record Reply(int status, String body) {}

  private WebhookServer(Settings settings) {
    certificate =
        new ReloadingKeyManager(
            settings.get(WebhookSettings.CERTIFICATE_FILE), settings.get(WebhookSettings.KEY_FILE));
    AdmissionHandler kai =
        AdmissionHandler.of(
                KaiValidator.create().withZeroMinimums(settings.get(WebhookSettings.ZERO_MINIMUMS)))
            .withSchedulerName(settings.get(KaiSource.SCHEDULER_NAME));
    handlers =
        ImmutableMap.of(
            "/validate-pools", PoolAdmissionHandler.create()::handle, "/validate-kai", kai::handle);
    server = HttpServers.bind(HttpsServer::create, settings, WebhookSettings.ADDRESS);
  }

  /** Throws {@link ConfigException} if the certificate or the address cannot be used. */
  public static WebhookServer start(Settings settings) {
    WebhookServer webhook = new WebhookServer(settings);
    webhook.server.setHttpsConfigurator(new HttpsConfigurator(contextOf(webhook.certificate)));
    webhook.server.createContext("/", webhook::serve);
    HttpServers.start(webhook.server, webhook.threads, "the webhook");
    return webhook;
  }

  /** Reads the certificate's files again. New connections get a renewed certificate. */
  public void reloadCertificate() {
    certificate.reload();
  }

  /** Why the API server would refuse to connect at this time, if it would. */
  public Optional<String> trouble(Instant now) {
    return certificate.trouble(now);
  }

  int port() {
    return server.getAddress().getPort();
  }

  /** Gives the reviews under way a second to end. */
  @Override
  public void close() {
    server.stop(1);
    threads.shutdownNow();
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      Reply reply = answer(exchange);
      byte[] body =
          exchange.getRequestMethod().equals("HEAD") ? new byte[0] : reply.body().getBytes(UTF_8);
      exchange
          .getResponseHeaders()
          .set(
              "Content-Type",
              reply.status() == HttpURLConnection.HTTP_OK
                  ? "application/json"
                  : "text/plain; charset=utf-8");
      exchange.sendResponseHeaders(reply.status(), body.length == 0 ? -1 : body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private Reply answer(HttpExchange exchange) throws IOException {
    UnaryOperator<String> handler = handlers.get(exchange.getRequestURI().getPath());
    if (handler == null) {
      return new Reply(
          HttpURLConnection.HTTP_NOT_FOUND,
          "the paths are " + String.join(" and ", handlers.keySet()));
    }
    if (!exchange.getRequestMethod().equals("POST")) {
      exchange.getResponseHeaders().set("Allow", "POST");
      return new Reply(HttpURLConnection.HTTP_BAD_METHOD, "post an AdmissionReview");
    }
    byte[] body = exchange.getRequestBody().readNBytes(MAX_BODY_BYTES + 1);
    if (body.length > MAX_BODY_BYTES) {
      return new Reply(HttpURLConnection.HTTP_ENTITY_TOO_LARGE, "the body is larger than 7 MiB");
    }
    try {
      return new Reply(HttpURLConnection.HTTP_OK, handler.apply(new String(body, UTF_8)));
    } catch (IllegalArgumentException mayQuoteTheBody) {
      return new Reply(
          HttpURLConnection.HTTP_BAD_REQUEST, "the body is not an AdmissionReview with a request");
    } catch (RuntimeException e) {
      log.error("A review failed, so the webhook's failurePolicy decides", e);
      return new Reply(
          HttpURLConnection.HTTP_INTERNAL_ERROR, "the review failed; see the webhook's log");
    }
  }

  private static SSLContext contextOf(KeyManager keys) {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(new KeyManager[] {keys}, null, null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("this JVM has no TLS", e);
    }
  }
}
