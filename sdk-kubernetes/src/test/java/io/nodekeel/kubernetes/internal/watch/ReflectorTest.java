package io.nodekeel.kubernetes.internal.watch;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.nodekeel.api.config.Settings;
import io.nodekeel.kubernetes.internal.api.ApiServer;
import io.nodekeel.kubernetes.internal.kai.KaiKinds;
import io.nodekeel.kubernetes.internal.parse.ObjectParser;
import io.nodekeel.kubernetes.internal.translate.ViewMode;
import io.nodekeel.kubernetes.internal.view.ClusterView;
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
class ReflectorTest {
  private final HttpServer server;
  private final KubernetesClient client;
  private final Reflector<?> reflector;

  /** To a reflector of an optional kind, 404 is a whole answer: there are none. */
  private volatile int status = 404;

  ReflectorTest() throws IOException {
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
    ObjectParser parser = new ObjectParser(Settings.EMPTY);
    ClusterView view = new ClusterView(parser, ViewMode.AUTOSCALER, Clock.systemUTC());
    reflector =
        new Reflector<>(
            KaiKinds.QUEUE,
            new ApiServer(client),
            parser,
            new ViewUpdater(view, warning -> {}, () -> {}),
            new OutageLog());
  }

  @AfterEach
  void stop() {
    client.close();
    server.stop(0);
  }

  @Test
  void theViewOutlastsAShortOutageAndDoesWithoutTheKindAfterAMinute() {
    assertThat(reflector.isSynced()).isFalse();
    tick(10);
    assertThat(reflector.isSynced()).isTrue();

    status = 503;
    tick(45);
    assertThat(reflector.trouble()).get().asString().contains("503");
    assertThat(reflector.isSynced()).isTrue();
    assertThat(reflector.unreadable()).isEmpty();
    tick(25);
    assertThat(reflector.unreadable().orElseThrow().warning())
        .contains("queues.scheduling.run.ai", "503");
    assertThat(reflector.isSynced()).isTrue();
    assertThat(reflector.trouble()).isEmpty();

    status = 404;
    tick(10);
    assertThat(reflector.isSynced()).isTrue();
    assertThat(reflector.trouble()).isEmpty();
    assertThat(reflector.unreadable()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "403, 1, permission to get the path /apis/scheduling.run.ai/",
    "503, 4, keeps failing"
  })
  void discoveryThatFailsFromTheStartWithholdsTheViewOnlyBriefly(
      int code, int seconds, String cause) {
    status = code;

    tick(seconds);

    assertThat(reflector.isSynced()).isTrue();
    assertThat(reflector.unreadable().orElseThrow().cause()).contains(cause);
  }

  @Test
  void separateOutagesDoNotAddUp() {
    for (int outage = 0; outage < 3; outage++) {
      status = 404;
      tick(10);
      status = 503;
      tick(45);

      assertThat(reflector.trouble()).isPresent();
      assertThat(reflector.isSynced()).isTrue();
    }
  }

  private void tick(int seconds) {
    IntStream.range(0, seconds).forEach(second -> reflector.tick());
  }
}
