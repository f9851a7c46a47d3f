package io.nodekeel.kubernetes;

import static io.nodekeel.kubernetes.fixtures.DenyingWebhook.WORDS;
import static io.nodekeel.kubernetes.fixtures.Manifests.UNSCHEDULABLE;
import static io.nodekeel.kubernetes.fixtures.Manifests.asking;
import static io.nodekeel.kubernetes.fixtures.Manifests.budget;
import static io.nodekeel.kubernetes.fixtures.Manifests.labelled;
import static io.nodekeel.kubernetes.fixtures.Manifests.node;
import static io.nodekeel.kubernetes.fixtures.Manifests.on;
import static io.nodekeel.kubernetes.fixtures.Manifests.pod;
import static io.nodekeel.kubernetes.fixtures.SharedPlane.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.rbac.ClusterRole;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.ScalingPolicy;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.api.provider.StateStore;
import io.nodekeel.engine.Brake;
import io.nodekeel.engine.Policies;
import io.nodekeel.engine.internal.runtime.Calls;
import io.nodekeel.engine.internal.runtime.Pass;
import io.nodekeel.engine.internal.state.Journal;
import io.nodekeel.engine.internal.state.Row;
import io.nodekeel.kubernetes.fixtures.CountingGroup;
import io.nodekeel.kubernetes.fixtures.DenyingWebhook;
import io.nodekeel.kubernetes.fixtures.Manifests;
import io.nodekeel.kubernetes.internal.api.ApiServer;
import io.nodekeel.kubernetes.internal.api.PodEvictions;
import io.nodekeel.kubernetes.internal.parse.ObjectParser;
import io.nodekeel.kubernetes.internal.store.ConfigMapStore;
import io.nodekeel.kubernetes.internal.store.ConfigMaps;
import io.nodekeel.kubernetes.internal.translate.ViewMode;
import io.nodekeel.kubernetes.internal.view.ClusterView;
import io.nodekeel.testkit.controlplane.ControlPlane;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The autoscaler under the shipped RBAC, on a real API server that refuses it in various ways. */
@RequiresControlPlane
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RefusalsTest {
  private static final String NAMESPACE = "nodekeel";
  private static final NodeShape SHAPE =
      NodeShape.builder(Resources.ofMib(16_000, 64 << 10)).build();

  private final AtomicReference<Instant> now = new AtomicReference<>(Instant.now());
  private ControlPlane plane;
  private KubernetesClient admin;
  private KubernetesClient limited;
  private DenyingWebhook webhook;
  private MeterRegistry meters;
  private KubernetesAutoscaler autoscaler;

  /** A group of nodes that the test registers. */
  private static final class Group implements NodeGroup {
    final String id;
    final Set<String> nodes = ConcurrentHashMap.newKeySet();

    volatile boolean unauthorized;

    Group(String id, String... nodeNames) {
      this.id = id;
      Stream.of(nodeNames).forEach(name -> nodes.add("test://" + name));
    }

    @Override
    public String id() {
      return id;
    }

    @Override
    public GroupState refresh() throws CloudException {
      if (unauthorized) {
        throw new CloudException(
            CloudError.Kind.DENIED, "HTTP 401 for " + id + ": " + "no ".repeat(600));
      }
      List<Instance> instances =
          nodes.stream().map(name -> Instance.of(name, Instance.State.RUNNING)).toList();
      return GroupState.builder(0, 10)
          .targetSize(instances.size())
          .instances(instances)
          .template(SHAPE)
          .build();
    }

    @Override
    public void grow(Resize request) {
      throw new AssertionError("no pod is pending");
    }

    @Override
    public void withdraw(Resize request) {
      throw new AssertionError("nothing was ordered");
    }

    @Override
    public Map<String, CloudError> delete(Deletion request) {
      nodes.removeAll(request.providerIds());
      return Map.of();
    }
  }

  @BeforeAll
  void startPlane() throws IOException {
    plane = ControlPlane.builder().start();
    admin = clientOf(plane.kubeconfig());
    try (InputStream rbac =
        Files.newInputStream(Path.of(System.getProperty("nodekeel.root"), "deploy", "rbac.yaml"))) {
      admin.load(rbac).items().forEach(each -> admin.resource(each).create());
    }
    limited =
        clientOf(
            plane.kubeconfigWithToken(
                admin
                    .serviceAccounts()
                    .inNamespace(NAMESPACE)
                    .withName("nodekeel")
                    .tokenRequest()
                    .getStatus()
                    .getToken()));
    webhook = new DenyingWebhook(plane, admin);
  }

  @AfterEach
  void clear() {
    webhook.allowAll();
    if (autoscaler != null) {
      autoscaler.close();
      autoscaler = null;
    }
    admin.pods().inNamespace("default").withGracePeriod(0).delete();
    admin.nodes().delete();
    admin.configMaps().inNamespace(NAMESPACE).delete();
  }

  @AfterAll
  void stopPlane() {
    webhook.close();
    limited.close();
    admin.close();
    plane.close();
  }

  @Test
  void aCloudThatDeniesFiveHundredGroupsMakesOneProblemInAStatusThatFits() {
    List<Group> groups = IntStream.range(0, 500).mapToObj(i -> new Group("g" + i)).toList();
    start(groups);
    awaitNoProblem();

    groups.forEach(group -> group.unauthorized = true);
    awaitProblem("497 more", "HTTP 401");
    assertThat(autoscaler.health().problems()).hasSize(1);

    groups.forEach(group -> group.unauthorized = false);
    awaitNoProblem();
  }

  @Test
  void aStateStoreThatIsRefusedAndThenABrakeWithATypo() {
    webhook.deny("nodekeel-state", 403);
    start(List.of(new Group("h100")));
    awaitProblem("state store", WORDS);

    create(ConfigMaps.named(NAMESPACE, "nodekeel-brake").addToData("max-size", "h10=1").build());
    webhook.allowAll();
    awaitProblem("paused", "h10");

    admin.configMaps().inNamespace(NAMESPACE).withName("nodekeel-brake").delete();
    awaitNoProblem();
  }

  @Test
  void aRoleThatLacksAnOptionalKindHoldsOnlyThePodsThatDependOnIt() {
    ClusterRole shipped = admin.rbac().clusterRoles().withName("nodekeel-view").require();
    setRules(shipped, resource -> !resource.equals("resourceclaims"));
    try {
      String small = asking("cpu: 600m");
      create(
          pod("plain", small),
          pod("claiming", small, "spec: {resourceClaims: [{name: a, resourceClaimName: a}]}"));
      Manifests.setStatus(admin, pod("plain", UNSCHEDULABLE));
      Manifests.setStatus(admin, pod("claiming", UNSCHEDULABLE));
      CountingGroup group = new CountingGroup("a");
      start(List.of(group));

      String permission =
          "the permission to list and watch resourceclaims in the API group \"resource.k8s.io\" is missing";
      awaitProblem(permission);
      await(
          () -> {
            assertThat(messagesAbout("plain", "TriggeredScaleUp")).isNotEmpty();
            assertThat(messagesAbout("claiming", "NotTriggerScaleUp"))
                .anyMatch(message -> message.contains(permission));
            assertThat(group.target).hasValue(1);
          });
    } finally {
      setRules(shipped, resource -> true);
    }
  }

  @Test
  void aRemovalThatIsRefusedAtEachStep() {
    create(node("idle"), node("room"), pod("web", on("idle")));
    Group group = new Group("a", "idle");
    ClusterRole shipped = admin.rbac().clusterRoles().withName("nodekeel-act").require();
    setActRules(shipped, "events");
    start(List.of(group));
    awaitProblem("Node idle cannot be tainted", "HTTP 403", "cannot patch resource");

    webhook.deny("idle", 400);
    setActRules(shipped, "events", "nodes");
    awaitProblem("Node idle cannot be tainted", WORDS);

    webhook.deny("web", 429);
    awaitProblem("Pod default/web cannot be evicted", "HTTP 403", "pods/eviction");

    setActRules(shipped, "events", "nodes", "pods/eviction");
    awaitProblem("Pod default/web cannot be evicted", "HTTP 429", WORDS);
    await(
        () ->
            assertThat(admin.v1().events().inNamespace("default").list().getItems())
                .anyMatch(
                    event ->
                        event.getReason().equals("ScaleDownFailed")
                            && event.getMessage().contains(WORDS)));

    webhook.allowAll();
    awaitNoProblem();
  }

  @Test
  void aWebhookThatDeniesAnEvictionIsQuotedWhateverItsCode() throws IOException {
    create(node("host"), pod("guarded", on("host")));
    Pod pod = podOfHost();

    for (int code : List.of(400, 401, 403, 404, 409, 422, 429, 500, 503)) {
      webhook.deny("guarded", code);
      assertThatThrownBy(() -> evictions().evictOrExplain(pod), "with code %s", code)
          .isInstanceOf(IOException.class)
          .hasMessageContainingAll("HTTP " + code, "freeze.example.com", WORDS);
    }
  }

  @Test
  void aBudgetIsQuotedAndSoIsTheServerIfThereAreTwo() throws IOException {
    String selector = "{matchLabels: {app: db}}";
    create(
        node("host"),
        pod("db", on("host"), labelled("app: db")),
        budget("quorum", selector, "spec: {minAvailable: 1}"));
    Manifests.setStatus(
        admin, pod("db", "status: {phase: Running, conditions: [{type: Ready, status: 'True'}]}"));
    Manifests.setStatus(
        admin,
        budget(
            "quorum",
            selector,
            "status: {observedGeneration: 1, disruptionsAllowed: 0, currentHealthy: 1, desiredHealthy: 1, expectedPods: 1}"));
    Pod pod = podOfHost();

    assertThat(evictions().evictOrExplain(pod))
        .get()
        .asString()
        .contains("Cannot evict pod", "budget quorum needs 1 healthy pods");

    create(budget("second", selector, "spec: {minAvailable: 1}"));
    assertThatThrownBy(() -> evictions().evictOrExplain(pod))
        .isInstanceOf(IOException.class)
        .hasMessageContainingAll("HTTP 500", "more than one PodDisruptionBudget");
  }

  @Test
  void closingWhileInterruptedWritesTheJournalAndFreesTheLease() {
    create(node("first"));
    Group group = new Group("a", "first", "second");
    start(List.of(group));
    // The clock stands still, so that no further write falls due.
    eventually().until(() -> journal().contains("unneeded%2Ffirst"));
    create(node("second"));
    eventually()
        .until(
            () ->
                meters
                        .get("nodekeel.nodes.kept")
                        .tag("reason", "unneeded_too_briefly")
                        .gauge()
                        .value()
                    == 2);
    assertThat(journal()).doesNotContain("unneeded%2Fsecond");

    Thread.currentThread().interrupt();
    autoscaler.close();

    assertThat(Thread.interrupted()).isTrue();
    assertThat(journal()).contains("unneeded%2Fsecond");
    assertThat(
            admin
                .leases()
                .inNamespace(NAMESPACE)
                .withName("nodekeel")
                .require()
                .getSpec()
                .getHolderIdentity())
        .isNullOrEmpty();
  }

  @ParameterizedTest
  @CsvSource({"10, 0", "9223372036854775807, 1"})
  void theJournalOfFiveHundredGroupsWithAHundredLabelsFits(long values, int problems)
      throws IOException {
    Random random = new Random(1);
    List<Row> rows = new ArrayList<>();
    for (int i = 0; i < 500; i++) {
      List<String> fields = new ArrayList<>(List.of("g" + i));
      for (int label = 0; label < 100; label++) {
        fields.addAll(
            List.of("label", "example.com/feature-" + label, "v" + random.nextLong(values)));
      }
      rows.add(Row.of("template", fields.toArray()));
    }
    StateStore store = new ConfigMapStore(limited, NAMESPACE, "nodekeel-state");
    List<Row> restored = new ArrayList<>();
    Journal.Section section =
        new Journal.Section() {
          @Override
          public void save(Consumer<Row> sink) {
            rows.forEach(sink);
          }

          @Override
          public Runnable parse(Row row) {
            return () -> restored.add(row);
          }
        };
    Calls calls = new Calls(Runnable::run, Duration.ofMinutes(1), text -> text, () -> {});
    Pass pass = new Pass(now.get(), true, Duration.ofMinutes(1), decision -> {});
    Journal journal = new Journal(store, calls, List.of(section));

    journal.load(pass);
    journal.touch();
    journal.save(pass);
    new Journal(store, calls, List.of(section)).load(pass);

    assertThat(pass.gatherProblems().lines())
        .hasSize(problems)
        .allMatch(problem -> problem.message().contains("left out"));
    assertThat(restored).hasSizeGreaterThan(problems == 0 ? 499 : 250);
    assertThat(Set.copyOf(rows).containsAll(restored)).isTrue();
    assertThat(store.compareAndSet("provider.state", null, "x".repeat(300 << 10))).isTrue();
  }

  private void start(List<? extends NodeGroup> groups) {
    InstantSource time = now::get;
    ScalingPolicy policy = Policies.create(Policies.DEFAULT, Settings.EMPTY);
    meters = new SimpleMeterRegistry();
    autoscaler =
        KubernetesAutoscaler.builder(limited)
            .clock(time.withZone(ZoneOffset.UTC))
            .meters(meters)
            .settings(
                Settings.of(
                    Map.of(
                        "kubernetes.namespace", NAMESPACE,
                        "call-timeout", "1h",
                        "scale-down.drain-timeout", "1m",
                        "group-defaults.unneeded-time", "1m")))
            .engine(
                engine ->
                    engine
                        .provider(() -> List.copyOf(groups))
                        .policy(
                            (snapshot, context) ->
                                policy.plan(snapshot, context).toBuilder()
                                    .revisitAt(context.now())
                                    .build()))
            .start();
  }

  private void awaitProblem(String... fragments) {
    await(
        () -> {
          Health health = autoscaler.health();
          assertThat(health.problems()).anySatisfy(line -> assertThat(line).contains(fragments));
          assertThat(health.isReady()).isTrue();
          assertThat(problemsInStatus()).anySatisfy(line -> assertThat(line).contains(fragments));
          assertThat(meters.get("nodekeel.problems").gauge().value()).isPositive();
        });
  }

  private void awaitNoProblem() {
    await(
        () -> {
          assertThat(autoscaler.health().problems()).isEmpty();
          assertThat(problemsInStatus()).isEmpty();
          assertThat(meters.get("nodekeel.problems").gauge().value()).isZero();
        });
  }

  /** Moves the clock on, and wakes the loop, until the assertion holds. */
  private void await(ThrowingRunnable assertion) {
    eventually()
        .untilAsserted(
            () -> {
              now.set(now.get().plusSeconds(3));
              autoscaler.brake(Brake.RELEASED);
              assertion.run();
            });
  }

  private List<String> problemsInStatus() {
    Map<?, ?> status =
        admin.getKubernetesSerialization().unmarshal(data("nodekeel-status", "status"), Map.class);
    return ((List<?>) status.get("problems")).stream().map(String::valueOf).toList();
  }

  private String journal() {
    return data("nodekeel-state", "engine.journal");
  }

  private String data(String configMap, String key) {
    return admin
        .configMaps()
        .inNamespace(NAMESPACE)
        .withName(configMap)
        .require()
        .getData()
        .get(key);
  }

  private List<String> messagesAbout(String pod, String reason) {
    return admin.v1().events().inNamespace("default").list().getItems().stream()
        .filter(
            event ->
                event.getInvolvedObject().getName().equals(pod) && event.getReason().equals(reason))
        .map(Event::getMessage)
        .toList();
  }

  private void setActRules(ClusterRole shipped, String... resources) {
    setRules(shipped, List.of(resources)::contains);
  }

  /** Leaves the role only some of its resources. */
  private void setRules(ClusterRole shipped, Predicate<String> kept) {
    ClusterRole role =
        admin.rbac().clusterRoles().withName(shipped.getMetadata().getName()).require();
    role.setRules(
        shipped.getRules().stream()
            .map(
                rule ->
                    rule.edit()
                        .withResources(rule.getResources().stream().filter(kept).toList())
                        .build())
            .filter(rule -> !rule.getResources().isEmpty())
            .toList());
    admin.resource(role).update();
  }

  private Pod podOfHost() throws IOException {
    try (KubernetesCluster cluster =
        KubernetesCluster.start(admin, Settings.EMPTY, Clock.systemUTC())) {
      eventually().until(() -> cluster.observe().isPresent());
      return cluster.readNode("test://host").orElseThrow().pods().get(0);
    }
  }

  private PodEvictions evictions() {
    ObjectParser parser = new ObjectParser(Settings.EMPTY);
    return new PodEvictions(
        new ApiServer(admin), new ClusterView(parser, ViewMode.AUTOSCALER, Clock.systemUTC()));
  }

  private void create(HasMetadata... objects) {
    Stream.of(objects).forEach(object -> admin.resource(object).create());
  }

  private static KubernetesClient clientOf(String kubeconfig) {
    return new KubernetesClientBuilder().withConfig(Config.fromKubeconfig(kubeconfig)).build();
  }
}
