package io.nodekeel.externalgrpc;

import static io.grpc.Status.Code.ABORTED;
import static io.grpc.Status.Code.INVALID_ARGUMENT;
import static io.grpc.Status.Code.NOT_FOUND;
import static io.grpc.Status.Code.RESOURCE_EXHAUSTED;
import static io.grpc.Status.Code.UNAVAILABLE;
import static io.grpc.Status.Code.UNIMPLEMENTED;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.ByteString;
import com.google.protobuf.Timestamp;
import io.grpc.ChannelCredentials;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.TlsChannelCredentials;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.externalgrpc.internal.wire.CloudProviderGrpc;
import io.nodekeel.externalgrpc.internal.wire.CloudProviderGrpc.CloudProviderBlockingStub;
import io.nodekeel.externalgrpc.internal.wire.Kube;
import io.nodekeel.externalgrpc.internal.wire.Wire;
import io.nodekeel.externalgrpc.internal.wire.Wire.InstanceStatus.InstanceState;
import io.nodekeel.testkit.contract.ManualClock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** The bridge as Cluster Autoscaler meets it: over gRPC, with mutual TLS. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class BridgeTest {
  private static final NodeShape GPU_NODE =
      NodeShape.builder(Resources.ofMib(20_000, 204_800).with("rdma/ib", 2))
          .gpus(1)
          .label(NodeLabels.GPU_MODEL, "H100")
          .taints(List.of(Taint.parse("gpu=yes:NoSchedule")))
          .build();

  private final ManualClock clock = new ManualClock(Instant.parse("2030-01-01T00:00:00Z"));
  private final List<ManagedChannel> channels = new ArrayList<>();
  private Identity server;
  private Identity client;
  private Identity stranger;
  private StubGroup gpu;
  private StubGroup cpu;
  private volatile CloudProvider cloud;
  private ExternalGrpcBridge bridge;
  private CloudProviderBlockingStub peer;

  @BeforeAll
  void makeCertificates(@TempDir Path directory) throws Exception {
    server = Identity.create(directory, "server", "EC");
    client = Identity.create(directory, "client", "RSA");
    stranger = Identity.create(directory, "stranger", "EC");
  }

  @BeforeEach
  void start() throws IOException {
    gpu = new StubGroup("gpu", "vm://1", "vm://2");
    cpu = new StubGroup("cpu");
    cloud = () -> List.of(gpu, cpu);
    bridge = ExternalGrpcBridge.start(() -> cloud.nodeGroups(), tls(Map.of()), clock);
    peer = connect(bridge, presenting(client));
  }

  @AfterEach
  void stop() {
    gpu.gate.countDown();
    channels.forEach(ManagedChannel::shutdownNow);
    channels.clear();
    bridge.close();
  }

  @Test
  void describesGroupsAndTheirNodes() {
    refresh();

    assertThat(gpu.calls).containsExactly("advanceWithoutShrinking", "refresh");
    assertThat(bounds()).containsExactly("gpu 0..10", "cpu 0..10");
    assertThat(target("gpu")).isEqualTo(2);
    assertThat(groupOf("vm://2")).isEqualTo("gpu");
    assertThat(groupOf("vm://foreign")).isEmpty();
    assertFails(() -> target("typo"), NOT_FOUND, "typo");
  }

  @Test
  void readsAGroupNoMoreOftenThanItsInterval() {
    refresh();
    peer.refresh(Wire.RefreshRequest.getDefaultInstance());

    assertThat(gpu.calls).containsExactly("advanceWithoutShrinking", "refresh");
  }

  @Test
  void givesEveryInstanceAStateAndEveryErrorACode() {
    Instance creating = Instance.of("vm://a", Instance.State.CREATING);
    gpu.edit(
        group ->
            group.instances(
                List.of(
                    creating.withError(new CloudError(CloudError.Kind.QUOTA, "no quota")),
                    Instance.of("vm://b", Instance.State.CREATING)
                        .withError(new CloudError(CloudError.Kind.DENIED, "no right")),
                    Instance.of("vm://c", Instance.State.STOPPED),
                    Instance.of("vm://d", Instance.State.DELETING))));
    refresh();

    assertThat(instances())
        .extracting(Wire.Instance::getStatus)
        .extracting(
            Wire.InstanceStatus::getInstanceState,
            status -> status.getErrorInfo().getErrorCode(),
            status -> status.getErrorInfo().getInstanceErrorClass())
        .containsExactly(
            tuple(InstanceState.instanceCreating, "QUOTA", 1),
            tuple(InstanceState.instanceCreating, "DENIED", 99),
            tuple(InstanceState.instanceRunning, "", 0),
            tuple(InstanceState.instanceDeleting, "", 0));
  }

  @Test
  void sendsATemplateWhereOldAndNewReleasesLook() throws IOException {
    gpu.edit(group -> group.template(GPU_NODE));
    refresh();

    var request = Wire.NodeGroupTemplateNodeInfoRequest.newBuilder();
    var response = peer.nodeGroupTemplateNodeInfo(request.setId("gpu").build());
    Kube.Node node = Kube.Node.parseFrom(response.getNodeBytes());

    assertThat(response.getNodeInfo()).isEqualTo(response.getNodeBytes());
    assertThat(node.getStatus().getAllocatableMap().entrySet())
        .map(amount -> amount.getKey() + "=" + amount.getValue().getString())
        .containsExactlyInAnyOrder(
            "cpu=20000m", "memory=214748364800", "pods=110", "nvidia.com/gpu=1", "rdma/ib=2");
    assertThat(node.getSpec().getTaints(0).getEffect()).isEqualTo("NoSchedule");
    assertThat(node.getMetadata().getLabelsMap())
        .containsEntry(peer.gPULabel(Wire.GPULabelRequest.getDefaultInstance()).getLabel(), "H100");
    assertThat(
            peer.getAvailableGPUTypes(Wire.GetAvailableGPUTypesRequest.getDefaultInstance())
                .getGpuTypesMap())
        .containsOnlyKeys("H100");
    assertFails(
        () -> peer.nodeGroupTemplateNodeInfo(request.setId("cpu").build()), UNIMPLEMENTED, "cpu");
  }

  @Test
  void pricesNodesAndPods() {
    refresh();
    assertFails(() -> podPrice(pod("cpu", "1")), UNIMPLEMENTED, "price");
    gpu.edit(group -> group.template(GPU_NODE).pricePerHour(4));
    refresh();

    assertThat(nodePrice("template-node-for-gpu-8674665223082153551", "vm://gone")).isEqualTo(8);
    assertThat(nodePrice("worker", "vm://1")).isEqualTo(8);
    assertFails(() -> nodePrice("template-node-for-cpu-1", ""), UNIMPLEMENTED, "cpu");
    assertThat(podPrice(pod("nvidia.com/gpu", "1"))).isCloseTo(2, within(1e-9));
    assertThat(podPrice(pod("cpu", "2500m"))).isCloseTo(0.1, within(1e-9));
    assertThat(podPrice(pod("memory", "104857600Ki"))).isCloseTo(0.6, within(1e-9));
    assertFails(() -> podPrice(pod("cpu", "lots")), INVALID_ARGUMENT, "lots");
    assertFails(() -> podPrice(ByteString.copyFromUtf8("{}")), INVALID_ARGUMENT, "protobuf");
  }

  @Test
  void growsWithdrawsAndDeletes() {
    refresh();

    grow(peer, "gpu", 3);
    assertThat(target("gpu")).isEqualTo(5);
    lower(-2);
    delete("vm://1");

    assertThat(gpu.changes())
        .containsExactly("grow from 2 to 5", "withdraw from 5 to 3", "delete [vm://1]");
    assertThat(gpu.keys).doesNotHaveDuplicates();
    assertThat(target("gpu")).isEqualTo(2);
  }

  @Test
  void refusesWhatTheGroupMustNotDo() {
    gpu.edit(group -> group.bounds(2, 10));
    refresh();

    assertFails(() -> grow(peer, "gpu", 0), INVALID_ARGUMENT, "grow by 0");
    assertFails(() -> grow(peer, "gpu", 9), INVALID_ARGUMENT, "2..10");
    assertFails(() -> grow(peer, "gpu", Integer.MAX_VALUE), INVALID_ARGUMENT, "2..10");
    assertFails(() -> lower(1), INVALID_ARGUMENT, "negative");
    assertFails(() -> lower(-1), ABORTED, "2 instances");
    assertFails(() -> delete("vm://1"), INVALID_ARGUMENT, "2..10");
    assertFails(() -> delete(""), INVALID_ARGUMENT, "provider ID");
    assertThat(gpu.changes()).isEmpty();
  }

  @Test
  void passesOnARefusedDeletion() {
    gpu.refusals = Map.of("vm://1", new CloudError(CloudError.Kind.CONFLICT, "a rollout"));
    refresh();

    assertFails(() -> delete("vm://1"), ABORTED, "a rollout");
    assertThat(target("gpu")).isEqualTo(2);
  }

  @Test
  void repeatsALostRequestWithItsKey() {
    refresh();
    gpu.changeFailures.add(CloudError.Kind.TRANSIENT);

    grow(peer, "gpu", 1);

    assertThat(gpu.changes()).containsExactly("grow from 2 to 3", "grow from 2 to 3");
    assertThat(gpu.keys).containsOnly(gpu.keys.get(0));
  }

  @Test
  void aStaleViewBuysNothing() {
    refresh();
    gpu.edit(group -> group.targetSize(6));

    assertFails(() -> grow(peer, "gpu", 1), ABORTED, "the target is 6");
    assertThat(target("gpu")).isEqualTo(6);
  }

  @Test
  void slowGrowthCountsAsAcceptedAndItsFailureIsToldNextTime() {
    refresh();
    gpu.gate = new CountDownLatch(1);
    gpu.changeFailures.add(CloudError.Kind.QUOTA);

    grow(hurried(), "gpu", 3);
    assertThat(target("gpu")).isEqualTo(5);
    assertFails(() -> grow(hurried(), "gpu", 1), UNAVAILABLE, "nothing was changed");
    gpu.gate.countDown();
    // This takes its turn after both.
    delete("vm://gone");

    assertThat(target("gpu")).isEqualTo(2);
    assertFails(() -> grow(peer, "gpu", 3), RESOURCE_EXHAUSTED, "last time");
    assertThat(gpu.changes()).containsExactly("grow from 2 to 5", "delete [vm://gone]");
  }

  @Test
  void growthThatFailedWithoutInstancesShowsAsFailedOnesThatCanBeDeleted() {
    CloudError stockout = new CloudError(CloudError.Kind.OUT_OF_CAPACITY, "sold out");
    gpu.edit(group -> group.growthFailure(clock.instant(), stockout));
    refresh();
    grow(peer, "gpu", 2);
    assertThat(instances()).as("an older failure does not count").hasSize(2);

    gpu.edit(group -> group.growthFailure(clock.instant(), stockout));
    refresh();
    String[] failed =
        instances().stream()
            .filter(instance -> instance.getStatus().getErrorInfo().getInstanceErrorClass() == 1)
            .map(Wire.Instance::getId)
            .toArray(String[]::new);
    assertThat(failed).hasSize(2).allMatch(id -> groupOf(id).equals("gpu"));
    delete(failed);

    assertThat(gpu.changes()).containsExactly("grow from 2 to 4", "withdraw from 4 to 2");
  }

  @Test
  void aPausedOrStrictGroupShowsBoundsThatKeepThePeerAway() {
    gpu.edit(group -> group.traits(Set.of(GroupState.Trait.STRICT_SHRINKING)));
    cpu.edit(group -> group.growthPause("a deletion is under way"));
    refresh();

    assertThat(bounds()).containsExactly("gpu 2..10", "cpu 0..0");
    assertFails(() -> delete("vm://1"), ABORTED, "strict");
    assertFails(() -> grow(peer, "cpu", 1), ABORTED, "a deletion is under way");
  }

  @Test
  void aFailingGroupIsFrozenAndTheOthersCarryOn() {
    refresh();
    gpu.readFailure = new IllegalStateException("broken");
    clock.advance(Duration.ofMinutes(3));
    refresh();

    assertThat(target("gpu")).isEqualTo(2);
    assertThat(bounds()).containsExactly("gpu 2..2", "cpu 0..10");
    assertFails(() -> delete("vm://1"), ABORTED, "has not been read since");
    grow(peer, "cpu", 1);

    gpu.readFailure = null;
    refresh();
    assertThat(bounds()).contains("gpu 0..10");
  }

  @Test
  void aHungGroupIsLeftOutAndInterruptedInTime() {
    peer.cleanup(Wire.CleanupRequest.getDefaultInstance());
    gpu.gate = new CountDownLatch(1);
    hurried().refresh(Wire.RefreshRequest.getDefaultInstance());
    refresh();
    assertThat(bounds()).containsExactly("cpu 0..10");
    assertThat(gpu.calls).containsExactly("advanceWithoutShrinking", "refresh");

    clock.advance(Duration.ofMinutes(1));
    hurried().refresh(Wire.RefreshRequest.getDefaultInstance());
    await().until(() -> gpu.calls.contains("interrupted"));
  }

  @Test
  void aFailedListingNeverReadsAsNoGroups() {
    CloudProvider working = cloud;
    CloudProvider failing =
        () -> {
          throw new IllegalStateException("token s3cr3t");
        };
    cloud = failing;
    assertThatThrownBy(this::refresh)
        .hasMessageContaining("IllegalStateException")
        .hasMessageNotContaining("s3cr3t");

    cloud = working;
    refresh();
    cloud = failing;
    clock.advance(Duration.ofMinutes(1));
    refresh();
    assertThat(bounds()).hasSize(2);
  }

  @Test
  void aListingIsTriedAgainWhateverTheProviderThrew() {
    CloudProvider working = cloud;
    cloud =
        () -> {
          throw new ServiceConfigurationError("no transport");
        };
    assertThatThrownBy(this::refresh).hasMessageContaining("ServiceConfigurationError");

    cloud = working;
    refresh();

    assertThat(bounds()).hasSize(2);
  }

  @Test
  void letsInOnlyClientsOfItsAuthority() throws IOException {
    for (ChannelCredentials credentials :
        List.of(presenting(stranger), trusting().build(), InsecureChannelCredentials.create())) {
      CloudProviderBlockingStub other = connect(bridge, credentials);
      assertThatThrownBy(() -> other.refresh(Wire.RefreshRequest.getDefaultInstance()))
          .isInstanceOf(StatusRuntimeException.class);
    }
    assertThat(gpu.calls).isEmpty();
  }

  @Test
  void servesPlaintextOnlyIfAsked() {
    assertThatThrownBy(() -> ExternalGrpcBridge.start(cloud, Settings.EMPTY, clock))
        .hasMessageContainingAll("externalgrpc.key-file", "externalgrpc.plaintext");
    assertRefused("plaintext", true, "contradicts");

    Settings plain =
        Settings.of(Map.of("externalgrpc", Map.of("plaintext", true, "address", "127.0.0.1:0")));
    try (ExternalGrpcBridge open = ExternalGrpcBridge.start(cloud, plain, clock)) {
      connect(open, InsecureChannelCredentials.create())
          .refresh(Wire.RefreshRequest.getDefaultInstance());
    }
    assertThat(gpu.calls).contains("refresh");
  }

  @Test
  void namesTheCauseOfABadSetting(@TempDir Path directory) throws IOException {
    String key = Files.readString(server.key());
    Path older = Files.writeString(directory.resolve("a"), key.replace("PRIVATE", "EC PRIVATE"));
    Path damaged =
        Files.writeString(directory.resolve("b"), key.replace("PRIVATE KEY", "CERTIFICATE"));

    assertRefused("key-file", stranger.key(), "not the key of the first certificate");
    assertRefused("key-file", client.key(), "of the certificate's kind");
    assertRefused("key-file", older, "openssl pkcs8");
    assertRefused("key-file", directory.resolve("absent"), "cannot be read");
    assertRefused("certificate-file", damaged, "damaged certificate");
    assertRefused("client-ca-file", server.key(), "BEGIN CERTIFICATE");
    assertRefused("address", "127.0.0.1:" + bridge.port(), "cannot listen");
  }

  private void assertRefused(String key, Object value, String cause) {
    assertThatThrownBy(() -> ExternalGrpcBridge.start(cloud, tls(Map.of(key, value)), clock))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll("externalgrpc." + key, cause);
  }

  private static void assertFails(ThrowingCallable call, Status.Code code, String words) {
    assertThatThrownBy(call).hasMessageStartingWith(code.name()).hasMessageContaining(words);
  }

  private Settings tls(Map<String, Object> overrides) {
    Map<String, Object> values = new HashMap<>();
    values.put("address", "127.0.0.1:0");
    values.put("certificate-file", server.certificate());
    values.put("key-file", server.key());
    values.put("client-ca-file", client.certificate());
    values.putAll(overrides);
    values.replaceAll((key, value) -> value.toString());
    return Settings.of(Map.of("externalgrpc", values));
  }

  private TlsChannelCredentials.Builder trusting() throws IOException {
    return TlsChannelCredentials.newBuilder().trustManager(server.certificate().toFile());
  }

  private ChannelCredentials presenting(Identity identity) throws IOException {
    return trusting().keyManager(identity.certificate().toFile(), identity.key().toFile()).build();
  }

  private CloudProviderBlockingStub connect(ExternalGrpcBridge to, ChannelCredentials credentials) {
    ManagedChannel channel =
        Grpc.newChannelBuilderForAddress("127.0.0.1", to.port(), credentials)
            .proxyDetector(address -> null)
            .build();
    channels.add(channel);
    return CloudProviderGrpc.newBlockingStub(channel);
  }

  /** For calls that wait out their patience. */
  private CloudProviderBlockingStub hurried() {
    return peer.withDeadlineAfter(1_500, MILLISECONDS);
  }

  private void refresh() {
    clock.advance(Duration.ofSeconds(10));
    peer.refresh(Wire.RefreshRequest.getDefaultInstance());
  }

  private List<String> bounds() {
    return peer.nodeGroups(Wire.NodeGroupsRequest.getDefaultInstance()).getNodeGroupsList().stream()
        .map(group -> group.getId() + " " + group.getMinSize() + ".." + group.getMaxSize())
        .toList();
  }

  private int target(String id) {
    return peer.nodeGroupTargetSize(Wire.NodeGroupTargetSizeRequest.newBuilder().setId(id).build())
        .getTargetSize();
  }

  private String groupOf(String providerId) {
    return peer.nodeGroupForNode(
            Wire.NodeGroupForNodeRequest.newBuilder().setNode(node(providerId)).build())
        .getNodeGroup()
        .getId();
  }

  private List<Wire.Instance> instances() {
    return peer.nodeGroupNodes(Wire.NodeGroupNodesRequest.newBuilder().setId("gpu").build())
        .getInstancesList();
  }

  private static void grow(CloudProviderBlockingStub caller, String id, int delta) {
    caller.nodeGroupIncreaseSize(
        Wire.NodeGroupIncreaseSizeRequest.newBuilder().setId(id).setDelta(delta).build());
  }

  private void lower(int delta) {
    peer.nodeGroupDecreaseTargetSize(
        Wire.NodeGroupDecreaseTargetSizeRequest.newBuilder().setId("gpu").setDelta(delta).build());
  }

  private void delete(String... providerIds) {
    var request = Wire.NodeGroupDeleteNodesRequest.newBuilder().setId("gpu");
    List.of(providerIds).forEach(id -> request.addNodes(node(id)));
    peer.nodeGroupDeleteNodes(request.build());
  }

  /** For two hours. */
  private double nodePrice(String name, String providerId) {
    return peer.pricingNodePrice(
            Wire.PricingNodePriceRequest.newBuilder()
                .setNode(node(providerId).setName(name))
                .setStartTimestamp(Timestamp.newBuilder().setSeconds(100))
                .setEndTimestamp(Timestamp.newBuilder().setSeconds(7_300))
                .build())
        .getPrice();
  }

  private double podPrice(ByteString pod) {
    return peer.pricingPodPrice(Wire.PricingPodPriceRequest.newBuilder().setPodBytes(pod).build())
        .getPrice();
  }

  private static ByteString pod(String resource, String quantity) {
    Kube.Pod.Builder pod = Kube.Pod.newBuilder();
    pod.getSpecBuilder()
        .addContainersBuilder()
        .getResourcesBuilder()
        .putRequests(resource, Kube.Quantity.newBuilder().setString(quantity).build());
    return pod.build().toByteString();
  }

  private static Wire.ExternalGrpcNode.Builder node(String providerId) {
    return Wire.ExternalGrpcNode.newBuilder().setProviderID(providerId);
  }
}
