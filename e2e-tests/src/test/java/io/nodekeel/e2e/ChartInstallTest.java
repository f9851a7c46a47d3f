package io.nodekeel.e2e;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.collect.Lists;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.nodekeel.testkit.controlplane.Component;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/**
 * Helm installs the chart on a real API server. A process then runs with the account, variables and
 * files that its pods would have, and a real Prometheus scrapes it. In order.
 */
@RequiresControlPlane({Component.SCHEDULER, Component.CONTROLLER_MANAGER})
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ChartInstallTest {
  private static final Path FILES = LiveCluster.ROOT.resolve(ChartTest.CHART).resolve("files");
  private static final Pattern LABEL_IN_TEXT =
      Pattern.compile("\\{\\{(?: \\$labels\\.)?(\\w+) ?}}");
  private static final String VALUES =
      """
      settings:
        provider: {name: simulated, groups-file: groups.csv}
        dry-run: true
        log: {format: json}
        cloud: {busy-refresh-interval: 1s}
        scale-down: {replace: false}
      files:
        groups.csv: |
          name,cpu_milli,memory_mib,gpus,gpu_model,max_pods,min,max,price_per_hour,boot_s
          cpu,16000,65536,0,,110,0,1,1,0
          gpu,32000,262144,4,L4,110,0,1,4,1
      monitoring: {podMonitor: true, alerts: true, dashboard: true}
      machinePools: {enabled: true, webhook: {kai: true}}
      """;

  private final Deque<AutoCloseable> started = new ArrayDeque<>();
  private Path folder;
  private Path mount;
  private LiveCluster cluster;
  private Replica replica;
  private Prometheus prometheus;

  @BeforeAll
  void install(@TempDir Path temporary) throws Exception {
    Command.tool("helm");
    folder = temporary;
    cluster = keep(new LiveCluster());
    cluster.addKind("monitoring.coreos.com", "v1", "PodMonitor");
    cluster.addKind("monitoring.coreos.com", "v1", "PrometheusRule");
    cluster.addKind("cert-manager.io", "v1", "Issuer");
    cluster.addKind("cert-manager.io", "v1", "Certificate");
    cluster.apply(
        "apiVersion: v1\nkind: Namespace\nmetadata: {name: nodekeel, labels: {pod-security.kubernetes.io/enforce: restricted}}");
    mount = Files.createDirectory(folder.resolve("mount"));
    helm("install", "--values", Files.writeString(folder.resolve("values.yaml"), VALUES));
    for (String file : List.of("nodekeel.yaml", "groups.csv")) {
      Files.createSymbolicLink(mount.resolve(file), Path.of("..data", file));
    }
    replica =
        keep(
            new Replica(
                mount.resolve("nodekeel.yaml"),
                cluster
                    .kubeconfigOf(pod().getServiceAccountName())
                    .replace("namespace: default", "namespace: nodekeel"),
                pod().getContainers().get(0).getEnv().stream()
                    .collect(toImmutableMap(EnvVar::getName, EnvVar::getValue))));
    replica.awaitReady("leading");
    prometheus =
        keep(
            new Prometheus(
                folder,
                FILES.resolve("alerts.yaml"),
                replica.address(),
                keep(new FailingMeters(replica)).address()));
  }

  @AfterAll
  void stop() throws Exception {
    for (AutoCloseable each : started) {
      each.close();
    }
  }

  @Test
  @Order(1)
  void itsPodsAreAdmittedAsRestrictedAndADryRunOnlyLooks() {
    LiveCluster.eventually()
        .untilAsserted(
            () ->
                assertThat(cluster.admin.pods().inNamespace("nodekeel").list().getItems())
                    .hasSize(4));
    LiveCluster.eventually()
        .untilAsserted(() -> assertThat(replica.log()).contains("Would grow cpu by 1"));
    assertThat(cluster.nodes()).isEmpty();
    assertThat(cluster.admin.rbac().clusterRoles().withName("scaler-act").get()).isNull();
  }

  @Test
  @Order(2)
  void anUpgradeEndsTheDryRunWithoutARestart() throws Exception {
    PodSpec before = pod();
    cluster.replicas("train", 1, "nvidia.com/gpu: 3");
    cluster.replicas("huge", 1, "nvidia.com/gpu: 8");
    // Once it plans for all pods together, one GPU node takes the chart's own too.
    LiveCluster.eventually()
        .untilAsserted(() -> assertThat(replica.log()).contains("Would grow gpu by 1"));
    helm("upgrade", "--reuse-values", "--set", "settings.dry-run=false");

    assertThat(cluster.awaitRunning("train", 1)).singleElement().asString().startsWith("gpu-");
    assertThat(pod()).isEqualTo(before);
    assertThat(cluster.admin.leases().inNamespace("nodekeel").withName("scaler").get()).isNotNull();
    replica.awaitReady("leading");
    assertThat(replica.log())
        .contains("The changed settings are in force")
        .doesNotContainIgnoringCase("forbidden");
  }

  @Test
  @Order(3)
  void everyQueryOfTheDashboardFindsItsMetersAndLabels() throws Exception {
    JsonNode dashboard =
        new JsonMapper().readTree(configMap("scaler-dashboard").get("nodekeel.json"));
    List<JsonNode> targets = dashboard.findParents("expr");
    assertThat(targets).hasSizeGreaterThan(20);
    for (JsonNode target : targets) {
      String query =
          target
              .get("expr")
              .asText()
              .replace("$autoscaler", "scaler")
              .replace("$__rate_interval", "1m");
      assertEventuallyFinds(query, target.path("legendFormat").asText());
    }
  }

  @Test
  @Order(4)
  void everyAlertFiresForAFailingAutoscalerAndNoneForThisOne() throws Exception {
    List<JsonNode> rules = prometheus.rules();
    assertThat(rules).hasSize(9);
    String manual = Files.readString(LiveCluster.ROOT.resolve("docs/monitoring.md"));
    for (JsonNode rule : rules) {
      String query = rule.get("query").asText();
      assertThat(manual).contains("`" + rule.get("name").asText() + "`");
      if (query.startsWith("absent")) {
        assertThat(prometheus.query(query, Instant.now().minus(Duration.ofHours(1)))).hasSize(1);
      } else {
        assertEventuallyFinds(query, rule.get("annotations").toString());
      }
      assertThat(prometheus.query(query, Instant.now()))
          .as(query)
          .allMatch(series -> series.path("autoscaler").asText().equals("failing"));
    }
  }

  @Test
  @Order(5)
  void statusShowsWhatTheLeaderSees() {
    LiveCluster.eventually()
        .untilAsserted(
            () ->
                assertThat(
                        Command.run(
                                "bin/nodekeel",
                                "status",
                                "--name",
                                "scaler",
                                "--kubeconfig",
                                cluster.plane.kubeconfigFile())
                            .succeeded())
                    .contains(
                        "Autoscaler nodekeel/scaler",
                        "Cost: 4.00 an hour",
                        "1 NO_GROUP_FITS, the oldest for",
                        "scale-down.replace is false",
                        "No problems.")
                    .containsPattern("gpu +1 +0 +1 +0 +4 +1 +4.00"));
  }

  @Test
  @Order(6)
  void aBadFileIsReportedAndTheOldSettingsStayUntilItIsMended() throws Exception {
    Map<String, String> files = new HashMap<>(configMap("scaler-config"));
    String good = files.get("nodekeel.yaml");
    files.put("nodekeel.yaml", good + "limits: {max-gpuz: hunter2}\n");
    mount(files);
    LiveCluster.eventually()
        .untilAsserted(
            () ->
                assertThat(replica.get("/readyz"))
                    .startsWith("200 leading")
                    .contains(
                        "the old ones stay", "nodekeel.yaml:", "did you mean 'limits.max-gpus'"));
    cluster.replicas("small", 1, "nvidia.com/gpu: 1");
    cluster.awaitRunning("small", 1);

    files.put("nodekeel.yaml", good);
    mount(files);
    replica.awaitReady("leading");
    assertThat(replica.log()).containsOnlyOnce("the old ones stay").doesNotContain("hunter2");
  }

  @Test
  @Order(7)
  void everyLineOfTheLogIsJsonWithATime() throws IOException {
    assertThat(replica.log().lines())
        .isNotEmpty()
        .allSatisfy(
            line -> {
              JsonNode entry = new JsonMapper().readTree(line);
              assertThat(Instant.parse(entry.get("time").asText())).isBefore(Instant.now());
              assertThat(entry.fieldNames()).toIterable().contains("level", "logger", "message");
            });
  }

  /** {@code text} names labels, as a legend or a summary does. */
  private void assertEventuallyFinds(String query, String text) {
    List<String> labels =
        LABEL_IN_TEXT.matcher(text).results().map(label -> label.group(1)).toList();
    LiveCluster.eventually()
        .pollDelay(Duration.ZERO)
        .untilAsserted(
            () ->
                assertThat(prometheus.query(query, Instant.now()))
                    .as(query)
                    .isNotEmpty()
                    .allMatch(series -> labels.stream().allMatch(series::has)));
  }

  private void helm(String verb, Object... options) throws Exception {
    List<Object> arguments =
        Lists.newArrayList(
            verb,
            "scaler",
            ChartTest.CHART,
            "--namespace",
            "nodekeel",
            "--kubeconfig",
            cluster.plane.kubeconfigFile());
    arguments.addAll(List.of(options));
    Command.helm(arguments.toArray()).succeeded();
    mount(configMap(pod().getVolumes().get(0).getConfigMap().getName()));
  }

  /** Swaps a link above the files, as the kubelet does. */
  private void mount(Map<String, String> files) throws IOException {
    Path version = Files.createTempDirectory(mount, "..");
    for (Map.Entry<String, String> file : files.entrySet()) {
      Files.writeString(version.resolve(file.getKey()), file.getValue());
    }
    Files.move(
        Files.createSymbolicLink(mount.resolve("..next"), version),
        mount.resolve("..data"),
        StandardCopyOption.ATOMIC_MOVE);
  }

  private PodSpec pod() {
    return cluster
        .admin
        .apps()
        .deployments()
        .inNamespace("nodekeel")
        .withName("scaler")
        .require()
        .getSpec()
        .getTemplate()
        .getSpec();
  }

  private Map<String, String> configMap(String name) {
    return cluster.admin.configMaps().inNamespace("nodekeel").withName(name).require().getData();
  }

  private <T extends AutoCloseable> T keep(T resource) {
    started.push(resource);
    return resource;
  }
}
