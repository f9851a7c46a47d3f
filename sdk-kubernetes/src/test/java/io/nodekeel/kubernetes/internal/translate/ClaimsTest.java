package io.nodekeel.kubernetes.internal.translate;

import static io.nodekeel.kubernetes.fixtures.Manifests.UNSCHEDULABLE;
import static io.nodekeel.kubernetes.fixtures.Manifests.annotated;
import static io.nodekeel.kubernetes.fixtures.Manifests.labelled;
import static io.nodekeel.kubernetes.fixtures.Manifests.node;
import static io.nodekeel.kubernetes.fixtures.Manifests.object;
import static io.nodekeel.kubernetes.fixtures.Manifests.on;
import static io.nodekeel.kubernetes.fixtures.Manifests.pod;
import static io.nodekeel.kubernetes.fixtures.Manifests.with;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.kubernetes.fixtures.Scene;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Volumes, and GPUs through Dynamic Resource Allocation. */
class ClaimsTest {
  private static final String ZONE = "topology.kubernetes.io/zone";
  private static final String MOUNTS =
      "spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}";
  private static final String CLAIMS =
      "spec: {resourceClaims: [{name: gpu, resourceClaimName: gpus}]}";
  private static final String TWO_GPUS =
      "exactly: {deviceClassName: gpu.nvidia.com, allocationMode: ExactCount, count: 2}";

  private final Scene scene =
      new Scene()
          .put(
              node("a", labelled(ZONE + ": a")),
              node("b", labelled(ZONE + ": b")),
              node("nowhere"));

  @Test
  void aBoundVolumeConfinesItsPodOnceItIsKnown() {
    assertThat(unevaluated(scene.put(pod("p", UNSCHEDULABLE, MOUNTS))))
        .contains("PersistentVolumeClaim default/data", "not found");
    assertThat(unevaluated(scene.put(claim("volumeName: disk"))))
        .contains("PersistentVolume disk", "not found");

    scene.put(
        volume(
            "spec: {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: "
                + ZONE
                + ", operator: In, values: [a]}]}]}}}"));

    assertThat(unevaluated(scene)).isEmpty();
    assertThat(nodesFor("p")).containsExactly("a");
  }

  @Test
  void aTemplateMeetsADriversZoneLabelWithTheStandardOne() {
    scene.put(
        pod("p", UNSCHEDULABLE, MOUNTS),
        claim("volumeName: disk"),
        volume(
            "spec: {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: topology.gke.io/zone, operator: In, values: [a]}]}]}}}"));

    assertThat(scene.pod("p").shape().selector().matches(Map.of(ZONE, "a"))).isTrue();
    assertThat(scene.pod("p").shape().selector().matches(Map.of(ZONE, "b"))).isFalse();
    assertThat(nodesFor("p")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "topology.gke.io/zone, zone",
    "topology.cinder.csi.openstack.org/zone, zone",
    "topology.rook.io/region, region",
    "topology.csi.vmware.com/k8s-zone, zone",
    "failure-domain.beta.kubernetes.io/zone, zone",
    "failure-domain.beta.kubernetes.io/region, region"
  })
  void aClassMayNameAnyDriversLabel(String key, String level) {
    String standard = "topology.kubernetes.io/" + level;
    scene.put(
        pod("p", UNSCHEDULABLE, MOUNTS),
        claim("storageClassName: fast"),
        storageClass(
            "volumeBindingMode: WaitForFirstConsumer",
            "allowedTopologies: [{matchLabelExpressions: [{key: " + key + ", values: [a]}]}]"),
        node("labelled", labelled(key + ": a")));
    NodeSelector selector = scene.pod("p").shape().selector();

    assertThat(selector.matches(Map.of(standard, "a"))).isTrue();
    assertThat(selector.matches(Map.of(standard, "b"))).isFalse();
    assertThat(selector.matches(Map.of(standard, "a", key, "b"))).isFalse();
    assertThat(scene.admits("labelled", "p")).isTrue();
    assertThat(scene.admits("a", "p")).isFalse();
  }

