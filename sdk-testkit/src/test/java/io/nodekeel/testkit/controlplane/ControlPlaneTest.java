package io.nodekeel.testkit.controlplane;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@RequiresControlPlane({Component.SCHEDULER, Component.CONTROLLER_MANAGER})
class ControlPlaneTest {
  private static final String DEFAULT_NAMESPACE = "/api/v1/namespaces/default";

  private static ControlPlane plane;
  private static HttpClient http;

  @BeforeAll
  static void start() {
    plane = ControlPlane.builder().withScheduler().withControllerManager().start();
    http = HttpClient.newBuilder().sslContext(plane.sslContext()).build();
  }

  @AfterAll
  static void stop() {
    plane.close();
  }

  @Test
  void aDeploymentsPodIsCreatedAndBoundAfterARestart() throws Exception {
    create(
        "/api/v1/nodes",
        """
        metadata: {name: worker}
        status:
          allocatable: {cpu: "8", memory: 8Gi, pods: "10"}
          conditions: [{type: Ready, status: "True"}]
        """);
    plane.restartApiServer();
    create(
        "/apis/apps/v1/namespaces/default/deployments",
        """
        metadata: {name: web}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec: {containers: [{name: main, image: none}]}
        """);

    await()
        .atMost(Duration.ofMinutes(2))
        .untilAsserted(
            () ->
                assertThat(get(DEFAULT_NAMESPACE + "/pods", plane.adminToken()).body())
                    .contains("\"nodeName\":\"worker\""));
  }

  @Test
  void aStoppedApiServerRefusesCallsAndComesBackWithItsObjects() throws Exception {
    String configMap = DEFAULT_NAMESPACE + "/configmaps/kept";
    create(DEFAULT_NAMESPACE + "/configmaps", "{metadata: {name: kept}, data: {a: b}}");

    plane.stopApiServer();
    assertThatThrownBy(() -> get(configMap, plane.adminToken())).isInstanceOf(IOException.class);
    plane.startApiServer();

    assertThat(get(configMap, plane.adminToken()).body()).contains("\"a\":\"b\"");
  }

  @Test
  void aServiceAccountIsKnownButHasNoRights() throws Exception {
    create(DEFAULT_NAMESPACE + "/serviceaccounts", "metadata: {name: limited}");
    String reply = create(DEFAULT_NAMESPACE + "/serviceaccounts/limited/token", "spec: {}");
    Matcher token = Pattern.compile("\"token\":\"([^\"]+)\"").matcher(reply);
    assertThat(token.find()).isTrue();

    assertThat(get("/api/v1/nodes", token.group(1)).statusCode()).isEqualTo(403);
    assertThat(get("/api/v1/nodes", "wrong").statusCode()).isEqualTo(401);
    assertThat(plane.kubeconfigWithToken(token.group(1)))
        .contains(token.group(1))
        .doesNotContain(plane.adminToken());
  }

  @Test
  void theTokenIsInNoLog() {
    for (Component component : Component.values()) {
      assertThat(plane.log(component)).isNotEmpty().doesNotContain(plane.adminToken());
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void everyListenerIsOnLoopback() throws IOException {
    Set<String> descriptors = new HashSet<>();
    for (ProcessHandle child : ProcessHandle.current().children().toList()) {
      try (Stream<Path> files = Files.list(Path.of("/proc/" + child.pid() + "/fd"))) {
        files.map(ControlPlaneTest::linkTarget).forEach(descriptors::add);
      }
    }
    List<String> listeners = new ArrayList<>();
    for (Path table : List.of(Path.of("/proc/net/tcp"), Path.of("/proc/net/tcp6"))) {
      for (String row : Files.exists(table) ? Files.readAllLines(table) : List.<String>of()) {
        String[] columns = row.trim().split("\\s+", -1);
        if (columns[3].equals("0A") && descriptors.contains("socket:[" + columns[9] + "]")) {
          listeners.add(columns[1]);
        }
      }
    }

    // Two for etcd and one for each of the others; the kernel prints 127.0.0.1 as 0100007F.
    assertThat(listeners).hasSize(5).allMatch(address -> address.startsWith("0100007F:"));
  }

  private static String linkTarget(Path link) {
    try {
      return Files.readSymbolicLink(link).toString();
    } catch (NoSuchFileException closedMeanwhile) {
      return "";
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }

  private static String create(String path, String yaml) throws Exception {
    HttpRequest request =
        request(path, plane.adminToken())
            .header("Content-Type", "application/yaml")
            .POST(BodyPublishers.ofString(yaml))
            .build();
    HttpResponse<String> response = http.send(request, BodyHandlers.ofString());
    assertThat(response.statusCode()).as(response.body()).isEqualTo(201);
    return response.body();
  }

  private static HttpResponse<String> get(String path, String token) throws Exception {
    return http.send(request(path, token).build(), BodyHandlers.ofString());
  }

  private static HttpRequest.Builder request(String path, String token) {
    return HttpRequest.newBuilder(plane.url().resolve(path))
        .version(HttpClient.Version.HTTP_1_1)
        .header("Authorization", "Bearer " + token);
  }
}
