package io.nodekeel.cli;

import static io.nodekeel.cli.SharedCluster.CLIENT;
import static io.nodekeel.cli.SharedCluster.PLANE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.collect.Iterables;
import com.google.common.io.Resources;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.cli.machinepools.RunMachinePoolsCommand;
import io.nodekeel.cli.run.RunCommand;
import io.nodekeel.engine.SettingsFile;
import io.nodekeel.externalgrpc.ExternalGrpcBridge;
import io.nodekeel.kubernetes.KubernetesAutoscaler;
import io.nodekeel.simulator.BurstPlan;
import io.nodekeel.simulator.Workload;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One settings file, for a host and for every command. */
class OneSettingsFileTest {
  private static final String SECRET = "hunter2";

  /** Every endpoint is a closed local port, should anything try to call the cloud. */
  private static final String NEBIUS =
      """
      provider:
        name: nebius
        cluster-id: mk8scluster-test
        iam-token: hunter2
        plaintext: true
        endpoints: {mk8s: '127.0.0.1:1', compute: '127.0.0.1:1', tokens: '127.0.0.1:1', calculator: '127.0.0.1:1'}
        groups: {h100: {max-size: 16}}
      """;

  @TempDir Path folder;
  private Path groups;
  private Path jobs;
  private Path dump;

  @BeforeEach
  void writeTheOtherFiles() throws IOException {
    groups = write("groups.csv", Resources.toString(Run.class.getResource("groups.csv"), UTF_8));
    dump = write("cluster.yaml", Resources.toString(Run.class.getResource("cluster.yaml"), UTF_8));
    jobs =
        write(
            "jobs.csv",
            """
            name,queue,submit_s,duration_s,replicas,cpu_milli,memory_mib,gpus,gpu_models,movable
            train,,0,600,1,1000,1024,8,,false
            """);
  }

