package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.C16;
import static io.nodekeel.engine.Shapes.cpus;
import static io.nodekeel.engine.Shapes.pod;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.io.Resources;
import io.nodekeel.api.cluster.Device;
import io.nodekeel.api.cluster.DeviceAllocation;
import io.nodekeel.api.cluster.DeviceClaims;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NeighborRule;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.cluster.Volume;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.engine.internal.placement.NodeSummary;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The devices and volume limits of a group's next node. */
class DeviceTemplatesTest {
  private static final String NIC = "dra.net";
  private static final String DISKS = "disk.example.com";
  private static final NodeShape TWO_NICS = withNics(2);
  private static final PodShape NEEDS_NIC = cpus(1).withDeviceClaims(new OneOf(NIC));

  private final World world = new World();

  /** A claim for any one device of a driver. */
  private record OneOf(String driver) implements DeviceClaims {
    @Override
    public Optional<ImmutableList<DeviceAllocation>> allocate(
        NodeShape node, List<DeviceAllocation> taken) {
      return node.devices().stream()
          .filter(
              device ->
                  device.driver().equals(driver)
                      && taken.stream().noneMatch(each -> each.device().equals(device.id())))
          .findFirst()
          .map(device -> ImmutableList.of(holding(device.id())));
    }
  }

  @Test
  void aNodeWhoseSlicesHaveNotAppearedIsStillOnItsWay() {
    FakeGroup group = world.group("a", TWO_NICS);
    world.pend(2, NEEDS_NIC);
    world.runMinutes(2);
    String node = group.addNode(C16);

    assertThat(world.runMinutes(5).snapshot().nodes().get(0).phase())
        .isEqualTo(NodeView.Phase.STARTING);
    world.cluster.edit(node, builder -> builder.shape(TWO_NICS));

    assertThat(world.runSeconds(15).snapshot().nodes().get(0).phase())
        .isEqualTo(NodeView.Phase.READY);
    assertThat(group.resizes).hasSize(1);
  }

  @Test
  void aNodeThatNeverGetsThemBacksItsGroupOff() {
    FakeGroup group = world.group("a", TWO_NICS);
    world.pend(1, NEEDS_NIC);
    world.runMinutes(2);
    group.addNode(C16);
    world.runMinutes(16);

    assertThat(world.decisions(Decision.Kind.BACK_OFF))
        .first()
        .asString()
        .contains("the devices of dra.net");
  }

  @Test
  void aNodeWhoseStorageDriverHasNotStartedHasTheTemplatesLimit() {
    FakeGroup group = world.group("a", C16.toBuilder().volumeLimits(Map.of(DISKS, 2)).build());
    world.pend(4, cpus(1).withVolumes(List.of(new Volume(DISKS, ""))));
    world.runMinutes(2);
    group.addNode(C16);
    world.runMinutes(5);

    assertThat(group.target).isEqualTo(2);
    assertThat(group.resizes).hasSize(1);
  }

  @Test
  void oneNodeTeachesDevicesThatWereNotDeclared() {
    world.group("a", C16).addNode(TWO_NICS);

    assertThat(template().devices()).hasSize(2);
  }

  @Test
  void oneNodeWithFewerThanDeclaredTeachesNothingButTwoDoForAWhile() {
    FakeGroup group = world.group("a", TWO_NICS);
    group.addNode(withNics(1));
    assertThat(template().devices()).hasSize(2);

    world.runMinutes(6);
    group.addNode(withNics(1));
    assertThat(template().devices()).hasSize(1);

    world.runMinutes(4 * 60);
    assertThat(template().devices()).hasSize(2);
  }

  @Test
  void anOddNewestNodeIsOutvoted() {
    FakeGroup group = world.group("a", C16);
    group.addNode(TWO_NICS);
    group.addNode(TWO_NICS);
    world.runMinutes(1);
    group.addNode(withNics(5));

    assertThat(template().devices()).hasSize(2);
  }

