package io.nodekeel.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Comparators;
import com.google.common.collect.Iterables;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.api.policy.ScalingPolicy;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.StateStore;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;

/** The real autoscaler between a fake cloud and a fake cluster, on a clock that the test moves. */
final class World {
  static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

  final FakeCluster cluster = new FakeCluster();
  final List<FakeGroup> groups = new CopyOnWriteArrayList<>();
  final List<Decision> decisions = new CopyOnWriteArrayList<>();

  /** Broken promises that the fakes have seen. Every step asserts that there are none. */
  final List<String> harm = new ArrayList<>();

  volatile Instant now = START;
  StateStore store = StateStore.inMemory();
  CloudProvider provider = () -> List.copyOf(groups);
  ScalingPolicy policy;
  volatile boolean leads = true;
  Executor executor = Runnable::run;

  private final Map<String, Object> settings = new HashMap<>();
  private Autoscaler autoscaler;
  private int podSerial;

  FakeGroup group(String id, NodeShape shape) {
    FakeGroup group = new FakeGroup(id, shape, this);
    groups.add(group);
    return group;
  }

  World set(String key, Object value) {
    settings.put(key, value);
    return this;
  }

  /** Adds pending pods, each younger than those before, and returns the first one's id. */
  String pend(int count, PodShape shape, UnaryOperator<Pod.Builder> details) {
    for (int i = 0; i < count; i++) {
      podSerial++;
      cluster.pending.add(
          details
              .apply(
                  Pod.builder("p" + podSerial, shape)
                      .createdAt(Instant.EPOCH.plusSeconds(podSerial)))
              .build());
    }
    return "p" + (podSerial - count + 1);
  }

  String pend(int count, PodShape shape) {
    return pend(count, shape, pod -> pod);
  }

  String pendGang(Gang gang, int count, PodShape shape) {
    return pend(count, shape, pod -> pod.gang(gang));
  }

  Autoscaler.Builder builder() {
    return builderOnOwnThreads().executor(executor);
  }

  Autoscaler.Builder builderOnOwnThreads() {
    InstantSource time = () -> now;
    Autoscaler.Builder builder =
        Autoscaler.builder()
            .cluster(cluster)
            .provider(provider)
            .settings(Settings.of(settings))
            .clock(time.withZone(ZoneOffset.UTC))
            .stateStore(store)
            .leadership(() -> leads)
            .listener(decisions::add);
    return policy == null ? builder : builder.policy(policy);
  }

  Autoscaler autoscaler() {
    if (autoscaler == null) {
      autoscaler = builder().build();
    }
    return autoscaler;
  }

  /** Loses the process without a chance to close. */
  void crash() {
    autoscaler = null;
  }

  ScalingPlan plan() {
    PassResult result = autoscaler().plan();
    assertThat(result.skipped()).isEmpty();
    assertThat(result.refusals()).isEmpty();
    return result.plan();
  }

  /** The growth that a plan made now would ask for. */
  Map<String, Integer> increases() {
    return increases(plan());
  }

  static Map<String, Integer> increases(ScalingPlan plan) {
    Map<String, Integer> increases = new HashMap<>();
    for (Action.Grow grow : Iterables.filter(plan.actions(), Action.Grow.class)) {
      increases.put(grow.groupId(), grow.count());
    }
    return increases;
  }

  PassResult step() {
    PassResult result = autoscaler().step();
    assertThat(harm).isEmpty();
    return result;
  }

  /** Steps only when the engine asks for it, so a wake-up that it forgets fails the test. */
  PassResult runFor(Duration duration) {
    Instant end = now.plus(duration);
    while (true) {
      PassResult result = step();
      Instant next = Comparators.max(result.nextPassAt(), now.plusMillis(100));
      if (next.isAfter(end)) {
        now = end;
        return result;
      }
      now = next;
    }
  }

  /** For an autoscaler on real threads, whose calls end in their own time. */
  void stepUntil(Autoscaler threaded, BooleanSupplier condition) {
    await()
        .atMost(Duration.ofSeconds(50))
        .pollInterval(Duration.ofMillis(5))
        .pollInSameThread()
        .until(
            () -> {
              stepLater(threaded);
              return condition.getAsBoolean();
            });
  }

  void stepLater(Autoscaler threaded) {
    now = now.plusSeconds(5);
    threaded.step();
  }

  PassResult runSeconds(long seconds) {
    return runFor(Duration.ofSeconds(seconds));
  }

  PassResult runMinutes(long minutes) {
    return runFor(Duration.ofMinutes(minutes));
  }

  List<Decision> decisions(Decision.Kind kind) {
    return decisions.stream().filter(decision -> decision.kind() == kind).toList();
  }

  /** Each failure as a log would show it. */
  List<String> failures() {
    return decisions(Decision.Kind.FAILURE).stream().map(Decision::toString).toList();
  }

  List<Reason.Code> codes(Decision.Kind kind) {
    return decisions(kind).stream().map(decision -> decision.reason().code()).toList();
  }

  Reason whyWaiting(String podId) {
    return plan().waitingPods().get(podId);
  }

  Reason whyKept(String nodeName) {
    return plan().keptNodes().get(nodeName);
  }

  static void assertReason(Reason reason, Reason.Code code, String... fragments) {
    assertThat(reason.code()).as("%s", reason).isEqualTo(code);
    for (String fragment : fragments) {
      assertThat(reason.message()).contains(fragment);
    }
  }
}
