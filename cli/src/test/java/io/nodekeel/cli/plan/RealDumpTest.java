package io.nodekeel.cli.plan;

import static io.nodekeel.cli.SharedCluster.CLIENT;
import static io.nodekeel.cli.SharedCluster.PLANE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.io.Resources;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.nodekeel.cli.Run;
import io.nodekeel.cli.SharedCluster;
import io.nodekeel.cli.manifest.Inputs;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Plans from what a real API server writes, whose YAML is written as kubectl's is. */
@RequiresControlPlane
class RealDumpTest {
  private static final List<String> LISTS =
      List.of(
          "/api/v1/nodes",
          "/api/v1/pods",
          "/api/v1/namespaces",
          "/api/v1/persistentvolumes",
          "/api/v1/persistentvolumeclaims",
          "/apis/apps/v1/daemonsets",
          "/apis/policy/v1/poddisruptionbudgets",
          "/apis/scheduling.k8s.io/v1/priorityclasses",
          "/apis/storage.k8s.io/v1/csinodes",
          "/apis/storage.k8s.io/v1/volumeattachments",
          "/apis/storage.k8s.io/v1/storageclasses");
  private static final PatchContext MERGE = PatchContext.of(PatchType.JSON_MERGE);
  private static final List<HasMetadata> created = new ArrayList<>();

  @TempDir static Path folder;
  private static Path groups;
  private static Path config;
  private static HttpClient http;

  @BeforeAll
  static void createWorkloads() throws IOException {
    http = HttpClient.newBuilder().sslContext(PLANE.sslContext()).build();
    config = Files.writeString(folder.resolve("config.yaml"), "group-defaults.unneeded-time: 0s\n");
    groups =
        Files.writeString(
            folder.resolve("groups.csv"),
            """
            name,cpu_milli,memory_mib,gpus,gpu_model,max_pods,min,max,price_per_hour,boot_s,labels
            old,16000,65536,0,,110,0,2,1,60,
            web,16000,65536,0,,110,0,10,1,60,tier=010
            zonal,16000,65536,0,,110,0,10,2,60,topology.kubernetes.io/zone=2
            gpu,96000,1024000,8,H100,110,0,10,24,180,accelerated=on
            """);
    SharedCluster.addNode("guarded", "nodekeel.io/node-group: old", 0);
    SharedCluster.addNode("idle", "nodekeel.io/node-group: old", 0);
    String workloads = Resources.toString(RealDumpTest.class.getResource("workloads.yaml"), UTF_8);
    for (HasMetadata written : CLIENT.resourceList(workloads).items()) {
      HasMetadata object = CLIENT.resource(written).create();
      created.add(object);
      if (object instanceof Deployment it) {
        createPods(it, "ReplicaSet", it.getSpec().getReplicas(), it.getSpec().getTemplate());
      } else if (object instanceof StatefulSet it) {
        createPods(it, "StatefulSet", it.getSpec().getReplicas(), it.getSpec().getTemplate());
      }
    }
    CLIENT
        .pods()
        .inNamespace("shop")
        .withName("cache-0")
        .subresource("status")
        .patch(
            MERGE,
            """
            {"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}
            """);
  }

  @AfterAll
  static void deleteWorkloads() {
    // No controller runs here that would take off a finalizer, or finish deleting a namespace.
    created.removeIf(Namespace.class::isInstance);
    for (HasMetadata object : created) {
      CLIENT.resource(object).patch(MERGE, "{\"metadata\": {\"finalizers\": null}}");
      CLIENT.resource(object).withGracePeriod(0).delete();
    }
    SharedCluster.clear();
  }

  @Test
  void theLiveViewAndBothDumpsGiveTheSamePlan() throws Exception {
    JsonNode live = essence(plan("--kubeconfig", PLANE.kubeconfigFile()));

    assertThat(live.get("increases")).hasToString("{\"gpu\":2,\"web\":2,\"zonal\":1}");
    assertThat(live.get("placed")).hasSize(6);
    assertThat(live.get("unplaced")).isEmpty();
    assertThat(live.get("warnings")).isEmpty();
    assertThat(live.get("kept").toString()).contains("guarded", "budget shop/cache");
    assertThat(essence(plan("--cluster", dump("yaml")))).isEqualTo(live);
    assertThat(essence(plan("--cluster", dump("json")))).isEqualTo(live);
  }

  @Test
  void everyValueIsTheSameInYamlAsInJson() throws Exception {
    List<JsonNode> fromJson = objectsIn(dump("json"));

    assertThat(fromJson.toString()).contains("12e4567", "two\u2028");
    assertThat(objectsIn(dump("yaml"))).containsExactlyElementsOf(fromJson);
  }

  @Test
  void onePageOfAListIsRefused() throws Exception {
    for (String format : List.of("yaml", "json")) {
      Run run = plan("--cluster", fetch("/api/v1/pods?limit=2", format, folder.resolve("page")));

      assertThat(run.err()).contains("cut short", "one page of several");
      assertThat(run.status()).isEqualTo(2);
    }
  }

  /** As a controller would, from the template with the server's defaults. */
  private static void createPods(
      HasMetadata owner, String ownerKind, int replicas, PodTemplateSpec template) {
    for (int i = 0; i < replicas; i++) {
      Pod pod =
          new PodBuilder()
              .withNewMetadataLike(template.getMetadata())
              .withName(owner.getMetadata().getName() + "-" + i)
              .withNamespace("shop")
              .addNewOwnerReference()
              .withApiVersion("apps/v1")
              .withKind(ownerKind)
              .withName(owner.getMetadata().getName())
              .withUid(owner.getMetadata().getUid())
              .withController(true)
              .endOwnerReference()
              .endMetadata()
              .withSpec(template.getSpec())
              .build();
      created.add(CLIENT.resource(pod).create());
    }
  }

  private static Path dump(String format) throws IOException, InterruptedException {
    Path files = Files.createDirectories(folder.resolve(format));
    for (String list : LISTS) {
      fetch(list, format, files.resolve(Path.of(list).getFileName() + "." + format));
    }
    return files;
  }

  private static Path fetch(String path, String format, Path file)
      throws IOException, InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(PLANE.url().resolve(path))
            .header("Authorization", "Bearer " + PLANE.adminToken())
            .header("Accept", "application/" + format)
            .build();
    HttpResponse<byte[]> response = http.send(request, HttpResponse.BodyHandlers.ofByteArray());
    assertThat(response.statusCode()).isEqualTo(200);
    return Files.write(file, response.body());
  }

  private static List<JsonNode> objectsIn(Path dump) {
    JsonMapper json = new JsonMapper();
    List<JsonNode> objects = new ArrayList<>();
    Inputs inputs =
        Inputs.ofDump(
            InputStream.nullInputStream(),
            List.of(dump.toString()),
            1,
            manifest -> objects.add(json.valueToTree(manifest.node().value())));
    assertThat(inputs.failures()).isEmpty();
    return objects;
  }

  private static Run plan(String option, Path source) {
    return Run.of(
        "plan", option, source, "--groups", groups, "--config", config, "--output", "json");
  }

  /** Without what depends on the time. */
  private static JsonNode essence(Run run) throws IOException {
    return ((ObjectNode) run.json()).without("planMillis");
  }
}
