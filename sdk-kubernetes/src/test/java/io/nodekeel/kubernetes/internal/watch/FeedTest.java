package io.nodekeel.kubernetes.internal.watch;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.nodekeel.api.config.Settings;
import io.nodekeel.kubernetes.internal.api.ApiServer;
import io.nodekeel.kubernetes.internal.facts.Conventions;
import io.nodekeel.kubernetes.internal.facts.FactReader;
import io.nodekeel.kubernetes.internal.facts.Kind;
import io.nodekeel.kubernetes.internal.translate.Audience;
import io.nodekeel.kubernetes.internal.translate.ClusterView;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Clock;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A feed against a server of the test's own, tended by hand, so that no real second passes. */
class FeedTest {
  private final HttpServer server;
  private final KubernetesClient client;
  private final Feed<?> feed;

  /** To a feed of an optional kind, 404 is a whole answer: there are none. */
  private volatile int status = 404;

  FeedTest() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          exchange.sendResponseHeaders(status, -1);
          exchange.close();
        });
    server.start();
    Config config = Config.empty();
    config.setMasterUrl("http://127.0.0.1:" + server.getAddress().getPort() + "/");
    client = new KubernetesClientBuilder().withConfig(config).build();
    FactReader reader = new FactReader(Conventions.of(Settings.EMPTY));
    ClusterView view = new ClusterView(reader, Audience.AUTOSCALER, Clock.systemUTC());
    feed =
        new Feed<>(
            Kind.QUEUE, new ApiServer(client), reader, new Intake(view, notice -> {}, () -> {}));
  }

  @AfterEach
  void stop() {
    client.close();
    server.stop(0);
  }

  @Test
  void theViewOutlastsAShortOutageAndDoesWithoutTheKindAfterAMinute() {
    assertThat(feed.isSynced()).isFalse();
    tend(10);
    assertThat(feed.isSynced()).isTrue();

    status = 503;
    tend(45);
    assertThat(feed.trouble()).get().asString().contains("503");
    assertThat(feed.isSynced()).isTrue();
    assertThat(feed.unreadable()).isEmpty();
    tend(25);
    assertThat(feed.unreadable().orElseThrow().warning())
        .contains("queues.scheduling.run.ai", "503");
    assertThat(feed.isSynced()).isTrue();
    assertThat(feed.trouble()).isEmpty();

    status = 404;
    tend(10);
    assertThat(feed.isSynced()).isTrue();
    assertThat(feed.trouble()).isEmpty();
    assertThat(feed.unreadable()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "403, 1, permission to get the path /apis/scheduling.run.ai/",
    "503, 4, keeps failing"
  })
  void discoveryThatFailsFromTheStartWithholdsTheViewOnlyBriefly(
      int code, int seconds, String cause) {
    status = code;

    tend(seconds);

    assertThat(feed.isSynced()).isTrue();
    assertThat(feed.unreadable().orElseThrow().cause()).contains(cause);
  }

  @Test
  void separateOutagesDoNotAddUp() {
    for (int outage = 0; outage < 3; outage++) {
      status = 404;
      tend(10);
      status = 503;
      tend(45);

      assertThat(feed.trouble()).isPresent();
      assertThat(feed.isSynced()).isTrue();
    }
  }

  private void tend(int seconds) {
    IntStream.range(0, seconds).forEach(second -> feed.tend());
  }
}
