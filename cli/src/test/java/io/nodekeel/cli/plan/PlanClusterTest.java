package io.nodekeel.cli.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.io.Resources;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.nodekeel.cli.Run;
import io.nodekeel.testkit.controlplane.ControlPlane;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code nodekeel plan} for a dump, and for a live cluster. */
class PlanClusterTest {
  private static final KubernetesSerialization YAML = new KubernetesSerialization();

  @TempDir Path folder;
  private String dump;
  private Path groups;

  @BeforeEach
  void copyTheSample() throws IOException {
    dump = Resources.toString(Run.class.getResource("cluster.yaml"), UTF_8);
    groups = write("groups.csv", Resources.toString(Run.class.getResource("groups.csv"), UTF_8));
  }

  @Test
  void saysWhatGrowsWhatGoesAndWhyTheRestWaits() throws IOException {
    JsonNode plan = json(dump);

    assertThat(plan.get("increases")).hasToString("{\"h100\":2}");
    assertThat(plan.get("costPerHour").asDouble()).isEqualTo(48);
    assertThat(plan.get("placed").findValuesAsText("job"))
        .containsExactly("ml/train-0", "ml/train-1");
    assertThat(plan.get("unplaced").findValuesAsText("job")).containsExactly("ml/tune");
    assertThat(plan.at("/unplaced/0/code").asText()).isEqualTo("QUEUE_LIMIT");
    assertThat(plan.get("unneeded").findValuesAsText("node")).containsExactly("idle");
    assertThat(plan.at("/kept/0/reason").asText()).contains("ml/report", "its Job");
    assertThat(plan(dump).succeeded())
        .containsPattern("h100 +0 +2 +48.00")
        .contains("Nodes that go later: 1", "idle: It is unneeded, and goes at");
  }

  @Test
  void settingsApply() throws IOException {
    Path config =
        write(
            "config.yaml",
            "group-defaults: {unneeded-time: 0s}\nkubernetes: {expendable-priority: 60}");

    Files.writeString(
        config,
        "\nprovider: {name: cloud, auth: {key-file: k}}\nhttp.address: ':80'",
        StandardOpenOption.APPEND);

    JsonNode plan = json(dump, "--config", config);

    assertThat(plan.get("increases")).isEmpty();
    assertThat(plan.get("removals").findValuesAsText("node")).containsExactly("busy", "idle");
    assertThat(json(dump, "--policy", "classic").get("increases").get("h100").asInt())
        .isGreaterThanOrEqualTo(2);
  }

  @Test
  void everyFormOfADumpGivesTheSamePlan() throws IOException {
    JsonNode expected = essence(json(dump));
    JsonNode list = new JsonMapper().valueToTree(YAML.unmarshal(dump, Map.class));
    List<String> items = new ArrayList<>();
    list.get("items").forEach(item -> items.add(0, item.toString()));
    // Characters of two code units lie across the parser's buffers.
    String longAndWide =
        dump.replace(
            "name: busy",
            "name: busy\n    annotations:\n      note: |\n"
                + ("        a" + "\ud83d\ude00".repeat(20) + "\n").repeat(2000).stripTrailing());

    for (String form :
        List.of(
            list.toPrettyString(),
            String.join("\n", items),
            String.join("\n---\n", items),
            dump + "---\n" + dump,
            longAndWide)) {
      assertThat(essence(json(form))).isEqualTo(expected);
    }
    Path second = write("second.json", String.join("", items.subList(0, 4)));
    assertThat(essence(json(String.join("", items.subList(4, items.size())), "--cluster", second)))
        .isEqualTo(expected);
  }

  @Test
  void anotherLabelCanNameTheGroups() throws IOException {
    String relabelled = dump.replace("nodekeel.io/node-group: cpu, ", "");

    assertThat(json(relabelled).get("warnings").toString())
        .contains("No node has the label nodekeel.io/node-group");
    assertThat(json(relabelled).get("unneeded")).isEmpty();
    assertThat(json(relabelled, "--group-label", "pool").get("unneeded")).hasSize(1);
    assertThat(json(dump.replace("node-group: cpu", "node-group: cpus")).get("warnings").toString())
        .contains("group cpus", "did you mean 'cpu'");
  }

  @Test
  void aPartialDumpIsNotGuessedAt() throws IOException {
    JsonNode plan = json(dump.replace("kind: PodGroup", "kind: Other"));

    assertThat(plan.get("increases")).isEmpty();
    assertThat(plan.at("/unplaced/0/reason").asText()).contains("PodGroup ml/train was not found");
    assertThat(json(dump.replace("kind: Queue", "kind: queue")).get("warnings").toString())
        .contains("Skipped, as they play no part: Secret, queue.");
    assertThat(plan.get("warnings").toString())
        .contains("no podgroups.scheduling.run.ai", "no poddisruptionbudgets.policy");
  }