  @Test
  void aPodsOwnSelectorMayNameAWellKnownDriversLabel() {
    scene.put(
        pod("known", UNSCHEDULABLE, "spec: {nodeSelector: {topology.ebs.csi.aws.com/zone: a}}"),
        pod("typo", UNSCHEDULABLE, "spec: {nodeSelector: {topology.k8s.io/zone: a}}"),
        pod(
            "avoids",
            UNSCHEDULABLE,
            "spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: topology.gke.io/zone, operator: NotIn, values: [a]}]}]}}}}"));

    assertThat(scene.pod("known").shape().selector().matches(Map.of(ZONE, "a"))).isTrue();
    assertThat(scene.pod("typo").shape().selector().matches(Map.of(ZONE, "a"))).isFalse();
    assertThat(scene.pod("avoids").shape().selector().matches(Map.of(ZONE, "a"))).isFalse();
    assertThat(scene.pod("avoids").shape().selector().matches(Map.of(ZONE, "b"))).isTrue();
    assertThat(nodesFor("known")).isEmpty();
    assertThat(nodesFor("avoids")).containsExactly("a", "b", "nowhere");
  }

  @Test
  void manyZonalVolumesConfineAPodToTheZoneThatTheyShare() {
    List<String> mounts = new ArrayList<>();
    for (int i = 0; i < 40; i++) {
      String name = "disk-" + i;
      mounts.add("{name: %s, persistentVolumeClaim: {claimName: %s}}".formatted(name, name));
      scene.put(
          object("v1", "PersistentVolumeClaim", name, "spec: {volumeName: " + name + "}"),
          object(
              "v1",
              "PersistentVolume",
              name,
              labelled(ZONE + ": a__z" + i),
              "spec: {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: topology.gke.io/zone, operator: In, values: [z%s]}]}, {matchExpressions: [{key: %s, operator: In, values: [a]}]}]}}}"
                  .formatted(i, ZONE)));
    }

    scene.put(pod("p", UNSCHEDULABLE, "spec: {volumes: " + mounts + "}"));

    assertThat(nodesFor("p")).containsExactly("a");
  }

  @Test
  void zoneLabelsOnAVolumeBindOnlyNodesThatHaveAZone() {
    scene.put(
        pod("p", UNSCHEDULABLE, MOUNTS),
        claim("volumeName: disk"),
        volume(labelled(ZONE + ": b__c")));

    assertThat(nodesFor("p")).containsExactly("b", "nowhere");
  }

  @Test
  void anUnboundClaimGoesByItsClass() {
    scene.put(pod("p", UNSCHEDULABLE, MOUNTS), claim("storageClassName: fast"));
    assertThat(unevaluated(scene)).contains("StorageClass fast");

    assertThat(
            scene
                .put(storageClass("volumeBindingMode: Immediate"))
                .pod("p")
                .hindrance()
                .orElseThrow())
        .contains("no volume yet");

    String waits = "volumeBindingMode: WaitForFirstConsumer";
    assertThat(
            unevaluated(
                scene.put(storageClass(waits, "provisioner: kubernetes.io/no-provisioner"))))
        .contains("by hand");

    scene.put(
        storageClass(
            waits,
            "allowedTopologies: [{matchLabelExpressions: [{key: " + ZONE + ", values: [b]}]}]"));
    assertThat(scene.pod("p").hindrance()).isEmpty();
    assertThat(nodesFor("p")).containsExactly("b");

    scene.put(
        with(
            claim("storageClassName: fast"), annotated("volume.kubernetes.io/selected-node", "a")));
    assertThat(nodesFor("p")).containsExactly("a");
  }

  @Test
  void anEphemeralVolumeHasAClaimNamedAfterItsPod() {
    assertThat(
            unevaluated(
                scene.put(
                    pod("p", UNSCHEDULABLE, "spec: {volumes: [{name: scratch, ephemeral: {}}]}"))))
        .contains("default/p-scratch");
  }

