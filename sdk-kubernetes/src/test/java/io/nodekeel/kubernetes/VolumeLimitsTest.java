package io.nodekeel.kubernetes;

import static io.nodekeel.kubernetes.fixtures.Manifests.UNSCHEDULABLE;
import static io.nodekeel.kubernetes.fixtures.Manifests.node;
import static io.nodekeel.kubernetes.fixtures.Manifests.object;
import static io.nodekeel.kubernetes.fixtures.Manifests.on;
import static io.nodekeel.kubernetes.fixtures.Manifests.ownedBy;
import static io.nodekeel.kubernetes.fixtures.Manifests.pod;
import static io.nodekeel.kubernetes.fixtures.Manifests.with;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.kubernetes.fixtures.OneGroup;
import io.nodekeel.kubernetes.fixtures.Scene;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What is bought, and what may go, when nodes can attach only so many volumes. */
class VolumeLimitsTest {
  private static final String DRIVER = "pd.csi.storage.gke.io";
  private static final String STORAGE = "storage.k8s.io/v1";

  private final OneGroup cluster =
      new OneGroup(NodeShape.builder(Resources.ofMib(16_000, 64 << 10)).build())
          .put(
              object(
                  STORAGE,
                  "StorageClass",
                  "disks",
                  "provisioner: " + DRIVER,
                  "volumeBindingMode: WaitForFirstConsumer"));

  @Test
  void newNodesHaveTheLimitOfTheGroupsNodes() {
    limited("a", 2);
    IntStream.range(0, 7)
        .forEach(i -> cluster.put(unbound("d" + i), mounting("p" + i, UNSCHEDULABLE, "d" + i)));

    assertThat(cluster.bought()).isEqualTo(3);
  }

  @Test
  void aDeclaredLimitHoldsFromZero() {
    cluster.put(unbound("d0"), unbound("d1"), mounting("p", UNSCHEDULABLE, "d0", "d1"));
    assertThat(cluster.bought()).isEqualTo(1);

    cluster.set("groups.g.template.volume-limits", DRIVER + "=1");
    assertThat(cluster.whyWaiting("p")).contains("too little room for volumes of " + DRIVER);
  }

  @Test
  void aVolumeThatSeveralPodsUseCountsOnce() {
    limited("a", 1);
    bound("shared");
    cluster.put(mounting("running", on("a"), "shared"), mounting("p", UNSCHEDULABLE, "shared"));

    assertThat(cluster.bought()).isZero();
    assertThat(cluster.plan().assignments()).hasSize(1);
  }

  @Test
  void aVolumeThatIsStillAttachedTakesItsPlaceButOnlyOnce() {
    limited("a", 2);
    bound("used");
    bound("left");
    cluster.put(
        mounting("running", on("a"), "used"),
        attachment("used"),
        unbound("new"),
        mounting("p", UNSCHEDULABLE, "new"));
    assertThat(cluster.bought()).isZero();

    assertThat(cluster.put(attachment("left")).bought()).isEqualTo(1);
  }

  @Test
  void aPodMovesOnlyWhereItsVolumeCanBeAttached() {
    limited("a", 1);
    limited("b", 1);
    bound("first");
    bound("second");
    cluster.put(
        mounting("movable", on("a"), "first"),
        with(mounting("fixed", on("b"), "second"), ownedBy("Job")));
    assertThat(cluster.removed()).isEmpty();

    limited("b", 2);
    assertThat(cluster.removed()).containsExactly("a");
  }

  @Test
  void podsWithVolumesOfTheirOwnKeepOneShape() {
    Scene scene =
        new Scene()
            .put(
                object(
                    STORAGE,
                    "StorageClass",
                    "disks",
                    "provisioner: " + DRIVER,
                    "volumeBindingMode: WaitForFirstConsumer"),
                limits("a", 2),
                unbound("d0"),
                unbound("d1"),
                mounting("p0", UNSCHEDULABLE, "d0"),
                mounting("p1", UNSCHEDULABLE, "d1"));
    assertThat(scene.pod("p0").shape()).isSameAs(scene.pod("p1").shape());

    scene.put(mounting("p2", UNSCHEDULABLE, "d1"));
    assertThat(scene.pod("p1").shape()).isNotEqualTo(scene.pod("p0").shape());
    assertThat(scene.delete(limits("a", 2)).pod("p1").shape().volumes()).isEmpty();
  }

  private void limited(String node, int count) {
    cluster.put(node(node), limits(node, count));
  }

  private static GenericKubernetesResource limits(String node, int count) {
    return object(
        STORAGE,
        "CSINode",
        node,
        "spec: {drivers: [{name: %s, allocatable: {count: %s}}]}".formatted(DRIVER, count));
  }

  private void bound(String name) {
    cluster.put(
        with(unbound(name), "spec: {volumeName: %s}".formatted(name)),
        object(
            "v1",
            "PersistentVolume",
            name,
            "spec: {csi: {driver: %s, volumeHandle: %s}}".formatted(DRIVER, name)));
  }

  private static GenericKubernetesResource unbound(String name) {
    return object(
        "v1",
        "PersistentVolumeClaim",
        name,
        "spec: {storageClassName: disks, accessModes: [ReadWriteOnce]}");
  }

  private static GenericKubernetesResource attachment(String volume) {
    return object(
        STORAGE,
        "VolumeAttachment",
        volume,
        "spec: {nodeName: a, attacher: %s, source: {persistentVolumeName: %s}}"
            .formatted(DRIVER, volume));
  }

  private static GenericKubernetesResource mounting(String name, String where, String... claims) {
    return pod(
        name,
        where,
        "spec: {volumes: %s}"
            .formatted(
                Stream.of(claims)
                    .map(
                        claim ->
                            "{name: %s, persistentVolumeClaim: {claimName: %s}}"
                                .formatted(claim, claim))
                    .toList()));
  }
}
