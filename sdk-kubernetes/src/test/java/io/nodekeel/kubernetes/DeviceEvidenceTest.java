package io.nodekeel.kubernetes;

import static io.nodekeel.kubernetes.fixtures.DraManifests.GPU_CLASS;
import static io.nodekeel.kubernetes.fixtures.DraManifests.MIG_CLASS;
import static io.nodekeel.kubernetes.fixtures.DraManifests.NET;
import static io.nodekeel.kubernetes.fixtures.DraManifests.NIC_CLASS;
import static io.nodekeel.kubernetes.fixtures.DraManifests.NVIDIA;
import static io.nodekeel.kubernetes.fixtures.DraManifests.V1;
import static io.nodekeel.kubernetes.fixtures.DraManifests.VFIO_CLASS;
import static io.nodekeel.kubernetes.fixtures.DraManifests.allocated;
import static io.nodekeel.kubernetes.fixtures.DraManifests.claim;
import static io.nodekeel.kubernetes.fixtures.DraManifests.claiming;
import static io.nodekeel.kubernetes.fixtures.DraManifests.classes;
import static io.nodekeel.kubernetes.fixtures.DraManifests.deviceClass;
import static io.nodekeel.kubernetes.fixtures.DraManifests.exactly;
import static io.nodekeel.kubernetes.fixtures.DraManifests.gpus;
import static io.nodekeel.kubernetes.fixtures.DraManifests.mig;
import static io.nodekeel.kubernetes.fixtures.DraManifests.selecting;
import static io.nodekeel.kubernetes.fixtures.DraManifests.slice;
import static io.nodekeel.kubernetes.fixtures.Manifests.UNSCHEDULABLE;
import static io.nodekeel.kubernetes.fixtures.Manifests.node;
import static io.nodekeel.kubernetes.fixtures.Manifests.object;
import static io.nodekeel.kubernetes.fixtures.Manifests.on;
import static io.nodekeel.kubernetes.fixtures.Manifests.ownedBy;
import static io.nodekeel.kubernetes.fixtures.Manifests.pod;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.kubernetes.fixtures.OneGroup;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What real drivers list, and stop listing, must neither condemn a node nor stop its group. */
class DeviceEvidenceTest {
  private static final NodeShape FOUR_GPUS =
      NodeShape.builder(Resources.ofMib(16_000, 64 << 10))
          .gpus(4)
          .gpuResource(GpuRequest.DRA)
          .label(NodeLabels.GPU_MODEL, "A100")
          .build();

