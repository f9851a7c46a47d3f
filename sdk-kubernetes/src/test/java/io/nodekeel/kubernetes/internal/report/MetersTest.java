package io.nodekeel.kubernetes.internal.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.engine.Autoscaler;
import io.nodekeel.engine.AutoscalerListener;
import io.nodekeel.engine.Cluster;
import io.nodekeel.engine.Decision;
import io.nodekeel.engine.PassResult;
import io.nodekeel.engine.internal.runtime.TimingListener;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The meters and the status of a real engine, on a clock that the test moves. */
class MetersTest {
  private static final NodeShape GPU_NODE =
      NodeShape.builder(Resources.ofMib(32_000, 256 << 10)).gpus(4).build();

  private Instant now = Instant.parse("2030-01-01T00:00:00Z");
  private final MeterRegistry registry = new SimpleMeterRegistry();
  private final Gauges gauges = MicrometerGauges.in(registry).apply("test");
  private final Pool pool = new Pool();
  private final Map<String, Object> settings = new HashMap<>(Map.of("scale-up.batch-delay", "0s"));
  private ClusterState cluster = ClusterState.EMPTY;
  private Autoscaler autoscaler;
  private PassResult last;

  @AfterEach
  void close() {
    if (autoscaler != null) {
      autoscaler.close();
    }
  }

  @Test
  void aPodsWaitIsTimedFromItsRefusalUntilItsNodeIsReady() {
    Pod pod =
        pod("ml/a", GpuRequest.whole(4))
            .createdAt(now.minusSeconds(3600))
            .unschedulableSince(now.minusSeconds(20))
            .build();
    cluster = cluster.withPendingPods(List.of(pod));
    run(100);
    assertThat(gauge("pods.oldest.wait", "reason", "node_on_its_way")).isEqualTo(120);
    assertThat(timer("pod.to.node.ready").count()).isZero();

    cluster = cluster.withPendingPods(List.of()).withNodes(List.of(node("a", pod)));
    run(10);
    assertThat(timer("pod.to.node.ready").count()).isOne();
    assertThat(timer("pod.to.node.ready").totalTime(TimeUnit.SECONDS)).isEqualTo(120);
    assertThat(gauge("group.boot.time", "group", "gpu")).isEqualTo(100);
    assertThat(registry.find("nodekeel.pods.oldest.wait").gauges()).isEmpty();
  }

  @Test
  void aPodThatFindsItsNodeReadyCountsOnceAndOneThatIsDeletedNever() {
    Pod stays = pod("ml/stays", GpuRequest.whole(1)).build();
    cluster = cluster.withPendingPods(List.of(stays, pod("ml/goes", GpuRequest.whole(1)).build()));
    run(50);
    cluster = cluster.withPendingPods(List.of(stays)).withNodes(List.of(node("a")));
    run(10);
    cluster = cluster.withPendingPods(List.of()).withNodes(List.of(node("a", stays)));
    run(10);
    assertThat(timer("pod.to.node.ready").count()).isOne();
    assertThat(timer("pod.to.node.ready").totalTime(TimeUnit.SECONDS)).isEqualTo(50);
  }

  @Test
  void costIsSplitAmongQueuesNamespacesAndIdleGpus() {
    Pod whole = pod("ml/a", GpuRequest.whole(2)).queue("research").build();
    cluster =
        cluster.withNodes(
            List.of(node("a", whole, pod("web/b", GpuRequest.fraction(0.5)).build())));
    run(1);
    assertThat(gauge("group.gpus", "group", "gpu")).isEqualTo(4);
    assertThat(gauge("group.idle.gpus", "group", "gpu")).isEqualTo(1.5);
    assertThat(gauge("group.idle.gpu.cost.per.hour", "group", "gpu")).isEqualTo(3);
    double research = gauge("queue.cost.per.hour", "queue", "research");
    assertThat(gauge("namespace.cost.per.hour", "namespace", "ml")).isEqualTo(research);
    assertThat(gauge("namespace.cost.per.hour", "namespace", "web"))
        .isCloseTo(research / 4, within(1e-9))
        .isEqualTo(gauge("queue.cost.per.hour", "queue", ""));
    assertThat(research * 1.25 + gauge("idle.cost.per.hour")).isCloseTo(8, within(1e-9));

    cluster = cluster.withNodes(List.of(node("a", whole)));
    run(1);
    assertThat(registry.find("nodekeel.namespace.cost.per.hour").gauges()).hasSize(1);
  }

