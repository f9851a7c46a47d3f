package io.nodekeel.cli.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.Interceptor;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.config.Settings;
import io.nodekeel.cli.SharedCluster;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@RequiresControlPlane
class ClusterWatchTest {
  @TempDir Path folder;
  private final AtomicInteger watches = new AtomicInteger();

  /** Has the server end the recording's watch of pods after a second, and not after minutes. */
  private final Interceptor shortWatches =
      new Interceptor() {
        @Override
        public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
          String uri = request.uri().toString();
          if (uri.contains("/pods?") && uri.contains("timeoutSeconds=600")) {
            watches.incrementAndGet();
            builder.uri(URI.create(uri.replace("timeoutSeconds=600", "timeoutSeconds=1")));
          }
        }
      };

  @Test
  void aWatchThatTheServerEndsAndThatIsResumedIsNoOutage() throws Exception {
    try (KubernetesClient client = clientWith(shortWatches);
        ClusterWatch recording =
            new ClusterWatch(client, Settings.EMPTY, Clock.fixed(Instant.now(), ZoneOffset.UTC));
        RecordFolder files = new RecordFolder(folder)) {
      recording.connect();
      WorkloadRecorder recorder =
          recording.start(new RecordedFleet(List.of(), NodeLabels.NODE_GROUP), files);

      await()
          .atMost(Duration.ofMinutes(1))
          .until(
              () -> {
                recording.tick(recorder);
                return watches.get() >= 2;
              });

      assertThat(recorder.finish()).noneMatch(note -> note.contains("out of reach"));
    }
  }

  @Test
  void aKindThatMayNotBeReadIsNotedWithTheMissingPermission() throws Exception {
    Interceptor withoutRightsToClaims =
        new Interceptor() {
          @Override
          public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
            if (request.uri().getPath().endsWith("/resourceclaims")) {
              builder.header("Impersonate-User", "nobody");
            }
          }
        };
    try (KubernetesClient client = clientWith(withoutRightsToClaims);
        ClusterWatch recording = new ClusterWatch(client, Settings.EMPTY, Clock.systemUTC());
        RecordFolder files = new RecordFolder(folder)) {
      recording.connect();
      WorkloadRecorder recorder =
          recording.start(new RecordedFleet(List.of(), NodeLabels.NODE_GROUP), files);
      recording.tick(recorder);

      assertThat(recorder.finish())
          .filteredOn(note -> note.startsWith("Could not read"))
          .singleElement()
          .asString()
          .contains("the permission to list and watch resourceclaims");
    }
  }

  private static KubernetesClient clientWith(Interceptor interceptor) {
    return new KubernetesClientBuilder()
        .withConfig(Config.fromKubeconfig(SharedCluster.PLANE.kubeconfig()))
        .withHttpClientBuilderConsumer(http -> http.addOrReplaceInterceptor("test", interceptor))
        .build();
  }
}
