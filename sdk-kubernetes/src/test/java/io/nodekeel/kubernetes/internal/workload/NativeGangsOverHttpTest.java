package io.nodekeel.kubernetes.internal.workload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.config.Settings;
import io.nodekeel.kubernetes.ClusterDump;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Clock;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A mock server that answers as the releases with these kinds do: the items of a list state no
 * kind.
 */
class NativeGangsOverHttpTest {
  private static final String WORKLOAD = "{podGroups: [{name: p, policy: {gang: {minCount: 2}}}]}";
  private static final String POD_GROUP = "{schedulingPolicy: {gang: {minCount: 2}}}";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "v1alpha1 | workloads | workloadRef: {name: g, podGroup: p} | " + WORKLOAD,
        "v1alpha2 | podgroups | schedulingGroup: {podGroupName: g} | " + POD_GROUP,
        "v1beta1 | podgroups | schedulingGroup: {podGroupName: g} | " + POD_GROUP
      })
  void theServedVersionIsFound(String version, String plural, String link, String spec)
      throws IOException {
    Pod pod = read(version, plural, link, spec);

    assertThat(pod.hindrance()).isEmpty();
    assertThat(pod.gang().orElseThrow().requiredSets().values()).containsExactly(2);
  }

  @Test
  void anUnknownVersionHoldsItsPods() throws IOException {
    assertThat(
            read("v9", "podgroups", "schedulingGroup: {podGroupName: g}", POD_GROUP)
                .hindrance()
                .orElseThrow())
        .contains("podgroups.scheduling.k8s.io of version v1beta1 or v1alpha3 or v1alpha2");
  }

  private static Pod read(String version, String plural, String link, String spec)
      throws IOException {
    String group = "/apis/scheduling.k8s.io/" + version;
    String list =
        "{metadata: {resourceVersion: '1'}, items: [{metadata: {name: g, namespace: ml}, spec: %s}]}";
    Map<String, String> bodies =
        Map.of(
            group,
            "{apiVersion: v1, kind: APIResourceList, resources: [{name: " + plural + "}]}",
            group + "/" + plural,
            list.formatted(spec),
            "/api/v1/pods",
            list.formatted("{containers: [{name: c}], " + link + "}"));
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", exchange -> answer(exchange, bodies));
    server.start();
    Config config =
        new ConfigBuilder(Config.empty())
            .withMasterUrl("http://127.0.0.1:" + server.getAddress().getPort())
            .build();
    try (KubernetesClient client = new KubernetesClientBuilder().withConfig(config).build()) {
      ClusterDump dump = ClusterDump.take(client, Settings.EMPTY, Clock.systemUTC());
      assertThat(dump.warnings()).isEmpty();
      return dump.observe().orElseThrow().pendingPods().get(0);
    } finally {
      server.stop(0);
    }
  }

  /** Any other listing is empty, and any other API group is absent. */
  private static void answer(HttpExchange exchange, Map<String, String> bodies) throws IOException {
    String path = exchange.getRequestURI().getPath();
    boolean found = bodies.containsKey(path) || exchange.getRequestURI().getQuery() != null;
    KubernetesSerialization yaml = new KubernetesSerialization();
    byte[] body =
        yaml.asJson(
                yaml.unmarshal(
                    "---\n" + bodies.getOrDefault(path, "{metadata: {}, items: []}"), Map.class))
            .getBytes(UTF_8);
    exchange.sendResponseHeaders(found ? 200 : 404, body.length);
    exchange.getResponseBody().write(body);
    exchange.close();
  }
}
