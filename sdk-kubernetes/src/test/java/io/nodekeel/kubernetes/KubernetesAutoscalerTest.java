package io.nodekeel.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Uninterruptibles;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.api.policy.ScalingPolicy;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.api.provider.StateStore;
import io.nodekeel.engine.Brake;
import io.nodekeel.kubernetes.internal.store.ConfigMapStore;
import io.nodekeel.kubernetes.internal.store.ConfigMaps;
import io.nodekeel.testkit.controlplane.ControlPlane;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * The embedded autoscaler on a real API server. Each test has a name, and so objects, of its own.
 */
@RequiresControlPlane
class KubernetesAutoscalerTest {
  private static ControlPlane plane;
  private static KubernetesClient client;

  private final String name = "test-" + UUID.randomUUID();
  private final CountingGroup group = new CountingGroup();

  @BeforeAll
  static void startPlane() {
    plane = ControlPlane.builder().start();
    client =
        new KubernetesClientBuilder().withConfig(Config.fromKubeconfig(plane.kubeconfig())).build();
  }

  @AfterAll
  static void stopPlane() {
    client.close();
    plane.close();
  }

  @Test
  void aBadSettingFailsTheStartAndLeavesNoThread() {
    Set<Thread> before = ourThreads();

    assertThatThrownBy(
            builder().settings(Settings.of(Map.of("kubernetes.lease-duraton", "5s")))::start)
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("kubernetes.lease-duration");
    eventually().untilAsserted(() -> assertThat(ourThreads()).isSubsetOf(before));
  }

  @Test
  void oneOfTwoLeadsAndClosingHandsOverWithoutWaitingOutTheLease() {
    Set<Thread> before = ourThreads();
    Settings longLease = Settings.of(Map.of("kubernetes.lease-duration", "15s"));
    try (KubernetesAutoscaler first = builder().settings(longLease).start()) {
      eventually().until(() -> first.health().isLeading());
      try (KubernetesAutoscaler second = builder().settings(longLease).start()) {
        eventually().until(() -> second.health().isReady());
        assertThat(second.health().isLeading()).isFalse();
        String holder = holder();

        closeEarly(first);

        assertThat(holder()).isNotEqualTo(holder);
        assertThat(first.health().isLive()).isFalse();
        eventually().until(() -> second.health().isLeading());
      }
    }
    eventually().untilAsserted(() -> assertThat(ourThreads()).isSubsetOf(before));
  }

  @Test
  void aReplicaThatLosesTheLeaseStopsAndLaterLeadsAgain() {
    try (KubernetesAutoscaler autoscaler = builder().start()) {
      eventually().until(() -> autoscaler.health().isLeading());

      setHolder("{\"holderIdentity\":\"another\",\"renewTime\":\"2999-01-01T00:00:00.000000Z\"}");
      eventually().until(() -> !autoscaler.health().isLeading());
      autoscaler.brake(Brake.RELEASED.withMinSize("a", 2));
      eventually().until(() -> autoscaler.health().isReady());
      assertThat(group.target).hasValue(0);

      setHolder("{\"holderIdentity\":\"\"}");
      eventually().untilAsserted(() -> assertThat(group.target).hasValue(2));
    }
  }

  @Test
  void aBrakeThatIsSetHoldsFromTheFirstPassAndOneThatIsGarbledToo() {
    group.min = 1;
    ConfigMap brake =
        ConfigMaps.named("default", name + "-brake").addToData("pause-scale-op", "true").build();
    client.resource(brake).create();
    try (KubernetesAutoscaler autoscaler = builder().start()) {
      eventually()
          .untilAsserted(
              () ->
                  assertThat(status())
                      .contains("cannotGrow", "Scale-up is paused", "pause-scale-op"));
      assertThat(group.target).hasValue(0);
      assertThat(autoscaler.health().problems())
          .singleElement()
          .asString()
          .contains("pause-scale-up");

      client.resource(brake).delete();

      eventually().untilAsserted(() -> assertThat(group.target).hasValue(1));
    }
  }

  @Test
  void metersFollowTheGroupsAndGoOnClose() {
    MeterRegistry registry = new SimpleMeterRegistry();
    group.min = 3;
    try (KubernetesAutoscaler autoscaler = builder().meters(registry).start()) {
      eventually()
          .untilAsserted(
              () ->
                  assertThat(
                          registry
                              .get("nodekeel.group.cost.per.hour")
                              .tags("group", "a", "autoscaler", name)
                              .gauge()
                              .value())
                      .isEqualTo(7.5));

      assertThat(autoscaler.health().isLeading()).isTrue();
      assertThat(registry.get("nodekeel.nodes.requested").counter().count()).isEqualTo(3);
      assertThat(
              registry
                  .get("nodekeel.decisions")
                  .tags("kind", "grow", "reason", "group_minimum")
                  .counter()
                  .count())
          .isEqualTo(1);
    }
    assertThat(registry.getMeters()).isEmpty();
  }

