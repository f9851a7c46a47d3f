package io.nodekeel.kubernetes.internal.report;

import static io.nodekeel.kubernetes.fixtures.Manifests.UNSCHEDULABLE;
import static io.nodekeel.kubernetes.fixtures.Manifests.annotated;
import static io.nodekeel.kubernetes.fixtures.Manifests.asking;
import static io.nodekeel.kubernetes.fixtures.Manifests.budget;
import static io.nodekeel.kubernetes.fixtures.Manifests.inGroup;
import static io.nodekeel.kubernetes.fixtures.Manifests.labelled;
import static io.nodekeel.kubernetes.fixtures.Manifests.node;
import static io.nodekeel.kubernetes.fixtures.Manifests.on;
import static io.nodekeel.kubernetes.fixtures.Manifests.pod;
import static io.nodekeel.kubernetes.fixtures.Manifests.podGroup;
import static io.nodekeel.kubernetes.fixtures.Manifests.queue;
import static io.nodekeel.kubernetes.fixtures.Manifests.with;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Comparators;
import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.api.provider.StateStore;
import io.nodekeel.engine.Autoscaler;
import io.nodekeel.engine.AutoscalerListener;
import io.nodekeel.engine.Cluster;
import io.nodekeel.engine.Decision;
import io.nodekeel.engine.PassResult;
import io.nodekeel.kubernetes.fixtures.Footprint;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import io.nodekeel.kubernetes.internal.kind.ParsedObject;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.parse.ObjectParser;
import io.nodekeel.kubernetes.internal.translate.ViewMode;
import io.nodekeel.kubernetes.internal.view.ClusterView;
import io.nodekeel.kubernetes.internal.watch.ViewUpdater;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;

/**
 * The engine, its stored state, the view, the event feed and the meters through a simulated month.
 * Every three hours a gang comes and goes, and no pod, gang, queue, node or instance has a name
 * that was seen before.
 */
class HostSafetyMemoryTest {
  private static final int JOBS_A_DAY = 8;

  /** Far less than one reference for each job between the two halves of a run. */
  private static final int TOLERANCE = 10;

  private Instant now = Instant.parse("2030-01-01T00:00:00Z");
  private final Clock clock = ((InstantSource) () -> now).withZone(ZoneOffset.UTC);
  private final ObjectParser parser = new ObjectParser(Settings.EMPTY);
  private final ClusterView view = new ClusterView(parser, ViewMode.AUTOSCALER, clock);
  private final EventQueue queue = new EventQueue(new Named());
  private final ViewUpdater updater = new ViewUpdater(view, queue::add, () -> {});
  private final MeterRegistry registry = new SimpleMeterRegistry();
  private final Gauges gauges = MicrometerGauges.in(registry).apply("test");
  private final StateStore store = StateStore.inMemory();
  private final Map<String, GenericKubernetesResource> nodes = new HashMap<>();
  private final Multiset<Decision.Kind> decided = EnumMultiset.create(Decision.Kind.class);
  private Pool pool = new Pool("first");
  private int machines;
  private int events;

  @Test
  void isFlatOverAMonth() {
    List<Integer> daily = footprints(30, decision -> {});

    assertThat(growth(daily)).as("%s", daily).isLessThanOrEqualTo(TOLERANCE);
    assertThat(decided.count(Decision.Kind.DELETE)).isEqualTo(30 * JOBS_A_DAY * 2);
    assertThat(decided.count(Decision.Kind.BACK_OFF)).isEqualTo(30);
    assertThat(events).isGreaterThan(30 * JOBS_A_DAY * 5);
  }

  @Test
  void theCheckFindsALeakOfOneNameAJobWithinDays() {
    List<String> leak = new ArrayList<>();

    List<Integer> daily =
        footprints(
            6,
            decision -> {
              if (decision.kind() == Decision.Kind.GROW) {
                leak.add(decision.subject());
              }
            });

    assertThat(leak).hasSizeLessThan(2 * 6 * JOBS_A_DAY);
    assertThat(growth(daily)).isGreaterThan(TOLERANCE);
  }

  @Test
  void aGroupsMetersGoWithIt() {
    footprints(1, decision -> {});
    pool = new Pool("second");

    footprints(1, decision -> {});

    assertThat(registry.find("nodekeel.nodes.requested").counters()).hasSize(1);
    assertThat(registry.getMeters())
        .noneMatch(meter -> "first".equals(meter.getId().getTag("group")));
  }

  private static int growth(List<Integer> daily) {
    int half = daily.size() / 2;
    return Collections.max(daily.subList(half, daily.size()))
        - Collections.max(daily.subList(0, half));
  }

  private List<Integer> footprints(int days, AutoscalerListener listener) {
    Settings settings =
        Settings.of(
            Map.of(
                "cloud",
                Map.of(
                    "refresh-interval", "10m", "busy-refresh-interval", "2m", "stale-after", "1h"),
                "scale-down.headroom",
                false));
    List<Integer> daily = new ArrayList<>();
    try (Autoscaler autoscaler =
        Autoscaler.builder()
            .cluster(new ViewedCluster())
            .provider(() -> List.of(pool))
            .settings(settings)
            .clock(clock)
            .executor(Runnable::run)
            .stateStore(store)
            .listener(queue::add)
            .listener(gauges::count)
            .listener(decision -> decided.add(decision.kind()))
            .listener(listener)
            .build()) {
      for (int day = 0; day < days; day++) {
        for (int job = 0; job < JOBS_A_DAY; job++) {
          runJob(autoscaler, "job-" + day + "-" + job, /* withADud= */ job == 1);
        }
        daily.add(Footprint.of(autoscaler, updater, queue, gauges, store));
      }
    }
    return daily;
  }

