package io.nodekeel.kubernetes;

import static io.nodekeel.kubernetes.fixtures.DraManifests.CHANNEL_CLASS;
import static io.nodekeel.kubernetes.fixtures.DraManifests.GPU_CLASS;
import static io.nodekeel.kubernetes.fixtures.DraManifests.MIG_CLASS;
import static io.nodekeel.kubernetes.fixtures.DraManifests.NET;
import static io.nodekeel.kubernetes.fixtures.DraManifests.NIC_CLASS;
import static io.nodekeel.kubernetes.fixtures.DraManifests.NVIDIA;
import static io.nodekeel.kubernetes.fixtures.DraManifests.NVLINK;
import static io.nodekeel.kubernetes.fixtures.DraManifests.V1;
import static io.nodekeel.kubernetes.fixtures.DraManifests.allocated;
import static io.nodekeel.kubernetes.fixtures.DraManifests.channel;
import static io.nodekeel.kubernetes.fixtures.DraManifests.claim;
import static io.nodekeel.kubernetes.fixtures.DraManifests.claiming;
import static io.nodekeel.kubernetes.fixtures.DraManifests.classes;
import static io.nodekeel.kubernetes.fixtures.DraManifests.deviceClass;
import static io.nodekeel.kubernetes.fixtures.DraManifests.dynamicMig;
import static io.nodekeel.kubernetes.fixtures.DraManifests.exactly;
import static io.nodekeel.kubernetes.fixtures.DraManifests.extendedGpuClass;
import static io.nodekeel.kubernetes.fixtures.DraManifests.gpu;
import static io.nodekeel.kubernetes.fixtures.DraManifests.gpus;
import static io.nodekeel.kubernetes.fixtures.DraManifests.mig;
import static io.nodekeel.kubernetes.fixtures.DraManifests.selecting;
import static io.nodekeel.kubernetes.fixtures.DraManifests.sharedNic;
import static io.nodekeel.kubernetes.fixtures.DraManifests.slice;
import static io.nodekeel.kubernetes.fixtures.Manifests.UNSCHEDULABLE;
import static io.nodekeel.kubernetes.fixtures.Manifests.annotated;
import static io.nodekeel.kubernetes.fixtures.Manifests.asking;
import static io.nodekeel.kubernetes.fixtures.Manifests.labelled;
import static io.nodekeel.kubernetes.fixtures.Manifests.node;
import static io.nodekeel.kubernetes.fixtures.Manifests.object;
import static io.nodekeel.kubernetes.fixtures.Manifests.offering;
import static io.nodekeel.kubernetes.fixtures.Manifests.on;
import static io.nodekeel.kubernetes.fixtures.Manifests.ownedBy;
import static io.nodekeel.kubernetes.fixtures.Manifests.pod;
import static io.nodekeel.kubernetes.fixtures.Manifests.with;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.policy.Assignment;
import io.nodekeel.kubernetes.fixtures.DraManifests;
import io.nodekeel.kubernetes.fixtures.Manifests;
import io.nodekeel.kubernetes.fixtures.OneGroup;
import io.nodekeel.kubernetes.fixtures.Scene;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What is bought, and what may go, for pods that claim devices. */
class DeviceClaimsTest {
  private static final String ONE_GPU = exactly(GPU_CLASS, "");
  private static final String LARGE =
      "device.capacity['gpu.nvidia.com'].memory.compareTo(quantity('70Gi')) >= 0";
  private static final String CLIQUE = "nvidia.com/gpu.clique";
  private static final NodeShape MACHINE =
      NodeShape.builder(Resources.ofMib(16_000, 64 << 10)).build();
  private static final NodeShape COUNTED =
      MACHINE.toBuilder().gpus(8).gpuResource(GpuRequest.DRA).build();

  private final OneGroup cluster = new OneGroup(COUNTED).put(classes());

