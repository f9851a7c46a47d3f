package io.nodekeel.cli.plan;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nodekeel.cli.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code plan} and {@code explain} on dumps with ProvisioningRequests and CapacityBuffers. */
class RequestsTest {
  private static final String ATOMIC = "best-effort-atomic-scale-up";
  private static final String NODE =
      """
        ---
        apiVersion: v1
        kind: Node
        metadata: {name: a-1, labels: {nodekeel.io/node-group: a, topology.kubernetes.io/zone: a}}
        status:
          allocatable: {cpu: 96, memory: 1000Gi, pods: 110, nvidia.com/gpu: 8}
          conditions: [{type: Ready, status: "True"}]
        """;

  @TempDir Path folder;
  private String dump =
      """
      apiVersion: v1
      kind: PodTemplate
      metadata: {name: t, namespace: ml}
      template: {spec: {containers: [{name: c, resources: {limits: {nvidia.com/gpu: 8}}}]}}
      """;

  @Test
  void aRequestIsBoughtWholeInOneZoneOrNotAtAll() throws IOException {
    addRequest("fits", ATOMIC, 4, "");
    addRequest("large", ATOMIC, 4, "");
    addRequest("check", "check-capacity", 1, "");

    JsonNode plan = run("plan", "--output", "json").json();

    assertThat(plan.get("increases")).hasToString("{\"b\":4}");
    assertThat(plan.get("requests").findValuesAsText("code"))
        .containsExactly("NO_ROOM_ELSEWHERE", "NODE_ON_ITS_WAY", "GANG_DOES_NOT_FIT");
    assertThat(run("plan").succeeded())
        .contains(
            "Requests for room: 3", "ignores them unless kubernetes.provisioning-requests is true");
  }

  @Test
  void aParameterLetsItSpanZones() throws IOException {
    addRequest("wide", ATOMIC, 7, "gangTopology: none");

    assertThat(run("plan", "--output", "json").json().get("increases"))
        .hasToString("{\"a\":3,\"b\":4}");
  }

  @Test
  void aPodTakesABuffersRoomAndTheBufferIsRefilled() throws IOException {
    dump +=
        """
        ---
        apiVersion: autoscaling.x-k8s.io/v1beta1
        kind: CapacityBuffer
        metadata: {name: spare, namespace: ml}
        spec: {podTemplateRef: {name: t}, replicas: 1}
        """
            + NODE;
    assertThat(run("explain", "a-1").succeeded())
        .contains("Node a-1 stays.", "kept for capacitybuffer/ml/spare");
    assertThat(run("explain", "spare").succeeded())
        .contains("Request capacitybuffer/ml/spare has room.");

    dump +=
        """
        ---
        apiVersion: v1
        kind: Pod
        metadata: {name: p, namespace: ml}
        spec: {containers: [{name: c, resources: {limits: {nvidia.com/gpu: 8}}}]}
        """;
    JsonNode plan = run("plan", "--output", "json").json();
    assertThat(plan.get("placed").findValuesAsText("code")).containsExactly("FITS_EXISTING_NODE");
    assertThat(plan.get("increases")).hasToString("{\"a\":1}");
  }

  @Test
  void aConsumerIsNotCountedBesideItsStandInAndOneThatRunsIsNotEvicted() throws IOException {
    addRequest("train", ATOMIC, 3, "");
    dump += NODE;
    for (String spec : List.of("nodeName: a-1", "schedulerName: default-scheduler")) {
      dump +=
          """
          ---
          apiVersion: v1
          kind: Pod
          metadata:
            name: %s
            namespace: ml
            annotations:
              autoscaling.x-k8s.io/consume-provisioning-request: train
              cluster-autoscaler.kubernetes.io/safe-to-evict: "true"
          spec: {%s, containers: [{name: c, resources: {limits: {nvidia.com/gpu: 8}}}]}
          """
              .formatted(spec.startsWith("nodeName") ? "running" : "pending", spec);
    }

    assertThat(run("plan", "--output", "json").json().get("increases")).hasToString("{\"a\":2}");
    assertThat(run("explain", "running").succeeded()).contains("It is never evicted");
  }

  @Test
  void explainFindsARequestByAnyFormOfItsName() throws IOException {
    addRequest("train", ATOMIC, 4, "");

    for (String name :
        List.of("train", "ml/train", "ProvisioningRequest/train", "provisioningrequest/ml/train")) {
      assertThat(run("explain", name).succeeded())
          .containsSubsequence(
              "Request provisioningrequest/ml/train waits.",
              "would now buy 4 nodes of group b",
              "4 pods of 8 GPUs");
    }
    assertThat(run("explain", "provisioningrequest/trai").err())
        .contains("asks for no room", "did you mean provisioningrequest/ml/train?");
  }

  private void addRequest(String name, String className, int count, String parameters) {
    dump +=
        """
        ---
        apiVersion: autoscaling.x-k8s.io/v1
        kind: ProvisioningRequest
        metadata: {name: %s, namespace: ml}
        spec:
          provisioningClassName: %s.autoscaling.x-k8s.io
          podSets: [{podTemplateRef: {name: t}, count: %d}]
          parameters: {%s}
        """
            .formatted(name, className, count, parameters);
  }

  private Run run(Object... arguments) throws IOException {
    Path groups =
        Files.writeString(
            folder.resolve("groups.csv"),
            """
            name,cpu_milli,memory_mib,gpus,gpu_model,max_pods,min,max,price_per_hour,boot_s,labels
            a,96000,1024000,8,H100,110,0,3,20,180,topology.kubernetes.io/zone=a
            b,96000,1024000,8,H100,110,0,4,24,180,topology.kubernetes.io/zone=b
            """);
    Path cluster = Files.writeString(folder.resolve("cluster.yaml"), dump);
    return Run.of(
        Stream.concat(Stream.of(arguments), Stream.of("--cluster", cluster, "--groups", groups))
            .toArray());
  }
}
