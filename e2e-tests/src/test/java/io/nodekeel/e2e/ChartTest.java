package io.nodekeel.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.rbac.ClusterRole;
import io.fabric8.kubernetes.api.model.rbac.Role;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.xml.sax.InputSource;

/** What the Helm chart renders. {@link ChartInstallTest} runs it. */
class ChartTest {
  static final String CHART = "deploy/helm/nodekeel";
  private static final String PROVIDER = "settings: {provider: {name: gcp}}\n";

  @TempDir Path folder;

  @Test
  void passesLintWithEverythingOn() throws Exception {
    String values =
        PROVIDER
            + "monitoring: {podMonitor: true, alerts: true, dashboard: true}\nmachinePools: {enabled: true, webhook: {kai: true}}";
    assertThat(Command.helm("lint", "--strict", CHART, "--values", write(values)).succeeded())
        .contains("0 chart(s) failed");
  }

  @Test
  void thePlainManifestsAreWhatTheChartRenders() throws Exception {
    Command.tool("helm");
    Command.run("bin/render-manifests", folder).succeeded();
    Path deploy = LiveCluster.ROOT.resolve("deploy");
    assertThat(manifestsIn(deploy)).containsExactlyElementsOf(manifestsIn(folder));
    for (String file : manifestsIn(folder)) {
      assertThat(deploy.resolve(file))
          .as("change the chart, and run bin/render-manifests")
          .hasSameTextualContentAs(folder.resolve(file));
    }
  }

  @Test
  void hasTheVersionOfTheCommand() throws Exception {
    String version =
        XPathFactory.newInstance()
            .newXPath()
            .evaluate(
                "/*/*[local-name()='version']",
                new InputSource(LiveCluster.ROOT.resolve("bom/pom.xml").toUri().toString()));
    assertThat(LiveCluster.ROOT.resolve(CHART).resolve("Chart.yaml"))
        .content()
        .contains("\nversion: " + version + "\n", "appVersion: " + version + "\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          settings: {provider.name: gcp, steer-scheduler: true}                      | patch pods/status
          settings: {provider.name: gcp, kubernetes: {Provisioning-Requests: "TRUE"}} | patch provisioningrequests/status
          settings: {provider.name: gcp, kubernetes.capacity-buffers: true}          | watch deployments
          settings: {provider: {name: simulated}}                                    | delete nodes
          {existingConfigMap: mine, rbac: {steering: true}}                          | patch pods/status
          """)
  void aFeatureBringsItsRights(String values, String right) throws Exception {
    assertThat(rights(PROVIDER)).contains("patch nodes").doesNotContain(right);
    assertThat(rights(values)).contains(right);
  }

  @Test
  void aDryRunMayOnlyRead() throws Exception {
    assertThat(rights("settings: {provider.name: simulated, dry-run: true, steer-scheduler: true}"))
        .contains("watch nodes")
        .allMatch(right -> right.matches("(get|list|watch) .*"));
  }

  @Test
  void aSchedulersRightsCanBeLeftOut() throws Exception {
    assertThat(rights(PROVIDER)).contains("watch queues");
    assertThat(rights(PROVIDER + "rbac: {kai: false, volcano: false}"))
        .contains("watch nodes")
        .doesNotContain("watch queues");
  }

  @Test
  void theControllerCanBeInstalledAlone() throws Exception {
    assertThat(render("{autoscaler: {enabled: false}, machinePools: {enabled: true}}"))
        .isNotEmpty()
        .allMatch(object -> object.getMetadata().getName().startsWith("scaler-machinepool"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {}                                                          | settings.provider.name is required
          {existingConfigMap: mine, autoscaler: {replica: 3}}         | replica
          {existingConfigMap: mine, settings: {dry-run: true}}        | give one or the other
          settings: {provider.name: gcp, kubernetes.namespace: other} | must be the release's namespace
          """)
  void badValuesAreRefusedWithTheCause(String values, String cause) throws Exception {
    Command result = template(values);
    assertThat(result.output()).contains(cause);
    assertThat(result.status()).isNotZero();
  }

  /** Each as a verb and a resource. */
  private List<String> rights(String values) throws Exception {
    return render(values).stream()
        .flatMap(
            object ->
                object instanceof ClusterRole role
                    ? role.getRules().stream()
                    : object instanceof Role local ? local.getRules().stream() : Stream.empty())
        .flatMap(rule -> Lists.cartesianProduct(rule.getVerbs(), rule.getResources()).stream())
        .map(pair -> String.join(" ", pair))
        .toList();
  }

  private List<HasMetadata> render(String values) throws Exception {
    return new KubernetesSerialization().unmarshal(template(values).succeeded());
  }

  private Command template(String values) throws Exception {
    return Command.helm("template", "scaler", CHART, "--values", write(values));
  }

  private Path write(String values) throws IOException {
    return Files.writeString(folder.resolve("values.yaml"), values);
  }

  private static List<String> manifestsIn(Path root) throws IOException {
    try (Stream<Path> files = Files.walk(root)) {
      return files
          .filter(Files::isRegularFile)
          .map(file -> root.relativize(file).toString())
          .filter(name -> !name.startsWith("helm/"))
          .sorted()
          .toList();
    }
  }
}