  private void runJob(Autoscaler autoscaler, String job, boolean withADud) {
    String apart =
        "spec: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution:"
            + " [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {job: %s}}}]}}}";
    GenericKubernetesResource member =
        pod("", inGroup(job), labelled("job: " + job), asking("cpu: '12'"), apart.formatted(job));
    List<GenericKubernetesResource> members =
        List.of(
            with(member, "metadata: {name: " + job + "-a}"),
            with(member, "metadata: {name: " + job + "-b}"));
    List<GenericKubernetesResource> others =
        List.of(
            queue(job, -1, -1),
            podGroup(job, "minMember: 2, queue: " + job),
            budget(job, "{matchLabels: {job: " + job + "}}"),
            pod(
                job + "-bad",
                inGroup(job + "-gone"),
                annotated("gpu-fraction", job),
                UNSCHEDULABLE));
    others.forEach(this::put);
    members.forEach(pod -> put(with(pod, UNSCHEDULABLE)));
    pool.duds = withADud ? 1 : 0;
    // The pods are bound at once: left pending beside their nodes, they would count as refused.
    runUntil(autoscaler, Duration.ofHours(1), () -> nodes.size() == 2);

    assertThat(nodes).as(job).hasSize(2);
    Iterator<String> free = nodes.keySet().iterator();
    members.forEach(pod -> put(with(pod, on(free.next()))));
    run(autoscaler, Duration.ofHours(1));

    Iterables.concat(members, others).forEach(this::delete);
    run(autoscaler, Duration.ofHours(1));
  }

  private void run(Autoscaler autoscaler, Duration length) {
    runUntil(autoscaler, length, () -> false);
  }

  private void runUntil(Autoscaler autoscaler, Duration length, BooleanSupplier done) {
    Instant end = now.plus(length);
    while (now.isBefore(end) && !done.getAsBoolean()) {
      PassResult pass = autoscaler.step();
      gauges.follow(pass, now);
      gauges.show(Optional.of(pass), 0, queue.dropped(), now);
      events += queue.nextBatch(pass.plan(), now).size();
      now = Comparators.min(end, Comparators.max(pass.nextPassAt(), now.plusSeconds(1)));
    }
  }

  private void put(HasMetadata object) {
    put(kindOf(object), object);
  }

  private <F extends ObjectInfo> void put(Kind<F> kind, HasMetadata object) {
    updater.put(kind, parser.parse(kind, object));
  }

  private void delete(HasMetadata object) {
    Kind<?> kind = kindOf(object);
    updater.put(kind, ParsedObject.gone(kind.keyOf(object)));
  }

  private Kind<?> kindOf(HasMetadata object) {
    return parser.kindOf(object.getApiVersion(), object.getKind()).orElseThrow();
  }

  /** Its machines register at once, but for the duds, which never do. */
  private final class Pool implements NodeGroup {
    final String id;
    final Map<String, Instance> instances = new LinkedHashMap<>();
    int duds;

    Pool(String id) {
      this.id = id;
    }

    @Override
    public String id() {
      return id;
    }

    @Override
    public GroupState refresh() {
      return GroupState.builder(0, 10)
          .targetSize(instances.size())
          .instances(instances.values())
          .template(NodeShape.builder(Resources.ofMib(16_000, 64 << 10)).build())
          .build();
    }

    @Override
    public void grow(Resize request) {
      while (instances.size() < request.to()) {
        String name = "machine-" + ++machines;
        instances.put(name, Instance.of("test://" + name, Instance.State.RUNNING));
        if (duds-- <= 0) {
          nodes.put(name, node(name, "metadata: {creationTimestamp: '" + now + "'}"));
          put(nodes.get(name));
        }
      }
    }

    @Override
    public void withdraw(Resize request) {
      throw new AssertionError("every order has an instance");
    }

    @Override
    public Map<String, CloudError> delete(Deletion request) {
      for (String providerId : request.providerIds()) {
        String name = providerId.substring("test://".length());
        instances.remove(name);
        Optional.ofNullable(nodes.remove(name)).ifPresent(HostSafetyMemoryTest.this::delete);
      }
      return Map.of();
    }
  }

  private final class ViewedCluster implements Cluster {
    @Override
    public Optional<ClusterState> observe() {
      return Optional.of(view.state());
    }

    @Override
    public Subscription watch(Runnable onChange) {
      return () -> {};
    }

    @Override
    public Optional<Node> readNode(String providerId) {
      return view.state().nodes().stream()
          .filter(node -> node.providerId().equals(providerId))
          .findFirst();
    }

    @Override
    public void taint(String nodeName, Taint taint) {
      String taints = "spec: {taints: [{key: '%s', value: '%s', effect: NoSchedule}]}";
      put(with(nodes.get(nodeName), taints.formatted(taint.key(), taint.value())));
    }

    @Override
    public void untaint(String nodeName, String key) {
      put(nodes.get(nodeName));
    }

    @Override
    public boolean evict(Pod pod) {
      throw new AssertionError("a gang is never evicted");
    }
  }

  private static final class Named implements InvolvedObjects {
    @Override
    public Optional<ObjectReference> pod(String podId) {
      return Optional.of(Kinds.POD.reference(podId, ""));
    }

    @Override
    public Optional<ObjectReference> node(String nodeName) {
      return Optional.of(Kinds.NODE.reference(nodeName, ""));
    }

    @Override
    public ObjectReference autoscaler() {
      return Kinds.POD.reference("default/autoscaler", "");
    }
  }
}