  @ParameterizedTest
  @ValueSource(
      strings = {
        "exactly: {deviceClassName: gpu.nvidia.com, allocationMode: All}",
        "firstAvailable: [{name: eight, deviceClassName: gpu.nvidia.com, count: 8}]"
      })
  void whatIsInUseComesFromTheAllocation(String request) {
    cluster.put(
        node("a"),
        slice("a", NVIDIA, gpus(8)),
        claim(
            "all", "requests: [{name: r, " + request + "}]", allocated("a", NVIDIA, "", names(8))),
        pod("running", on("a"), claiming("all")));

    assertThat(pend(1, ONE_GPU).bought()).isEqualTo(1);
  }

  @Test
  void aNodeWithOnlyMigInstancesHasNoWholeGpu() {
    cluster.put(node("a"), slice("a", NVIDIA, migInstances(0, 8)));

    assertThat(pend(1, ONE_GPU).plan().assignments()).noneMatch(DeviceClaimsTest::isOnExistingNode);
    assertThat(pend(1, exactly(MIG_CLASS, "")).plan().assignments())
        .singleElement()
        .matches(DeviceClaimsTest::isOnExistingNode);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void freeMigInstancesAndTwinsAreNoWholeGpus(boolean mig) {
    List<String> devices = new ArrayList<>(gpus(mig ? 4 : 8));
    List<String> taken = names(devices.size());
    devices.addAll(
        mig ? migInstances(4, 8) : IntStream.range(0, 8).mapToObj(DraManifests::vfio).toList());
    cluster.put(
        node("a"),
        slice("a", NVIDIA, devices),
        claim("all", ONE_GPU, allocated("a", NVIDIA, "", taken)),
        pod("running", on("a"), claiming("all")));

    assertThat(pend(1, ONE_GPU).bought()).isEqualTo(1);
  }

  @Test
  void lostGpusServeNoClaimAndAreNotExpectedOnNewNodes() {
    cluster.put(
        node("a"),
        slice("a", NVIDIA, tainted("{key: gpu.nvidia.com/gpu-lost, effect: NoSchedule}")));
    assertThat(pend(1, ONE_GPU).bought()).isEqualTo(1);

    cluster.put(slice("a", NVIDIA, tainted("{key: gpu.nvidia.com/unmonitored, effect: None}")));
    assertThat(cluster.bought()).isZero();
  }

  @Test
  void theSelectorsOfTheClassCount() {
    cluster.put(
        deviceClass("large-gpu", LARGE),
        node("a"),
        slice("a", NVIDIA, IntStream.range(0, 8).mapToObj(i -> gpu(i, "24Gi", "")).toList()));

    assertThat(pend(1, exactly("large-gpu", "")).whyWaiting("p0"))
        .contains("1 of class large-gpu", "too little of the devices that it claims");
    assertThat(cluster.bought()).isZero();
  }

  @Test
  void adminAccessTakesNothing() {
    cluster.put(
        node("a"),
        slice("a", NVIDIA, gpus(8)),
        claim(
            "watch",
            exactly(GPU_CLASS, "allocationMode: All, adminAccess: true"),
            allocated("a", NVIDIA, "adminAccess: true", names(8))),
        pod("monitor", on("a"), claiming("watch")));

    assertThat(pend(8, ONE_GPU).bought()).isZero();
    assertThat(pend(9, ONE_GPU).bought()).isEqualTo(1);
  }

  @Test
  void aTemplateThatOnlyCountsItsGpusGoesByTypeAndMemory() {
    cluster
        .put(deviceClass("gpu.amd.com", "device.driver == 'gpu.amd.com'"))
        .set("groups.g.template.gpu-memory-mib", 81559);

    assertThat(pend(9, exactly(GPU_CLASS, selecting(LARGE))).bought()).isEqualTo(2);
    assertThat(pend(9, exactly("gpu.amd.com", "")).bought()).isEqualTo(2);
    assertThat(pend(9, exactly(MIG_CLASS, "")).bought()).isZero();
    assertThat(
            pend(
                    9,
                    exactly(
                        GPU_CLASS,
                        selecting("device.attributes['gpu.nvidia.com'].brand == 'Nvidia'")))
                .whyWaiting("p0"))
        .contains("cannot be evaluated", "brand");
  }

  @Test
  void declaredDevicesOfAnyDriverLetAGroupGrowFromZero() {
    OneGroup tpus =
        new OneGroup(MACHINE)
            .put(
                deviceClass(
                    "tpu",
                    "device.driver == 'tpu.google.com' && device.attributes['tpu.google.com'].tpuGen == 'v6e'"))
            .set("groups.g.template.devices", List.of("4 tpu.google.com tpuGen=v6e index={i}"));

    assertThat(pend(tpus, 3, exactly("tpu", "allocationMode: All")).bought()).isEqualTo(3);
  }

  @Test
  void aPodThatNamesOneGpuGetsNoNewNode() {
    cluster.put(
        node("a"),
        slice("a", NVIDIA, gpus(8)),
        claim("held", ONE_GPU, allocated("a", NVIDIA, "", names(1))));

    assertThat(
            pend(
                    1,
                    exactly(
                        GPU_CLASS,
                        selecting("device.attributes['gpu.nvidia.com'].uuid == 'GPU-0'")))
                .bought())
        .isZero();
    assertThat(cluster.whyWaiting("p0")).contains("too little of the devices");
  }

  @ParameterizedTest
  @CsvSource({
    "matchAttribute, 2, 8, 1",
    "matchAttribute, 3, 8, 0",
    "distinctAttribute, 4, 4, 1",
    "distinctAttribute, 5, 1, 0"
  })
  void constraintsGoByTheValuesOfAttributes(String constraint, int count, int pods, int bought) {
    cluster.put(node("a"), slice("a", NVIDIA, gpus(8)));

    pend(
        pods,
        exactly(GPU_CLASS, "count: " + count)
            + ", constraints: [{"
            + constraint
            + ": resource.kubernetes.io/pcieRoot}]");

    assertThat(cluster.bought()).isEqualTo(bought);
    assertThat(cluster.plan().assignments()).hasSize(bought == 0 ? 0 : pods);
  }

  @Test
  void aLaterAlternativeMayAskForAll() {
    cluster.put(node("a"), slice("a", NVIDIA, gpus(8)));

    pend(
        2,
        "requests: [{name: r, firstAvailable: [{name: a, deviceClassName: mig.nvidia.com}, {name: b, deviceClassName: gpu.nvidia.com, allocationMode: All}]}]");

    assertThat(cluster.bought()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void partitionsOverlapWhereverTheirCountersAreListed(boolean inOwnSlice) {
    GenericKubernetesResource both = dynamicMig("a", 8);
    cluster.put(node("a"), both);
    if (inOwnSlice) {
      String two = "spec: {pool: {resourceSliceCount: 2}}";
      cluster.put(
          with(both, two, "spec: {sharedCounters: []}"),
          with(both, two, "metadata: {name: counters}", "spec: {devices: []}"));
    }
    String halves =
        exactly(
                MIG_CLASS,
                "count: 2, "
                    + selecting("device.attributes['gpu.nvidia.com'].profile == '2g.20gb'"))
            + ", constraints: [{matchAttribute: gpu.nvidia.com/parentUUID}]";
    cluster.put(
        claim(
            "small",
            exactly(MIG_CLASS, ""),
            allocated("a", NVIDIA, "", List.of("gpu-0-mig-1g-0"))));

    assertThat(pend(7, halves).bought()).isZero();
    assertThat(pend(8, halves).bought()).isEqualTo(1);
    assertThat(pend(16, ONE_GPU).bought()).isEqualTo(2);
  }

  @Test
  void sharesAreRoundedUpAndAddedOnEachDevice() {
    String policy = "default: 10G, validRange: {min: 10G, step: 20G}";
    OneGroup nics =
        new OneGroup(MACHINE)
            .put(classes())
            .put(
                node("a"),
                slice("a", NET, List.of(sharedNic(0, policy), sharedNic(1, policy))),
                claim(
                    "held",
                    exactly(NIC_CLASS, ""),
                    allocated(
                        "a",
                        NET,
                        "shareID: x, consumedCapacity: {bandwidth: 90G}",
                        List.of("nic-0"))));
    String thirty = exactly(NIC_CLASS, "capacity: {requests: {bandwidth: 11G}}");

    assertThat(pend(nics, 3, thirty).bought()).isZero();
    assertThat(pend(nics, 9, thirty).bought()).isEqualTo(1);
    assertThat(pend(nics, 10, thirty).bought()).isEqualTo(2);
  }

  @Test
  void aPoolCountsOnlyOnceItsLatestGenerationIsComplete() {
    String second = "spec: {pool: {generation: 2, resourceSliceCount: 2}}";
    Scene scene =
        new Scene()
            .put(
                node("a"),
                slice("a", NVIDIA, gpus(8)),
                slice("a", NVIDIA, gpus(2), "metadata: {name: new}", second));
    assertThat(scene.node("a").shape().devices()).isEmpty();

    scene.put(slice("a", NVIDIA, List.of(gpu(2, "1Gi", "")), "metadata: {name: more}", second));

    assertThat(scene.node("a").shape().gpus()).isEqualTo(3);
    assertThat(scene.node("a").shape().gpuResource()).isEqualTo(GpuRequest.DRA);
  }

  @Test
  void olderVersionsOfTheApiAreRead() {
    String old = "resource.k8s.io/v1beta1";
    cluster.put(
        node("a"),
        object(
            old,
            "ResourceSlice",
            "a",
            "spec: {nodeName: a, driver: gpu.nvidia.com, pool: {name: a, resourceSliceCount: 1}, devices: %s}"
                .formatted(
                    IntStream.range(0, 8)
                        .mapToObj(
                            i -> "{name: d" + i + ", basic: {attributes: {type: {string: gpu}}}}")
                        .toList())),
        object(
            old,
            "ResourceClaim",
            "c",
            "spec: {devices: {requests: [{name: r, deviceClassName: gpu.nvidia.com, count: 8}]}}"),
        pod("p", UNSCHEDULABLE, claiming("c")));

    assertThat(cluster.plan().assignments())
        .singleElement()
        .matches(DeviceClaimsTest::isOnExistingNode);
  }

  @Test
  void podsThatShareAClaimGetOneNodeAndItsDevicesOnce() {
    cluster.put(claim("shared", exactly(GPU_CLASS, "count: 8")));
    IntStream.range(0, 3)
        .forEach(
            i -> cluster.put(pod("p" + i, UNSCHEDULABLE, claiming("shared"), asking("cpu: '6'"))));

    assertThat(cluster.bought()).isEqualTo(1);
    assertThat(cluster.plan().assignments()).hasSize(2);
  }

  @Test
  void anAllocatedClaimConfinesAFurtherPodToItsNode() {
    cluster.put(
        node("a"),
        slice("a", NVIDIA, gpus(8)),
        claim("shared", ONE_GPU, allocated("a", NVIDIA, "", names(8))),
        pod("running", on("a"), claiming("shared")),
        pod("p", UNSCHEDULABLE, claiming("shared")));
    assertThat(cluster.plan().assignments())
        .singleElement()
        .matches(DeviceClaimsTest::isOnExistingNode);

    cluster.put(pod("p", UNSCHEDULABLE, claiming("shared"), asking("cpu: '16'")));
    assertThat(cluster.bought()).isZero();
    assertThat(cluster.plan().assignments()).isEmpty();
  }

  @Test
  void anExtendedResourceIsServedByDevicesAndCountedOnce() {
    String four = asking("nvidia.com/gpu: 4");
    cluster.put(
        extendedGpuClass(),
        node("a"),
        slice("a", NVIDIA, gpus(8)),
        claim("made", ONE_GPU, allocated("a", NVIDIA, "", names(4))),
        pod(
            "running",
            on("a"),
            four,
            "status: {extendedResourceClaimStatus: {resourceClaimName: made}}"),
        pod("p", UNSCHEDULABLE, four));
    assertThat(cluster.bought()).isZero();

    cluster.put(
        pod("q", UNSCHEDULABLE, asking("deviceclass.resource.kubernetes.io/gpu.nvidia.com: 1")));
    assertThat(cluster.bought()).isEqualTo(1);
  }

  @Test
  void aDaemonSetsClaimIsTakenOffNewNodes() {
    cluster.put(
        object(
            V1, "ResourceClaimTemplate", "one", "spec: {spec: {devices: {%s}}}".formatted(ONE_GPU)),
        object(
            "apps/v1",
            "DaemonSet",
            "probe",
            "spec: {template: {spec: {containers: [{name: main}], resourceClaims: [{name: c, resourceClaimTemplateName: one}]}}}"));

    assertThat(pend(7, ONE_GPU).bought()).isEqualTo(1);
    assertThat(pend(8, ONE_GPU).bought()).isEqualTo(2);
  }

  @Test
  void aDeviceThatSeveralNodesReachIsNotGuessedAt() {
    cluster.put(
        slice("fabric", NET, List.of("{name: link}"), "spec: {nodeName: '', allNodes: true}"));

    assertThat(pend(1, exactly(NIC_CLASS, "")).whyWaiting("p0"))
        .contains("cannot be evaluated", "dra.net/fabric");
    assertThat(pend(1, ONE_GPU).bought()).isEqualTo(1);
  }

  @Test
  void withoutDeviceClassesOnlyANumberOfGpusIsUnderstood() {
    OneGroup classless = new OneGroup(COUNTED).put(node("a"), slice("a", NVIDIA, gpus(8)));

    assertThat(pend(classless, 9, ONE_GPU).bought()).isEqualTo(1);
    assertThat(pend(classless, 9, exactly(GPU_CLASS, selecting(LARGE))).whyWaiting("p0"))
        .contains("DeviceClass gpu.nvidia.com, which was not found");
    assertThat(pend(1, exactly("other-gpu", "")).whyWaiting("p0"))
        .contains("DeviceClass other-gpu");
  }

  @Test
  void aPodMovesOnlyWhereItsClaimsCanBeAllocated() {
    running(
        "a",
        "small",
        exactly(GPU_CLASS, "count: 2")
            + ", constraints: [{matchAttribute: resource.kubernetes.io/pcieRoot}]",
        names(2));
    running("b", "fixed", ONE_GPU, List.of("gpu-0", "gpu-2", "gpu-4", "gpu-6"), ownedBy("Job"));
    assertThat(cluster.removed()).isEmpty();

    running("b", "fixed", ONE_GPU, names(4), ownedBy("Job"));
    assertThat(cluster.removed()).containsExactly("a");
  }

  @Test
  void aPodDoesNotMoveIfItsSelectorFailsOnAnyNode() {
    running(
        "a",
        "picky",
        exactly(GPU_CLASS, selecting("device.attributes['gpu.nvidia.com'].uuid != ''")),
        names(1));
    running("b", "fixed", ONE_GPU, names(4), ownedBy("Job"));
    assertThat(cluster.removed()).containsExactly("a");

    cluster.put(
        node("c", annotated("karpenter.sh/do-not-disrupt", "true")),
        slice("c", NVIDIA, List.of("{name: bare, attributes: {type: {string: gpu}}}")));
    assertThat(cluster.removed()).isEmpty();
  }

  @Test
  void podsThatShareAClaimMoveTogether() {
    running("a", "shared", exactly(GPU_CLASS, "count: 3"), names(3));
    cluster.put(pod("second", on("a"), claiming("shared")));
    running("b", "fixed", ONE_GPU, names(5), ownedBy("Job"));

    assertThat(cluster.removed()).containsExactly("a");

    cluster.put(Manifests.budget("one-at-a-time", "{}", "status: {disruptionsAllowed: 1}"));
    assertThat(cluster.removed()).isEmpty();
    assertThat(cluster.plan().keptNodes().get("a").message())
        .contains("ResourceClaim default/shared");
  }

  @Test
  void aGangThatClaimsChannelsStaysInOneClique() {
    OneGroup racks = new OneGroup(MACHINE.toBuilder().gpus(4).build()).put(classes());
    for (String name : List.of("a", "b")) {
      racks.put(
          node(name, offering("nvidia.com/gpu: 4"), labelled(CLIQUE + ": rack-" + name)),
          channel(name));
      racks.put(
          claim(name, exactly(CHANNEL_CLASS, "")),
          pod(
              name,
              UNSCHEDULABLE,
              asking("nvidia.com/gpu: 4"),
              annotated("nodekeel.io/gang", "train"),
              annotated("nodekeel.io/gang-size", "2")));
    }
    assertThat(racks.bought()).isZero();

    for (String name : List.of("a", "b")) {
      racks.put(
          pod(
              name,
              UNSCHEDULABLE,
              asking("nvidia.com/gpu: 4"),
              claiming(name),
              annotated("nodekeel.io/gang", "train"),
              annotated("nodekeel.io/gang-size", "2")));
    }
    assertThat(racks.bought()).isEqualTo(1);
  }

  @Test
  void workersWithAnAffinityForOneCliqueAreBoughtFromZero() {
    OneGroup rack =
        new OneGroup(MACHINE.toBuilder().gpus(4).build())
            .put(classes())
            .set("groups.g.template.devices", "1 " + NVLINK + " type=channel id=0");
    String together =
        "spec: {affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: %s, labelSelector: {matchLabels: {job: nccl}}}]}}}"
            .formatted(CLIQUE);

    assertThat(
            pend(
                    rack,
                    3,
                    exactly(CHANNEL_CLASS, ""),
                    asking("nvidia.com/gpu: 1"),
                    labelled("job: nccl"),
                    together)
                .bought())
        .isEqualTo(3);
  }

  private void running(
      String node, String name, String request, List<String> devices, String... pieces) {
    cluster.put(
        node(node),
        slice(node, NVIDIA, gpus(8)),
        claim(name, request, allocated(node, NVIDIA, "", devices)),
        with(pod(name, on(node), claiming(name)), pieces));
  }

  private OneGroup pend(int count, String devices) {
    return pend(cluster, count, devices);
  }

  /**
   * The pods p0, p1 and so on, each with a claim of its own. They replace those of the same names.
   */
  private static OneGroup pend(OneGroup into, int count, String devices, String... pieces) {
    for (int i = 0; i < count; i++) {
      into.put(
          claim("c" + i, devices),
          with(pod("p" + i, UNSCHEDULABLE, asking("cpu: 100m"), claiming("c" + i)), pieces));
    }
    return into;
  }

  private static boolean isOnExistingNode(Assignment assignment) {
    return assignment.target() instanceof Assignment.ExistingNode;
  }

  private static List<String> names(int gpus) {
    return IntStream.range(0, gpus).mapToObj(i -> "gpu-" + i).toList();
  }

  private static List<String> tainted(String taint) {
    return IntStream.range(0, 8)
        .mapToObj(i -> gpu(i, "81559Mi", "taints: [" + taint + "]"))
        .toList();
  }

  private static List<String> migInstances(int fromGpu, int toGpu) {
    return IntStream.range(7 * fromGpu, 7 * toGpu).mapToObj(i -> mig(i / 7, i % 7, 1, "")).toList();
  }
}