  @Test
  void aLoopThatIsStuckIsNotLive() {
    AtomicReference<Instant> now = new AtomicReference<>(Instant.now());
    InstantSource time = now::get;
    CountDownLatch stuck = new CountDownLatch(1);
    CountDownLatch freed = new CountDownLatch(1);
    ScalingPolicy blocking =
        (snapshot, context) -> {
          stuck.countDown();
          Uninterruptibles.awaitUninterruptibly(freed);
          return ScalingPlan.EMPTY;
        };
    try (KubernetesAutoscaler autoscaler =
        builder()
            .clock(time.withZone(ZoneOffset.UTC))
            .engine(engine -> engine.policy(blocking))
            .start()) {
      Uninterruptibles.awaitUninterruptibly(stuck);
      assertThat(autoscaler.health().isLive()).isTrue();

      now.set(now.get().plus(Duration.ofMinutes(5)));

      assertThat(autoscaler.health().isLive()).isFalse();
      freed.countDown();
      eventually().until(() -> autoscaler.health().isLive());
    }
  }

  @Test
  void theStoreComparesAndSetsUnderAnyKeyAcrossReplicas() throws Exception {
    List<StateStore> replicas =
        List.of(
            new ConfigMapStore(client, "default", name),
            new ConfigMapStore(client, "default", name));
    List<String> keys =
        List.of(
            "engine.intent.zone/a b",
            "engine.intent.zone_2fa b",
            "..",
            "",
            "ü".repeat(300),
            "ü".repeat(301));
    for (String key : keys) {
      assertThat(replicas.get(0).compareAndSet(key, null, "of " + key)).isTrue();
    }
    for (String key : keys) {
      assertThat(replicas.get(1).compareAndSet(key, "stale", "lost")).isFalse();
      assertThat(replicas.get(1).read(key)).contains("of " + key);
      assertThat(replicas.get(1).compareAndSet(key, "of " + key, null)).isTrue();
      assertThat(replicas.get(0).read(key)).isEmpty();
    }
    ExecutorService threads = Executors.newFixedThreadPool(2);
    for (int round = 0; round < 10; round++) {
      String key = "race-" + round;
      List<Callable<Boolean>> racers =
          replicas.stream()
              .<Callable<Boolean>>map(
                  store -> () -> store.compareAndSet(key, null, UUID.randomUUID().toString()))
              .toList();
      assertThat(threads.invokeAll(racers))
          .extracting(Future::get)
          .containsExactlyInAnyOrder(true, false);
    }
    threads.shutdown();
  }

  @Test
  void theStoreLeavesANewerFormatAlone() {
    client
        .resource(
            ConfigMaps.named("default", name)
                .editMetadata()
                .addToAnnotations("nodekeel.io/format-version", "2")
                .endMetadata()
                .build())
        .create();

    assertThatThrownBy(
            () -> new ConfigMapStore(client, "default", name).compareAndSet("key", null, "text"))
        .hasMessageContaining("format 2");
  }

  @Test
  void everySettingIsDocumented() throws IOException {
    String manual =
        Files.readString(Path.of(System.getProperty("nodekeel.root"), "docs", "configuration.md"));

    assertThat(KubernetesAutoscaler.settings())
        .allSatisfy(
            setting ->
                assertThat(manual)
                    .contains(
                        "| `"
                            + setting.key()
                            + "` | "
                            + setting.defaultText().map(text -> "`" + text + "` ").orElse("")
                            + "|"));
  }

  private KubernetesAutoscaler.Builder builder() {
    return KubernetesAutoscaler.builder(client)
        .settings(
            Settings.of(
                Map.of(
                    "kubernetes",
                    Map.of("name", name, "namespace", "default", "lease-duration", "6s"))))
        .engine(engine -> engine.provider(() -> List.of(group)));
  }

  /** The compiler warns of a direct call inside the try block. */
  private static void closeEarly(KubernetesAutoscaler autoscaler) {
    autoscaler.close();
  }

  private String holder() {
    return client
        .leases()
        .inNamespace("default")
        .withName(name)
        .require()
        .getSpec()
        .getHolderIdentity();
  }

  private void setHolder(String spec) {
    client
        .leases()
        .inNamespace("default")
        .withName(name)
        .patch(PatchContext.of(PatchType.JSON_MERGE), "{\"spec\":" + spec + "}");
  }

  private String status() {
    return client
        .configMaps()
        .inNamespace("default")
        .withName(name + "-status")
        .require()
        .getData()
        .get("status");
  }

  private static ConditionFactory eventually() {
    return await().atMost(Duration.ofSeconds(60)).ignoreExceptions();
  }

  private static Set<Thread> ourThreads() {
    return Sets.filter(
        Thread.getAllStackTraces().keySet(), thread -> thread.getName().startsWith("nodekeel"));
  }

  /** A group whose target grows and whose machines never come. */
  private static final class CountingGroup implements NodeGroup {
    final AtomicInteger target = new AtomicInteger();
    volatile int min;

    @Override
    public String id() {
      return "a";
    }

    @Override
    public GroupState refresh() {
      return GroupState.builder(min, 10)
          .targetSize(target.get())
          .pricePerHour(2.5)
          .template(NodeShape.builder(Resources.ofMib(1000, 1024)).build())
          .build();
    }

    @Override
    public void grow(Resize request) {
      target.set(request.to());
    }

    @Override
    public void withdraw(Resize request) {
      target.set(request.to());
    }

    @Override
    public Map<String, CloudError> delete(Deletion request) {
      return Map.of();
    }
  }
}