  @Test
  void whatAnIdleNodeListedOutlastsWhatItListsInUse() {
    NodeShape idle =
        C16.toBuilder()
            .devices(List.of(Device.builder(NIC, "nic").attribute("virtual", false).build()))
            .build();
    String node = world.group("a", C16).addNode(idle);
    world.runMinutes(2);
    world.cluster.edit(
        node,
        builder ->
            builder
                .shape(withNics(1))
                .pods(
                    List.of(
                        pod("p", cpus(1)).allocations(List.of(holding(NIC + "/nic-0"))).build())));

    assertThat(template().devices().get(0).attributes()).containsEntry("virtual", false);
  }

  @Test
  void aReservedGpuNodeIsOpenedByAClaimForAGpuAndNoOther() {
    NodeShape gpuNode =
        C16.toBuilder()
            .gpus(1)
            .gpuResource(GpuRequest.DRA)
            .devices(List.of(gpu("whole", "gpu").build(), Device.builder(NIC, "nic").build()))
            .build();
    world
        .group("reserved", gpuNode)
        .price(30)
        .with(state -> state.capacityType(CapacityType.RESERVED));
    world.group("gpu", gpuNode).price(20);
    world.group("cpu", TWO_NICS).price(1);
    world.pend(1, NEEDS_NIC);
    assertThat(world.increases()).isEqualTo(Map.of("cpu", 1));

    world.pend(
        1,
        cpus(16)
            .withDeviceClaims(new OneOf("gpu.nvidia.com"))
            .withTags(Set.of("t"))
            .withNeighborRules(List.of(new NeighborRule.Apart("t", NodeLabels.HOSTNAME))));
    assertThat(world.increases()).isEqualTo(Map.of("cpu", 1, "reserved", 1));
  }

  @Test
  void theLabelOfAComputeDomainIsNoPartOfATemplate() {
    FakeGroup group = world.group("a", C16);
    NodeShape labelled = Shapes.labelled(C16, "resource.nvidia.com/computeDomain", "job");
    group.addNode(labelled);
    group.addNode(labelled);

    assertThat(template()).isEqualTo(C16);
  }

  @Test
  void devicesAndLimitsSurviveARestart() {
    FakeGroup group = world.group("a", C16);
    IntStream.range(0, 3).forEach(i -> group.addNode(everyPart("GPU-" + i)));
    world.runMinutes(30);
    assertThat(world.cluster.nodes).isEmpty();

    world.crash();

    assertThat(template()).isEqualTo(everyPart("new-1"));
  }

  @Test
  void storedDevicesAndLimitsOpen() throws IOException {
    world.group("a", C16);
    world.store.compareAndSet(
        "engine.journal",
        null,
        Resources.toString(
            Resources.getResource("stored-state/format-1/journal-devices.txt"), UTF_8));

    assertThat(template()).isEqualTo(everyPart("new-1"));
  }

  @Test
  void settingsDeclareDevicesAndWithThemTheGpus() {
    world.group("a", TWO_NICS);
    world.set(
        "groups.a.template.devices",
        List.of(
            "2 gpu.nvidia.com type=gpu productName=\"NVIDIA H100, 80GB\" numa={i} cuda=semver(9.0.0) memory=quantity(80Gi)",
            "1 dra.net shareable rdma=true"));

    NodeShape template = template();

    assertThat(List.of(template.gpus(), template.gpuResource(), template.devices().size()))
        .containsExactly(2, GpuRequest.DRA, 3);
    assertThat(template.devices().get(1))
        .isEqualTo(
            Device.builder("gpu.nvidia.com", "declared-1")
                .attribute("type", "gpu")
                .attribute("productName", "NVIDIA H100, 80GB")
                .attribute("numa", 1)
                .attribute("cuda", new Device.Version("9.0.0"))
                .capacity("memory", 80L << 30)
                .build());
    assertThat(template.devices().get(2))
        .isEqualTo(
            Device.builder(NIC, "declared-2").shareable(true).attribute("rdma", true).build());
  }