  private final OneGroup cluster = new OneGroup(FOUR_GPUS).put(classes()).put(node("a"));

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{name: fourth, attributes: {type: {string: vfio}}}",
        "{name: fourth, attributes: {type: {string: mig}, parentUUID: {string: x}}}",
        "{name: fourth, attributes: {type: {string: amdgpu-partition}, parentPciAddr: {string: x}}}"
      })
  void aCardThatIsListedInAnotherFormIsNotMissing(String fourth) {
    cluster.put(slice("a", NVIDIA, gpus(3)), pod("job", on("a"), ownedBy("Job")));
    assertThat(cluster.plan().keptNodes().get("a").message()).contains("3 of its 4 GPUs");

    cluster.put(
        slice("a", NVIDIA, ImmutableList.<String>builder().addAll(gpus(3)).add(fourth).build()));
    assertThat(cluster.plan().keptNodes().get("a").message()).contains("default/job");
  }

  @Test
  void aNetworkCardInAPodGetsItsAttributesFromTheDeclaration() {
    cluster.put(
        slice("a", NVIDIA, gpus(4)),
        slice("a", NET, List.of("{name: nic, attributes: {rdma: {bool: true}}}")));
    inUse(NET, List.of("nic"));
    pend(exactly(NIC_CLASS, selecting("device.attributes['dra.net'].virtual == false")));
    assertThat(cluster.whyWaiting("p")).contains("cannot be evaluated", "virtual");

    assertThat(
            cluster.set("groups.g.template.devices", "1 dra.net rdma=true virtual=false").bought())
        .isEqualTo(1);
  }

  @Test
  void declaredTwinsStayWhileTheirGpusAreInUse() {
    cluster
        .put(slice("a", NVIDIA, gpus(4)))
        .set(
            "groups.g.template.devices",
            List.of(
                "4 gpu.nvidia.com type=gpu pciAddr=p{i}",
                "4 gpu.nvidia.com type=vfio pciAddr=p{i}"));
    inUse(NVIDIA, List.of("gpu-0", "gpu-1", "gpu-2", "gpu-3"));

    assertThat(pend(exactly(VFIO_CLASS, "")).bought()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {MIG_CLASS, GPU_CLASS})
  void onePartitionedNodeTeachesItsPartitionsAndLeavesWholeGpusOnOffer(String deviceClass) {
    cluster.put(slice("a", NVIDIA, IntStream.range(0, 4).mapToObj(i -> mig(i, 0, 3, "")).toList()));
    inUse(NVIDIA, IntStream.range(0, 4).mapToObj(i -> "gpu-" + i + "-mig-3g-0").toList());

    assertThat(pend(exactly(deviceClass, "")).bought()).isEqualTo(1);
  }

  @Test
  void aTaintOnOneNodesDevicesIsNoPartOfTheTemplate() {
    cluster.put(
        slice("a", NVIDIA, gpus(4)),
        object(
            V1,
            "DeviceTaintRule",
            "service",
            "spec: {deviceSelector: {pool: a}, taint: {key: maintenance, effect: NoSchedule}}"));

    assertThat(pend(exactly(GPU_CLASS, "")).bought()).isEqualTo(1);
  }

  @Test
  void declaredPartitionsStillCountTheirCardsTowardTheLimits() {
    OneGroup empty =
        new OneGroup(FOUR_GPUS)
            .put(classes())
            .set("groups.g.template.devices", "8 gpu.nvidia.com type=mig")
            .set("limits.max-gpus", 4);
    IntStream.range(0, 3)
        .forEach(
            i ->
                empty.put(
                    claim("c" + i, exactly(MIG_CLASS, "count: 8")),
                    pod("p" + i, UNSCHEDULABLE, claiming("c" + i))));

    assertThat(empty.bought()).isEqualTo(1);
  }

  @Test
  void countedGpusOfAKnownModelServeNoOtherVendorsClass() {
    cluster.put(deviceClass("gpu.amd.com", "device.driver == 'gpu.amd.com'"));

    assertThat(pend(exactly("gpu.amd.com", "")).whyWaiting("p"))
        .contains("too little of the devices");
  }

  @Test
  void aPodWhoseClaimTemplateIsGoneIsNotMoved() {
    cluster.put(
        slice("a", NVIDIA, gpus(4)),
        node("b"),
        slice("b", NVIDIA, gpus(4)),
        pod("job", on("b"), ownedBy("Job")),
        claim("made", exactly(GPU_CLASS, ""), allocated("a", NVIDIA, "", List.of("gpu-0"))),
        pod(
            "web",
            on("a"),
            "spec: {resourceClaims: [{name: c, resourceClaimTemplateName: t}]}",
            "status: {resourceClaimStatuses: [{name: c, resourceClaimName: made}]}"));
    String spec = "spec: {spec: {devices: {%s}}}".formatted(exactly(GPU_CLASS, ""));
    assertThat(cluster.removed()).containsExactly("a");

    assertThat(cluster.put(object(V1, "ResourceClaimTemplate", "other", spec)).removed()).isEmpty();
    assertThat(cluster.put(object(V1, "ResourceClaimTemplate", "t", spec)).removed())
        .containsExactly("a");
  }

  private void inUse(String driver, List<String> devices) {
    cluster.put(
        claim("held", exactly(GPU_CLASS, ""), allocated("a", driver, "", devices)),
        pod("job", on("a"), ownedBy("Job"), claiming("held")));
  }

  private OneGroup pend(String devices) {
    return cluster.put(claim("c", devices), pod("p", UNSCHEDULABLE, claiming("c")));
  }
}