  @Test
  void aClaimForOnePodHindersTheNextUntilTheFirstIsGone() {
    scene.put(
        claim("volumeName: disk, accessModes: [ReadWriteOncePod]"),
        volume(""),
        pod("first", on("a"), MOUNTS),
        pod("p", UNSCHEDULABLE, MOUNTS));
    assertThat(scene.pod("p").hindrance().orElseThrow()).contains("default/first");

    assertThat(scene.delete(pod("first")).pod("p").hindrance()).isEmpty();
  }

  @Test
  void aClaimGoesByItsTemplateUntilItIsMade() {
    String fromTemplate = "spec: {resourceClaims: [{name: gpu, resourceClaimTemplateName: t}]}";
    assertThat(unevaluated(scene.put(pod("p", UNSCHEDULABLE, fromTemplate))))
        .contains("ResourceClaimTemplate default/t");

    scene.put(
        object(
            "resource.k8s.io/v1",
            "ResourceClaimTemplate",
            "t",
            "spec: {spec: {devices: {requests: [{name: r, exactly: {deviceClassName: gpu.nvidia.com}}]}}}"));
    assertThat(scene.pod("p").shape().gpus().devices()).isEqualTo(1);

    scene.put(
        pod(
            "p",
            UNSCHEDULABLE,
            fromTemplate,
            "status: {resourceClaimStatuses: [{name: gpu, resourceClaimName: gpus}]}"),
        gpus("v1", TWO_GPUS));

    assertThat(unevaluated(scene)).isEmpty();
    assertThat(scene.pod("p").shape().gpus())
        .isEqualTo(GpuRequest.whole(2).ofResource(GpuRequest.DRA));
  }

  @Test
  void anOlderVersionOfAClaimIsRead() {
    scene.put(
        pod("p", UNSCHEDULABLE, CLAIMS),
        gpus("v1beta1", "deviceClassName: gpu.nvidia.com, allocationMode: ExactCount, count: 3"));

    assertThat(scene.pod("p").shape().gpus().devices()).isEqualTo(3);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "exactly: {deviceClassName: nic.example.com, allocationMode: ExactCount, count: 1}",
        "exactly: {deviceClassName: gpu.nvidia.com, allocationMode: All}",
        "exactly: {deviceClassName: gpu.nvidia.com, allocationMode: ExactCount, count: 1, selectors: [{cel: {expression: 'false'}}]}",
        "firstAvailable: [{name: two, deviceClassName: gpu.nvidia.com, count: 2}, {name: one, deviceClassName: gpu.nvidia.com}]"
      })
  void aClaimForMoreThanACountNeedsItsClass(String request) {
    assertThat(unevaluated(scene.put(pod("p", UNSCHEDULABLE, CLAIMS), gpus("v1", request))))
        .contains("DeviceClass", "not found");
  }

  @Test
  void aSharedClaimIsChargedOnce() {
    scene.put(gpus("v1", TWO_GPUS), pod("p", on("a"), CLAIMS), pod("q", on("a"), CLAIMS));

    assertThat(scene.node("a").pods())
        .extracting(pod -> pod.shape().gpus().devices())
        .containsExactly(2, 0);
  }

  private static String unevaluated(Scene scene) {
    return scene.pod("p").shape().unevaluatedConstraint().orElse("");
  }

  private List<String> nodesFor(String pod) {
    return Stream.of("a", "b", "nowhere").filter(node -> scene.admits(node, pod)).toList();
  }

  private static GenericKubernetesResource claim(String spec) {
    return object("v1", "PersistentVolumeClaim", "data", "spec: {" + spec + "}");
  }

  private static GenericKubernetesResource volume(String piece) {
    return object("v1", "PersistentVolume", "disk", "spec: {}", piece);
  }

  private static GenericKubernetesResource storageClass(String... pieces) {
    return object("storage.k8s.io/v1", "StorageClass", "fast", pieces);
  }

  private static GenericKubernetesResource gpus(String version, String request) {
    return object(
        "resource.k8s.io/" + version,
        "ResourceClaim",
        "gpus",
        "spec: {devices: {requests: [{name: r, " + request + "}]}}");
  }
}