  @Test
  void aCloudCallIsTimedWithItsOutcome() {
    pool.refusal = CloudError.Kind.QUOTA;
    cluster = cluster.withPendingPods(List.of(pod("ml/a", GpuRequest.whole(1)).build()));
    run(20);
    Timer refused = timer("cloud.calls", "operation", "grow", "outcome", "quota");
    assertThat(refused.count()).isOne();
    assertThat(refused.totalTime(TimeUnit.SECONDS)).isEqualTo(3);
    assertThat(timer("cloud.calls", "operation", "refresh", "outcome", "ok").count()).isPositive();
  }

  @Test
  void aRemovalIsCountedByItsReasonOnceTheCloudAcceptsIt() {
    settings.put("group-defaults.unneeded-time", "10s");
    cluster = cluster.withNodes(List.of(node("a")));
    pool.refusal = CloudError.Kind.DENIED;
    run(60);
    Counter removed = registry.get("nodekeel.nodes.removed").tag("reason", "unneeded").counter();
    assertThat(timer("cloud.calls", "operation", "delete", "outcome", "denied").count())
        .isPositive();
    assertThat(removed.count()).isZero();

    pool.refusal = null;
    run(900);
    assertThat(removed.count()).isOne();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          groups.gpu.scale-down        | false   | Removing nodes in group gpu: Group gpu has scale-down set to false.
          groups.gpu.disruption-budget | 0       | Draining nodes in group gpu: disruption-budget is 0.
          scale-down.well-used         | 0       | Draining underused nodes: scale-down.well-used is 0.
          scale-down.moves-per-day     | 0       | Moving pods to cheaper room: scale-down.moves-per-day is 0.
          scale-down.replace           | false   | Replacing nodes by cheaper ones: scale-down.replace is false.
          scale-down.close             | false   | Keeping small pods off large nodes: scale-down.close is false.
          policy                       | classic | Buying the cheapest mix, and replacing nodes by cheaper ones: policy is classic.
          """)
  void theStatusNamesTheSettingThatTurnsASavingOff(String key, String value, String line) {
    settings.put(key, value);
    assertThat(savingsOff()).containsExactly(line);
  }

  @Test
  void theStatusNamesSavingsThatTheCloudOrTheSchedulerRulesOut() {
    assertThat(savingsOff()).isEmpty();
    pool.base =
        GroupState.builder(0, 10)
            .capacityType(CapacityType.SPOT)
            .traits(Set.of(GroupState.Trait.BEST_EFFORT_DELETION))
            .build();
    cluster =
        cluster.withPendingPods(
            List.of(pod("ml/a", GpuRequest.whole(8)).scoring(Pod.Scoring.SPREAD).build()));
    run(60);
    assertThat(String.join("\n", savingsOff()))
        .hasLineCount(4)
        .contains(
            "gives no price",
            "does not promise to delete",
            "move-to-spot is false",
            "steer-scheduler is false");
  }

  @Test
  void everyMeterHasHelpAndIsInTheManual() throws IOException {
    cluster = cluster.withPendingPods(List.of(pod("ml/a", GpuRequest.whole(1)).build()));
    run(10);
    assertThat(registry.getMeters())
        .hasSizeGreaterThan(20)
        .filteredOn(meter -> meter.getId().getTag("le") == null)
        .allSatisfy(meter -> assertThat(meter.getId().getDescription()).isNotBlank());
    String manual =
        Files.readString(Path.of(System.getProperty("nodekeel.root"), "docs", "monitoring.md"));
    assertThat(MeterName.values())
        .allSatisfy(
            name ->
                assertThat(manual)
                    .containsPattern("`" + name.id.replace('.', '_') + "(_seconds|_total)?`"));
  }

  private List<String> savingsOff() {
    run(1);
    return DisabledSavings.in(Settings.of(settings), last.snapshot()).stream()
        .map(off -> off.get("saving") + ": " + off.get("why"))
        .toList();
  }

  private void run(int seconds) {
    if (autoscaler == null) {
      InstantSource time = () -> now;
      autoscaler =
          Autoscaler.builder()
              .cluster(new FixedCluster())
              .provider(() -> List.of(pool))
              .settings(Settings.of(settings))
              .clock(time.withZone(ZoneOffset.UTC))
              .executor(Runnable::run)
              .listener(new Forwarder())
              .build();
    }
    for (int second = 0; second < seconds; second++) {
      last = autoscaler.step();
      gauges.follow(last, now);
      now = now.plusSeconds(1);
      gauges.show(Optional.of(last), 0, 0, now);
    }
  }

  private Pod.Builder pod(String id, GpuRequest gpus) {
    return Pod.builder(id, PodShape.of(Resources.NONE, gpus))
        .namespace(id.substring(0, id.indexOf('/')))
        .createdAt(now)
        .scoring(Pod.Scoring.PACK);
  }

  /** Also gives the group its machine. */
  private Node node(String name, Pod... pods) {
    pool.machines.add(name);
    pool.target = Math.max(pool.target, pool.machines.size());
    return Node.builder(name, name, GPU_NODE)
        .ready(true)
        .createdAt(now)
        .pods(List.of(pods))
        .build();
  }

  private double gauge(String name, String... tags) {
    return registry.get("nodekeel." + name).tags(tags).gauge().value();
  }

  private Timer timer(String name, String... tags) {
    return registry.get("nodekeel." + name).tags(tags).timer();
  }

  private final class Forwarder implements AutoscalerListener, TimingListener {
    @Override
    public void onDecision(Decision decision) {
      gauges.count(decision);
    }

    @Override
    public void onPassTimed(Duration length) {}

    @Override
    public void onCloudCall(String operation, Duration length, Optional<CloudError.Kind> failure) {
      gauges.onCloudCall(operation, length, failure);
    }
  }

  private final class Pool implements NodeGroup {
    final Set<String> machines = new LinkedHashSet<>();
    GroupState base = GroupState.builder(0, 10).pricePerHour(8).build();
    CloudError.Kind refusal;
    int target;

    @Override
    public String id() {
      return "gpu";
    }

    @Override
    public GroupState refresh() {
      return base.toBuilder()
          .template(GPU_NODE)
          .targetSize(target)
          .instances(
              machines.stream().map(name -> Instance.of(name, Instance.State.RUNNING)).toList())
          .build();
    }

    @Override
    public void grow(Resize request) throws CloudException {
      if (refusal != null) {
        now = now.plusSeconds(3);
        throw new CloudException(refusal, "no");
      }
      target = request.to();
    }

    @Override
    public void withdraw(Resize request) {
      target = request.to();
    }

    @Override
    public Map<String, CloudError> delete(Deletion request) {
      if (refusal != null) {
        return Maps.toMap(request.providerIds(), id -> new CloudError(refusal, "no"));
      }
      machines.clear();
      target = 0;
      cluster = ClusterState.EMPTY;
      return Map.of();
    }
  }

  private final class FixedCluster implements Cluster {
    @Override
    public Optional<ClusterState> observe() {
      return Optional.of(cluster);
    }

    @Override
    public Subscription watch(Runnable onChange) {
      return () -> {};
    }

    @Override
    public Optional<Node> readNode(String providerId) {
      return cluster.nodes().stream().findFirst();
    }

    @Override
    public void taint(String nodeName, Taint taint) {
      setTaints(List.of(taint));
    }

    @Override
    public void untaint(String nodeName, String key) {
      setTaints(List.of());
    }

    @Override
    public boolean evict(Pod pod) {
      throw new AssertionError("no test drains a node");
    }

    private void setTaints(List<Taint> taints) {
      cluster =
          cluster.withNodes(
              Lists.transform(
                  cluster.nodes(),
                  node ->
                      node.toBuilder().shape(GPU_NODE.toBuilder().taints(taints).build()).build()));
    }
  }
}
