package io.nodekeel.release;

import static io.nodekeel.release.Library.ROOT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import com.google.common.io.Resources;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;

/** Each host as a process against a real control plane. They mostly wait, so they overlap. */
@RequiresControlPlane
@Execution(CONCURRENT)
class HostsIT {
  private static TestCluster cluster;
  private static OutsideBuild outside;

  @TempDir Path folder;

  @BeforeAll
  static void start(@TempDir Path shared) throws IOException, InterruptedException {
    outside = OutsideBuild.in(shared);
    cluster = new TestCluster();
  }

  @AfterAll
  static void stop() {
    if (cluster != null) {
      cluster.close();
    }
  }

  @Test
  void aThirdPartysProviderPassesThePublishedContractSuite() {
    assertThat(outside.output())
        .contains(
            "Downloaded from staging: " + Staging.file("nodekeel-sdk-testkit", ".jar").toUri())
        .containsPattern(
            "Tests run: [2-9]\\d, Failures: 0, Errors: 0, Skipped: 1?\\d,.*AcmeContractTest");
  }

  @Test
  void anOutsideHostOnFabric8Version7BuysANodeAndGivesItBack() throws Exception {
    assertThat(outside.hostJar().resolveSibling("lib"))
        .isDirectoryContaining("glob:**/kubernetes-client-api-7.*");
    Jdk jdk = Jdk.current();
    try (AcmeHost host =
        new AcmeHost(cluster, folder, "outside", jdk, jdk.java(), "-jar", outside.hostJar())) {
      assertScalesBothWays(host);
    }
  }

  @Test
  void theSameHostRunsOnTheModulePathOfTheNewestJdk() throws Exception {
    Jdk jdk = Jdk.newest();
    String modules = outside.hostJar() + ":" + outside.hostJar().resolveSibling("lib");
    try (AcmeHost host =
        new AcmeHost(
            cluster,
            folder,
            "modular",
            jdk,
            jdk.java(),
            "--module-path",
            modules,
            "--add-modules",
            "ALL-MODULE-PATH,ALL-DEFAULT",
            "--module",
            "embedding/io.nodekeel.examples.embedding.Main")) {
      assertScalesBothWays(host);
    }
  }

  @Test
  void springBootOnFabric8Version8ScalesAndShowsItsMetersAndHealth() throws Exception {
    Path jar = ROOT.resolve("examples/spring-boot/target/spring-boot.jar");
    try (ZipFile contents = new ZipFile(jar.toFile())) {
      assertThat(contents.stream().map(ZipEntry::getName))
          .anyMatch(name -> name.contains("/kubernetes-client-api-8."))
          .noneMatch(name -> name.contains("/jackson-databind-2."));
    }
    Jdk jdk = Jdk.newest();
    try (AcmeHost host =
        new AcmeHost(cluster, folder, "spring", jdk, jdk.java(), "-jar", jar, "--server.port=0")) {
      host.assertBuysForAPod();
      host.program.eventually(
          () -> {
            assertThat(actuator(host, "metrics/nodekeel.nodes.requested"))
                .contains("\"value\":1.0", "[\"spring\"]");
            assertThat(actuator(host, "health/nodekeel"))
                .contains("\"status\":\"UP\"", "\"leading\":true");
          });
      assertGivesBack(host);
    }
  }

  @Test
  void theOperatorKeepsNodesWhileAReservationExists() throws Exception {
    cluster.applyExample("operator/crd.yaml");
    cluster.applyExample("operator/reservation.yaml");
    var reservation =
        cluster
            .admin
            .genericKubernetesResources("examples.nodekeel.io/v1", "NodeReservation")
            .inNamespace("default")
            .withName("workshop");
    Jdk jdk = Jdk.newest();
    try (AcmeHost host =
        new AcmeHost(
            cluster,
            folder,
            "gpu",
            jdk,
            jdk.java(),
            "-jar",
            ROOT.resolve("examples/operator/target/operator.jar"))) {
      host.awaitMachines(2);

      reservation.delete();

      host.awaitMachines(0);
      assertThat(reservation.get()).isNull();
      host.assertStopsCleanly();
    }
  }

  @Test
  void theArchiveScalesThroughAPlugInThatIsDroppedIntoIt() throws Exception {
    Path home = Archive.unpackIn(folder);
    Files.copy(outside.providerJar(), home.resolve("plugins/acme.jar"));

    try (AcmeHost host =
        new AcmeHost(
            cluster,
            folder,
            "archive",
            Jdk.newest(),
            "env",
            "NODEKEEL_HTTP_ADDRESS=127.0.0.1:0",
            home.resolve("bin/nodekeel"),
            "run",
            "--config",
            "nodekeel.yaml")) {
      host.assertBuysForAPod();
      host.assertStopsCleanly();
      assertThat(host.program.exitStatus()).isZero();
    }
  }

  @Test
  void theMachinePoolControllerCreatesTheExamplesGroup() throws Exception {
    MachinePoolScenario.run(cluster, folder);
  }

  private static void assertScalesBothWays(AcmeHost host) throws Exception {
    host.assertBuysForAPod();
    assertGivesBack(host);
  }

  private static void assertGivesBack(AcmeHost host) throws Exception {
    host.deletePod();
    host.awaitMachines(0);
    host.assertStopsCleanly();
  }

  private static String actuator(AcmeHost host, String path) throws IOException {
    Matcher port = Pattern.compile("Tomcat started on port (\\d+)").matcher(host.program.output());
    assertThat(port.find()).isTrue();
    return Resources.toString(
        URI.create("http://127.0.0.1:" + port.group(1) + "/actuator/" + path).toURL(), UTF_8);
  }
}
