package io.nodekeel.kubernetes.internal.autoscaling;

import static io.nodekeel.kubernetes.fixtures.Manifests.object;
import static io.nodekeel.kubernetes.fixtures.Manifests.pod;
import static io.nodekeel.kubernetes.fixtures.Manifests.with;
import static io.nodekeel.kubernetes.fixtures.Requests.buffer;
import static io.nodekeel.kubernetes.fixtures.Requests.conditions;
import static io.nodekeel.kubernetes.fixtures.Requests.podsOf;
import static io.nodekeel.kubernetes.fixtures.Requests.template;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.kubernetes.fixtures.Scene;
import io.nodekeel.kubernetes.internal.source.StatusUpdate;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The size and the status of a CapacityBuffer. */
class CapacityBufferTest {
  private static final String LIMITS = "cpu: 1500m, memory: 1Gi, nvidia.com/gpu: '2'";
  private static final String OF_WEB = "scalableRef: {apiGroup: apps, kind: Deployment, name: web}";

  private final Scene scene =
      new Scene()
          .put(
              template("t", LIMITS, "metadata: {generation: 3}"),
              workload("apps/v1", "Deployment", "replicas: 11"),
              workload("apps/v1", "StatefulSet", "serviceName: web"),
              workload("batch/v1", "Job", "parallelism: 6"));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          3 | podTemplateRef: {name: t}, replicas: 3
          2 | podTemplateRef: {name: t}, replicas: 3, limits: {cpu: 4, example.com/other: 0}
          3 | podTemplateRef: {name: t}, limits: {nvidia.com/gpu: 7, memory: 5Gi}
          0 | podTemplateRef: {name: t}, replicas: 0
          3 | scalableRef: {apiGroup: apps, kind: Deployment, name: web}, percentage: 20
          5 | scalableRef: {apiGroup: apps, kind: Deployment, name: web}, percentage: 20, replicas: 5
          1 | scalableRef: {apiGroup: apps, kind: Deployment, name: web}, percentage: 50, limits: {memory: 1Gi}
          2 | scalableRef: {kind: StatefulSet, name: web}, percentage: 200
          3 | scalableRef: {apiGroup: batch, kind: Job, name: web}, percentage: 50
          0 | podTemplateRef: {name: t}, replicas: 3, provisioningStrategy: example.com/standby
          """)
  void itsSize(int pods, String spec) {
    scene.put(buffer("b", spec));

    assertThat(standIns())
        .hasSize(pods)
        .allMatch(pod -> pod.hindrance().isEmpty() && pod.shape().gpus().devices() == 2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          podTemplateRef: {name: x}, replicas: 1 | PodTemplateNotFound | PodTemplate default/x was not found
          scalableRef: {kind: ReplicaSet, name: x}, replicas: 1 | ScalableRefNotFound | ReplicaSet default/x was not found
          scalableRef: {apiGroup: batch.volcano.sh, kind: Job, name: web}, replicas: 1 | ResolutionFailed | names a Job.batch.volcano.sh
          scalableRef: {kind: Deployment, name: web} | ResolutionFailed | it needs spec.replicas
          replicas: 1 | ResolutionFailed | either spec.podTemplateRef or spec.scalableRef
          podTemplateRef: {name: t}, limits: {amd.com/gpu: 8} | ResolutionFailed | none of the resources in spec.limits
          podTemplateRef: {name: t}, limits: {cpu: -1} | ResolutionFailed | spec.limits.cpu is negative
          podTemplateRef: {name: t}, limits: {cpu: 1E} | ResolutionFailed | the most is 16384
          podTemplateRef: {name: empty}, replicas: 1 | ResolutionFailed | has no containers
          """)
  void oneThatCannotBeResolvedSaysWhy(String spec, String reason, String cause) {
    scene.put(object("v1", "PodTemplate", "empty"), buffer("b", spec));

    assertThat(standIns())
        .singleElement()
        .satisfies(pod -> assertThat(pod.hindrance().orElseThrow()).contains(cause));
    assertThat(conditions(updates(Reason.Code.POD_HINDERED).get(0).status()))
        .containsExactly(
            "ReadyForProvisioning=False " + reason + ": Why.",
            "Provisioning=False NotReadyForProvisioning: Why.");
  }

  @Test
  void itFollowsItsWorkloadWhateverThePriorityOfThat() {
    scene.put(buffer("b", OF_WEB + ", percentage: 10"));
    assertThat(standIns()).hasSize(2);

    scene.put(
        with(
            workload("apps/v1", "Deployment", "replicas: 40"),
            "spec: {template: {spec: {priority: -99}}}"));
    assertThat(standIns()).hasSize(4).allMatch(pod -> pod.hindrance().isEmpty());
  }

  @Test
  void itsStatusIsWrittenOnlyWhenItChanges() {
    GenericKubernetesResource buffer = buffer("b", "podTemplateRef: {name: t}, replicas: 2");
    scene.put(buffer);
    Map<String, ?> status = updates(Reason.Code.NODE_ON_ITS_WAY).get(0).status();

    assertThat(Map.<String, Object>copyOf(status))
        .containsEntry("replicas", 2)
        .containsEntry("podTemplateRef", Map.of("name", "t"))
        .containsEntry("podTemplateGeneration", 3L);
    assertThat(conditions(status)).contains("Provisioning=False RequiresNewCapacity: Why.");

    buffer.setAdditionalProperty("status", status);
    scene.put(buffer);
    assertThat(updates(Reason.Code.NODE_ON_ITS_WAY)).isEmpty();
    assertThat(conditions(updates(Reason.Code.FITS_EXISTING_NODE).get(0).status()))
        .contains("Provisioning=True FitsExistingCapacity: Why.");

    scene.put(with(buffer, "spec: {replicas: 0}"));
    assertThat(conditions(updates(Reason.Code.OTHER).get(0).status()))
        .contains("Provisioning=False BufferEmpty: It asks for no pods.");
  }

  private static GenericKubernetesResource workload(String apiVersion, String kind, String spec) {
    return object(
        apiVersion, kind, "web", "spec: {%s, template: %s}".formatted(spec, podsOf(LIMITS)));
  }

  private List<Pod> standIns() {
    return scene.state().capacityRequests().stream().flatMap(each -> each.pods().stream()).toList();
  }

  private List<StatusUpdate> updates(Reason.Code answer) {
    return scene.view.statusUpdates(
        scene.state().capacityRequests(),
        Map.of("capacitybuffer/default/b", Reason.of(answer, "Why.")));
  }
}
