package io.nodekeel.kubernetes;

import static io.nodekeel.kubernetes.fixtures.SharedPlane.eventually;
import static io.nodekeel.kubernetes.fixtures.SharedPlane.ourThreads;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Uninterruptibles;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.api.policy.ScalingPolicy;
import io.nodekeel.api.provider.StateStore;
import io.nodekeel.engine.Brake;
import io.nodekeel.kubernetes.fixtures.CountingGroup;
import io.nodekeel.kubernetes.fixtures.SharedPlane;
import io.nodekeel.kubernetes.internal.store.ConfigMapStore;
import io.nodekeel.kubernetes.internal.store.ConfigMaps;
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
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * The embedded autoscaler on a real API server. Each test has a name, and so objects, of its own.
 */
@RequiresControlPlane
class KubernetesAutoscalerTest {
  @RegisterExtension static final SharedPlane PLANE = new SharedPlane();

  private final KubernetesClient client = PLANE.client();
  private final String name = "test-" + UUID.randomUUID();
  private final CountingGroup group = new CountingGroup("a");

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
                  assertThat(PLANE.status(name))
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
  void aReloadTakesEffectUnderTheSameLeaseAndABadOneLeavesTheOldSettings() {
    MeterRegistry registry = new SimpleMeterRegistry();
    try (KubernetesAutoscaler autoscaler = builder().meters(registry).start()) {
      eventually().until(() -> autoscaler.health().isLeading());
      String holder = holder();
      autoscaler.reload(() -> settingsWith("groups.a.spare-nodes", 1));
      eventually().untilAsserted(() -> assertThat(group.target).hasValue(1));

      for (String key : List.of("groups.a.spare-node", "kubernetes.lease-duration")) {
        assertThatThrownBy(() -> autoscaler.reload(() -> settingsWith(key, "9s")))
            .isInstanceOf(ConfigException.class);
        assertThat(autoscaler.health().problems())
            .singleElement()
            .asString()
            .contains("the old ones stay", key);
      }
      autoscaler.brake(Brake.RELEASED.withMinSize("a", 2));
      eventually().untilAsserted(() -> assertThat(group.target).hasValue(2));

      autoscaler.reload(() -> settingsWith("groups.a.spare-nodes", 3));
      eventually()
          .untilAsserted(
              () ->
                  assertThat(registry.get("nodekeel.nodes.requested").counter().count())
                      .isEqualTo(3));
      assertThat(autoscaler.health().problems()).isEmpty();
      assertThat(holder()).isEqualTo(holder);
    }
  }

  @Test
  void aReloadCanBeginAndEndADryRun() {
    try (KubernetesAutoscaler autoscaler = builder().start()) {
      eventually().until(() -> autoscaler.health().isLeading());
      autoscaler.reload(() -> settingsWith("dry-run", true));
      autoscaler.brake(Brake.RELEASED.withMinSize("a", 2));
      eventually().untilAsserted(() -> assertThat(holder()).isNullOrEmpty());
      assertThat(autoscaler.isDryRun()).isTrue();
      assertThat(group.target).hasValue(0);

      autoscaler.reload(() -> settingsWith("dry-run", false));
      eventually().untilAsserted(() -> assertThat(group.target).hasValue(2));
      assertThat(holder()).isNotEmpty();
    }
  }

  @Test
  void onlyAReloadThatChangesHowObjectsAreReadReplacesTheWatches() {
    Set<Thread> before = ourThreads();
    Supplier<Set<Thread>> views =
        () ->
            ImmutableSet.copyOf(
                Sets.filter(
                    Sets.difference(ourThreads(), before),
                    thread -> thread.getName().startsWith("nodekeel-view")));
    try (KubernetesAutoscaler autoscaler = builder().start()) {
      eventually().until(() -> autoscaler.health().isReady());
      Set<Thread> first = views.get();
      autoscaler.reload(() -> settingsWith("limits.max-gpus", 8));
      assertThat(views.get()).hasSize(1).isEqualTo(first);

      autoscaler.reload(() -> settingsWith("kubernetes.evict-local-storage", true));
      eventually().untilAsserted(() -> assertThat(views.get()).hasSize(1).isNotEqualTo(first));
      autoscaler.brake(Brake.RELEASED.withMinSize("a", 1));
      eventually().untilAsserted(() -> assertThat(group.target).hasValue(1));
    }
    eventually().untilAsserted(() -> assertThat(ourThreads()).isSubsetOf(before));
  }

  @Test
  void aPolicyThatHangsMakesItNotLiveThoughTheLoopGoesOn() {
    AtomicReference<Instant> now = new AtomicReference<>(Instant.now());
    InstantSource time = now::get;
    List<Reason.Code> heard = new CopyOnWriteArrayList<>();
    CountDownLatch freed = new CountDownLatch(1);
    ScalingPolicy blocking =
        (snapshot, context) -> {
          Uninterruptibles.awaitUninterruptibly(freed);
          return ScalingPlan.EMPTY;
        };
    try (KubernetesAutoscaler autoscaler =
        builder()
            .clock(time.withZone(ZoneOffset.UTC))
            .settings(Settings.of(Map.of("policy-timeout", "1s")))
            .engine(
                engine ->
                    engine
                        .policy(blocking)
                        .listener(decision -> heard.add(decision.reason().code())))
            .start()) {
      eventually().until(() -> autoscaler.health().toString().contains("policy-timeout"));
      assertThat(autoscaler.health().isLive()).isTrue();

      now.set(now.get().plus(Duration.ofMinutes(5)));
      autoscaler.brake(Brake.RELEASED.pausingScaleDown());
      eventually().until(() -> heard.contains(Reason.Code.PAUSED));

      assertThat(autoscaler.health().isLive()).isFalse();
      freed.countDown();
      eventually()
          .until(
              () -> {
                now.set(now.get().plusSeconds(1));
                autoscaler.brake(Brake.RELEASED);
                return autoscaler.health().isLive();
              });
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
  void fakeNodesAreRefusedForAnyProviderButTheSimulatedOne() {
    assertThatThrownBy(builder().fakeNodes()::start)
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("to be simulated");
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

  private Settings settingsWith(String key, Object value) {
    return SharedPlane.settings(name).overriddenBy(Settings.of(Map.of(key, value)));
  }

  private KubernetesAutoscaler.Builder builder() {
    return PLANE.autoscaler(name, group);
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
}