  @Test
  void aMalformedPodAffectsOnlyItself() throws IOException {
    JsonNode plan = json(dump.replace("\"0.5\"", "half"));

    assertThat(plan.get("increases")).hasToString("{\"h100\":2}");
    assertThat(plan.get("warnings").toString())
        .contains("Pod ml/tune is malformed", "gpu-fraction");
  }

  @Test
  void badInputIsNamed() throws IOException {
    assertRefused(plan(""), "there is no Node or Pod");
    assertRefused(
        plan("apiVersion: v1\nkind: Pod\nmetadata: {}"),
        "dump:1:1: error: the Pod has no metadata.name");
    assertRefused(plan("metadata: {name: a}"), "lacks its apiVersion or kind");
    assertRefused(plan("{\"items\": [{\"kind\": "), "the file ends in the middle");
    assertRefused(plan("NAME STATUS\nbusy Ready"), "expected a Kubernetes object");
    assertRefused(plan(dump, "--jobs", groups), "--jobs cannot be used with --cluster");
    assertRefused(plan(dump, "--queues", groups), "--queues needs --jobs");
    assertRefused(
        Run.of("plan", "--groups", groups, "--cluster", folder.resolve("absent")), "no such file");
    assertRefused(live(folder.resolve("absent")), "there is no kubeconfig");
    assertRefused(live(write("idle", "apiVersion: v1\nkind: Config\n")), "no current context");
    Run broken = live(write("broken", "users: [{user: {token: hunter2"));
    assertRefused(broken, "not a valid kubeconfig");
    assertThat(broken.err()).doesNotContain("hunter2");
  }

  @Test
  @RequiresControlPlane
  void readsALiveClusterAndWritesNothing() throws IOException {
    Path kubeconfig;
    try (ControlPlane plane = ControlPlane.builder().start();
        KubernetesClient client =
            new KubernetesClientBuilder()
                .withConfig(Config.fromKubeconfig(plane.kubeconfig()))
                .build()) {
      kubeconfig = write("kubeconfig", plane.kubeconfig());
      client
          .resource(
              """
          apiVersion: v1
          kind: Pod
          metadata: {name: wants-gpu, namespace: default}
          spec: {containers: [{name: main, image: none, resources: {limits: {nvidia.com/gpu: 1}}}]}
          """)
          .create();
      String version =
          client
              .pods()
              .inNamespace("default")
              .withName("wants-gpu")
              .get()
              .getMetadata()
              .getResourceVersion();

      JsonNode plan = live(kubeconfig).json();

      assertThat(plan.get("increases")).hasToString("{\"h100\":1}");
      assertThat(plan.get("warnings")).isEmpty();
      assertThat(
              client
                  .pods()
                  .inNamespace("default")
                  .withName("wants-gpu")
                  .get()
                  .getMetadata()
                  .getResourceVersion())
          .isEqualTo(version);
      assertThat(
              client
                  .v1()
                  .events()
                  .inAnyNamespace()
                  .withField("involvedObject.kind", "Pod")
                  .list()
                  .getItems())
          .isEmpty();

      plane.stopApiServer();
      Run down = live(kubeconfig);
      assertThat(down.status()).isEqualTo(1);
      assertThat(down.err())
          .startsWith("nodekeel: cannot list nodes")
          .doesNotContain(plane.adminToken());
    }
  }

  /** Without what depends on the time. */
  private static JsonNode essence(JsonNode plan) {
    ObjectNode copy = plan.deepCopy();
    copy.put("unneeded", plan.get("unneeded").findValuesAsText("node").toString());
    return copy.without("planMillis");
  }

  private static void assertRefused(Run run, String words) {
    assertThat(run.err()).contains(words);
    assertThat(run.status()).isEqualTo(2);
  }

  private JsonNode json(String text, Object... options) throws IOException {
    return plan(text, Stream.concat(Stream.of("--output", "json"), Stream.of(options)).toArray())
        .json();
  }

  private Run plan(String text, Object... options) throws IOException {
    return Run.of(
        Stream.concat(
                Stream.of("plan", "--cluster", write("dump", text), "--groups", groups),
                Stream.of(options))
            .toArray());
  }

  private Run live(Path kubeconfig) {
    return Run.of("plan", "--groups", groups, "--kubeconfig", kubeconfig, "--output", "json");
  }

  private Path write(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }
}