  @Test
  @RequiresControlPlane
  void servesTheEmbeddingAndEveryCommand() throws Exception {
    Path config = config("provider: {name: simulated, groups-file: '" + groups + "'}\n");
    Path kubeconfig = PLANE.kubeconfigFile();

    assertWorksOffline(config);
    assertThat(Run.of("doctor", "--config", config).succeeded()).contains("h100");
    assertThat(Run.of("explain", "train-0", "--cluster", dump, "--config", config).succeeded())
        .contains("group h100");
    Path week = folder.resolve("week");
    Run recorded =
        Run.of("record", week, "--duration=1s", "--config", config, "--kubeconfig", kubeconfig);
    assertThat(recorded.status()).as(recorded.err()).isZero();
    try (KubernetesAutoscaler autoscaler =
        KubernetesAutoscaler.builder(CLIENT)
            .settings(SettingsFile.read(config))
            .settings(Settings.of(Map.of("dry-run", true)))
            .start()) {
      await().atMost(Duration.ofMinutes(1)).until(() -> autoscaler.health().isLeading());
    }
    assertStartsAndStops("apply to the bridge", "serve-externalgrpc", "--config", config);
    assertStartsAndStops(
        "This is a dry run", "run", "--dry-run", "--config", config, "--kubeconfig", kubeconfig);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        NEBIUS,
        "provider: {name: gcp, name-prefixes: gpu-, group-defaults: {max-size: 8}}\n",
        "provider: {name: not-on-the-class-path, auth: {key-file: k}}\n",
        NEBIUS + "dry-run: true\nlimits: {max-gpus: 512}\n"
      })
  void aRealProvidersKeysServeWhereNoCloudIsCalled(String provider) throws IOException {
    assertWorksOffline(config(provider));
  }

  @Test
  void anOutageCanBeAddedToARealProvidersFile() throws IOException {
    Path config = config(NEBIUS + "  outages: h100 stockout 0 7200\n");

    assertThat(replay(config).get("waitMaxSeconds").asDouble()).isGreaterThan(7200);
  }

  @Test
  void aHostWithoutTheOtherModulesAcceptsEachOfTheirKeys() {
    Workload workload = Workload.read(jobs, groups);
    for (Setting<?> setting :
        Iterables.concat(
            KubernetesAutoscaler.settings(),
            ExternalGrpcBridge.settings(),
            RunCommand.SETTINGS,
            RunMachinePoolsCommand.settings())) {
      assertThatCode(() -> BurstPlan.of(workload, Settings.of(Map.of(setting.key(), "unread"))))
          .as("the engine's SharedFileKeys must list %s", setting)
          .doesNotThrowAnyException();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          http.adress: x                                | did you mean 'http.address'?
          kubernetes.namspace: x                        | did you mean 'kubernetes.namespace'?
          externalgrpc.adress: x                        | did you mean 'externalgrpc.address'?
          provider: {name: nebius, iam-tokn: hunter2}   | did you mean 'provider.iam-token'?
          provider: {name: nebuis}                      | did you mean 'nebius'?
          provider: {name: nebius, iam-token:hunter2}   | put ': ' between a key and its value
          provider: {name: nebius, iam-token=hunter2: } | put ': ' between a key and its value
          provider: {name: nebius, hunter2: x}          | unknown setting 'provider...'
          """)
  void everyCommandRefusesATypoAndShowsNoSecret(String text, String words) throws IOException {
    Path config = write("typo.yaml", text);
    Path absent = folder.resolve("absent");

    for (List<Object> command :
        List.<List<Object>>of(
            List.of("run", "--kubeconfig", absent),
            List.of("record", absent, "--kubeconfig", absent),
            List.of("plan", "--groups", groups, "--cluster", dump),
            List.of("plan", "--groups", groups, "--jobs", jobs),
            List.of("replay", "--groups", groups, "--jobs", jobs),
            List.of("explain", "busy", "--cluster", dump),
            List.of("doctor"),
            List.of("run-machine-pools", "--kubeconfig", absent),
            List.of("serve-externalgrpc"))) {
      Run run =
          Run.of(
              Iterables.toArray(
                  Iterables.concat(command, List.of("--config", config)), Object.class));

      assertThat(run.err()).as("%s", command).contains(words).doesNotContain(SECRET);
      assertThat(run.status()).isEqualTo(2);
    }
    assertThatThrownBy(() -> BurstPlan.of(Workload.read(jobs, groups), SettingsFile.read(config)))
        .hasMessageContaining(words);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          demo --iam-token=hunter2 | Unknown option: '--iam...'
          demo --iam-token hunter2 | Unknown option: '--iam...'
          demo hunter2             | Unmatched argument at index 1: '...'
          demo --reprot hunter2    | Possible solutions: --report
          expalin hunter2          | Unmatched argument at index 0: 'expalin'
          """)
  void anUnknownArgumentIsNotShownIfItCouldBeASecret(String line, String words) {
    Run run = Run.of((Object[]) line.split(" "));

    assertThat(run.err()).contains(words).doesNotContain(SECRET);
    assertThat(run.status()).isEqualTo(2);
  }

  /** The spare node shows that the file is heeded. */
  private void assertWorksOffline(Path config) throws IOException {
    assertThat(
            Run.of(
                    "plan",
                    "--cluster",
                    dump,
                    "--groups",
                    groups,
                    "--config",
                    config,
                    "--output=json")
                .json()
                .get("increases"))
        .hasToString("{\"h100\":3}");
    assertThat(
            Run.of("explain", "train-0", "--cluster", dump, "--groups", groups, "--config", config)
                .succeeded())
        .contains("buy 3 nodes of group h100");
    assertThat(Run.on(folder, "plan", "--config", config, "--output=json").json().get("increases"))
        .hasToString("{\"h100\":2}");
    JsonNode replay = replay(config);
    assertThat(replay.get("pods").asInt()).isOne();
    assertThat(replay.get("nodesLeft").asInt()).isOne();
  }

  private JsonNode replay(Path config) throws IOException {
    Run run = Run.on(folder, "replay", "--config", config, "--output=json");
    assertThat(run.status()).as(run.err()).isZero();
    return new JsonMapper().readTree(run.out());
  }

  private void assertStartsAndStops(String words, Object... arguments) throws Exception {
    Path log = folder.resolve("log");
    Process process = Run.inOwnJvm(log, arguments);
    try {
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> !process.isAlive() || Files.readString(log).contains(words));
      process.destroy();
      assertThat(process.waitFor()).as(Files.readString(log)).isZero();
    } finally {
      process.destroyForcibly();
    }
  }

  private Path config(String provider) throws IOException {
    return write(
        "nodekeel.yaml",
        provider
            + """
            policy: default
            scale-down: {settle-time: 2s}
            group-defaults: {unneeded-time: 15m}
            groups: {h100: {spare-nodes: 1}}
            kubernetes: {namespace: default, name: one-file, events: false, expendable-priority: -5}
            http: {address: '127.0.0.1:0'}
            externalgrpc: {address: '127.0.0.1:0', plaintext: true, state-directory: '%s'}
            """
                .formatted(folder.resolve("state")));
  }

  private Path write(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }
}