  @ParameterizedTest
  @CsvSource({
    "devices, gpu.nvidia.com",
    "devices, 0 gpu.nvidia.com",
    "devices, 1 dra.net rdma",
    "devices, 1 dra.net name=two words",
    "devices, 1 dra.net speed=quantity(1 GB)",
    "devices, 1 dra.net v=semver(9)",
    "volume-limits, disks=-1",
    "volume-limits, disks"
  })
  void aBadDeclarationIsRefused(String key, String value) {
    world.set("groups.a.template." + key, value);

    assertThatThrownBy(world::autoscaler)
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("template." + key + "' must be");
  }

  @ParameterizedTest
  @CsvSource({
    "whole-0, 0.5",
    "twin-1, 0.5",
    "half-0, 0.25",
    "half-0 half-1 whole-1, 1",
    "channel, 0"
  })
  void utilizationGoesByCardsAndNotByListedDevices(String taken, double expected) {
    List<Device> devices =
        List.of(
            gpu("whole-0", "gpu").counters(List.of(memory(2))).build(),
            gpu("half-0", "mig").counters(List.of(memory(1))).build(),
            gpu("half-1", "mig").counters(List.of(memory(1))).build(),
            gpu("whole-1", "gpu").attribute("resource.kubernetes.io/pciBusID", "1").build(),
            gpu("twin-1", "vfio").attribute("resource.kubernetes.io/pciBusID", "1").build(),
            Device.builder("compute-domain.nvidia.com", "channel").build());
    List<DeviceAllocation> allocations =
        devices.stream()
            .filter(device -> taken.contains(device.name()))
            .map(device -> holding(device.id()))
            .toList();
    Node node =
        Node.builder(
                "n",
                "",
                C16.toBuilder().gpus(2).gpuResource(GpuRequest.DRA).devices(devices).build())
            .pods(List.of(pod("p", cpus(16)).allocations(allocations).build()))
            .build();

    assertThat(NodeSummary.of(node).utilization()).isEqualTo(expected);
  }

  private NodeShape template() {
    return world.runMinutes(2).snapshot().groups().get("a").template().orElseThrow();
  }

  private static Device.Builder gpu(String name, String type) {
    return Device.builder("gpu.nvidia.com", name).attribute("type", type);
  }

  private static Device.Counter memory(int halves) {
    return new Device.Counter("card", "memory", BigDecimal.valueOf(halves), BigDecimal.valueOf(2));
  }

  private static DeviceAllocation holding(String device) {
    return new DeviceAllocation("", device, true, ImmutableMap.of());
  }

  private static NodeShape withNics(int count) {
    return C16.toBuilder()
        .devices(
            IntStream.range(0, count)
                .mapToObj(i -> Device.builder(NIC, "nic-" + i).build())
                .toList())
        .build();
  }

  private static NodeShape everyPart(String uuid) {
    BigDecimal ten = BigDecimal.TEN;
    Device device =
        Device.builder(NIC, "new-0")
            .shareable(true)
            .attribute("uuid", uuid)
            .attribute("model", "ConnectX 7, 100%")
            .attribute("numa", -1)
            .attribute("rdma", true)
            .attribute("firmware", new Device.Version("28.1.0"))
            .capacity(
                "bandwidth",
                new Device.Capacity(
                    new BigDecimal("1e11"),
                    ten,
                    ImmutableList.of(),
                    ten,
                    null,
                    new BigDecimal("0.5")))
            .capacity(
                "queues",
                new Device.Capacity(
                    ten, BigDecimal.ONE, ImmutableList.of(BigDecimal.ONE, ten), null, null, null))
            .counters(List.of(new Device.Counter("new-2", "lanes", BigDecimal.ONE, ten)))
            .taints(List.of(Taint.parse("team=ml:NoExecute")))
            .build();
    return C16.toBuilder().devices(List.of(device)).volumeLimits(Map.of(DISKS, 15)).build();
  }
}
