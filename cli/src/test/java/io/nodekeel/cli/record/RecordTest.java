package io.nodekeel.cli.record;

import static io.nodekeel.cli.SharedCluster.CLIENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.io.Resources;
import io.fabric8.kubernetes.api.model.BindingBuilder;
import io.nodekeel.cli.Run;
import io.nodekeel.cli.SharedCluster;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code nodekeel record}, with a real API server. */
class RecordTest {
  private static final String GPUS = "resources: {limits: {nvidia.com/gpu: 2}}";

  @TempDir Path folder;

  @Test
  void refusesBadInputBeforeItConnectsAndOverwritesNothing() throws IOException {
    Path earlier = Files.writeString(folder.resolve("groups.csv"), "priced by hand");
    Path fresh = folder.resolve("fresh");

    assertRefused("groups.csv: it exists already", folder);
    assertRefused("it is not a folder", earlier);
    assertRefused("--duration", fresh, "--duration", "soon");
    assertRefused("there is no kubeconfig", fresh);

    assertThat(earlier).hasContent("priced by hand");
    assertThat(fresh).doesNotExist();
  }

  @Test
  @RequiresControlPlane
  void outlivesAnOutageEndsOnSigtermAndWritesWhatReplays() throws Exception {
    SharedCluster.addNode("a", "nodekeel.io/node-group: big, nvidia.com/gpu.product: H100", 8);
    SharedCluster.create(
        """
        apiVersion: scheduling.run.ai/v2
        kind: Queue
        metadata: {name: research}
        spec: {resources: {cpu: {limit: -1, quota: -1}, memory: {limit: -1, quota: -1}, gpu: {limit: 16, quota: 8}}}
        ---
        apiVersion: scheduling.run.ai/v2alpha2
        kind: PodGroup
        metadata: {name: train, namespace: default}
        spec: {minMember: 2, queue: research}
        ---
        apiVersion: scheduling.run.ai/v2alpha2
        kind: PodGroup
        metadata: {name: book, namespace: default}
        spec: {minMember: 1, queue: research}
        """);
    addPod("agent", "DaemonSet", "", "", "");
    addPod("brief", "Job", "", "", "");
    bind("agent");
    bind("brief");
    Path out = folder.resolve("week");
    Path log = folder.resolve("log");
    Process recorder =
        Run.inOwnJvm(log, "record", out, "--kubeconfig", SharedCluster.PLANE.kubeconfigFile());
    try {
      eventually(() -> assertThat(log).content().contains("recording to"));
      String kai = "schedulerName: kai-scheduler, ";
      for (String name : List.of("train-0", "train-1")) {
        addPod(
            name,
            "Job",
            "pod-group-name: train",
            kai + "nodeSelector: {nvidia.com/gpu.product: H100},",
            GPUS);
      }
      bind("train-0");
      SharedCluster.PLANE.stopApiServer();
      try {
        eventually(() -> assertThat(out.resolve("notes.txt")).content().contains("out of reach"));
      } finally {
        SharedCluster.PLANE.startApiServer();
      }
      bind("train-1");
      addPod("book", "ReplicaSet", "pod-group-name: book, gpu-fraction: '0.25'", kai, "");
      bind("book");
      CLIENT.pods().inNamespace("default").withName("brief").withGracePeriod(0).delete();
      eventually(() -> assertThat(out.resolve("jobs.csv")).content().contains("default/brief@"));

      // The signal comes before the watch is back.
      SharedCluster.PLANE.restartApiServer();
      addPod("last", "ReplicaSet", "", "", "");
      bind("last");
      recorder.destroy();
      assertThat(recorder.waitFor()).as(Files.readString(log)).isZero();
    } finally {
      recorder.destroyForcibly();
      SharedCluster.clear();
    }

    assertThat(
            RecordedFiles.rows(
                out.resolve("jobs.csv"), "queue", "replicas", "gpus", "gpu_models", "movable"))
        .containsExactlyInAnyOrder(
            " 1 0  false", " 1 0  true", "research 2 2 H100 false", "research 1 0.25  true");
    assertThat(
            RecordedFiles.rows(out.resolve("queues.csv"), "name", "gpus", "non_preemptible_gpus"))
        .containsExactly("research 16 8");
    assertThat(log).content().contains("Jobs: 4. Pods: 5.", "out of reach", "--queues", "--nodes");
    JsonNode replay =
        Run.on(out, "replay", "--queues", out.resolve("queues.csv"), "--output", "json").json();
    assertThat(replay.get("pods").asInt()).isEqualTo(5);
    assertThat(replay.at("/groups/0/group").asText()).isEqualTo("big");
  }

  @Test
  @RequiresControlPlane
  void endsAfterItsDurationAndTakesTheGroupsFromTheProvider() throws IOException {
    Path groups =
        Files.write(
            folder.resolve("cloud.csv"),
            Resources.toByteArray(Run.class.getResource("groups.csv")));
    Path config =
        Files.writeString(
            folder.resolve("nodekeel.yaml"),
            "provider: {name: simulated, groups-file: '" + groups + "'}");
    Path out = folder.resolve("minute");
    Run run;
    try {
      SharedCluster.addNode("a", "", 0);
      SharedCluster.addNode("static", "", 1);
      addPod("web", "ReplicaSet", "", "", "");
      bind("web");
      run =
          Run.of(
              "record",
              out,
              "--duration",
              "1s",
              "--config",
              config,
              "--kubeconfig",
              SharedCluster.PLANE.kubeconfigFile());
    } finally {
      SharedCluster.clear();
    }

    assertThat(run.status()).as(run.err()).isZero();
    assertThat(
            RecordedFiles.rows(
                out.resolve("groups.csv"), "name", "gpu_model", "min", "max", "price_per_hour"))
        .containsExactly("1xgpu-16c-64g  1 1 0", "cpu  0 10 0.5", "h100 H100 0 10 24");
    assertThat(run.out())
        .contains("fixed size", "written as free")
        .startsWith(Files.readAllLines(out.resolve("notes.txt")).get(0));
    assertThat(Run.on(out, "replay", "--output", "json").json().get("pods").asInt()).isOne();
  }

  private static void addPod(
      String name, String owner, String annotations, String spec, String container) {
    SharedCluster.create(
        """
        apiVersion: v1
        kind: Pod
        metadata:
          name: %s
          namespace: default
          annotations: {%s}
          ownerReferences: [{apiVersion: %s/v1, kind: %s, name: o, uid: o, controller: true}]
        spec: {%s containers: [{name: main, image: none, %s}]}
        """
            .formatted(
                name, annotations, owner.equals("Job") ? "batch" : "apps", owner, spec, container));
  }

  private static void bind(String pod) {
    CLIENT
        .bindings()
        .inNamespace("default")
        .resource(
            new BindingBuilder()
                .withNewMetadata()
                .withName(pod)
                .endMetadata()
                .withNewTarget()
                .withKind("Node")
                .withName("a")
                .endTarget()
                .build())
        .create();
  }

  private static void eventually(ThrowingRunnable assertion) {
    await().atMost(Duration.ofMinutes(1)).untilAsserted(assertion);
  }

  private void assertRefused(String words, Object... arguments) {
    Run run =
        Run.of(
            Stream.concat(
                    Stream.of("record", "--kubeconfig", folder.resolve("absent")),
                    Stream.of(arguments))
                .toArray());
    assertThat(run.err()).contains(words);
    assertThat(run.status()).isEqualTo(2);
  }
}
