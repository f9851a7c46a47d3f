package io.nodekeel.gcp.machinepool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.cloud.compute.v1.InstanceTemplate;
import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.Interceptor;
import io.nodekeel.api.config.Settings;
import io.nodekeel.gcp.emulator.CallFault;
import io.nodekeel.gcp.emulator.ComputeEmulator;
import io.nodekeel.gcp.emulator.Delay;
import io.nodekeel.gcp.internal.api.ComputeApi;
import io.nodekeel.gcp.internal.api.ConnectionSettings;
import io.nodekeel.gcp.machinepool.internal.cluster.Owners;
import io.nodekeel.testkit.contract.ManualClock;
import io.nodekeel.testkit.controlplane.ControlPlane;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;

/**
 * A real API server with upstream's CRDs, the emulator, and a controller with the rights that the
 * example ships. The tests play Cluster API's part. The cluster is its own workload cluster.
 */
final class Rig implements AutoCloseable {
  static final String CAPI = "cluster.x-k8s.io/v1beta2";
  static final String CAPG = "infrastructure.cluster.x-k8s.io/v1beta1";
  private static final Duration PATIENCE = Duration.ofSeconds(45);

  private final List<CustomResourceDefinition> crds =
      List.of(
          Manifests.upstreamCrd("cluster.x-k8s.io_clusters"),
          Manifests.upstreamCrd("cluster.x-k8s.io_machinepools"),
          Manifests.upstreamCrd("infrastructure.cluster.x-k8s.io_gcpclusters"),
          Manifests.upstreamCrd("infrastructure.cluster.x-k8s.io_gcpmachinepools"));
  final ManualClock clock = new ManualClock(Instant.parse("2026-01-01T00:00:00Z"));
  final ComputeEmulator compute = ComputeEmulator.start(clock);
  final ControlPlane plane = ControlPlane.builder().start();
  final KubernetesClient admin = clientOf(plane.kubeconfig()).build();

  /** What the controller has written, to either side. */
  final List<String> writes = new CopyOnWriteArrayList<>();

  private final Multiset<String> reads = ConcurrentHashMultiset.create();
  private final AtomicBoolean mortal = new AtomicBoolean();
  private final AtomicBoolean dead = new AtomicBoolean();
  private final KubernetesClient limited;
  private MachinePoolController controller;

  Rig() throws IOException {
    for (CustomResourceDefinition crd : crds) {
      admin.resource(crd).create();
    }
    apply(
        Files.readString(
            Path.of(System.getProperty("nodekeel.root"), "examples/machinepool/rbac.yaml")));
    String token =
        admin
            .serviceAccounts()
            .inNamespace("nodekeel")
            .withName("nodekeel-machinepool")
            .tokenRequest()
            .getStatus()
            .getToken();
    limited =
        clientOf(plane.kubeconfigWithToken(token))
            .withHttpClientBuilderConsumer(http -> http.addOrReplaceInterceptor("fate", new Fate()))
            .build();
    for (CustomResourceDefinition crd : crds) {
      eventually(
          () ->
              assertThat(
                      admin.supports(
                          crd.getSpec().getGroup() + "/v1beta1",
                          crd.getSpec().getNames().getKind()))
                  .isTrue());
    }
    Stream.of(Delay.values()).forEach(delay -> compute.setDelay(delay, Duration.ZERO));
    heal();
  }

  /** Lets one write through and then cuts the controller off, as the end of its process would. */
  private final class Fate implements Interceptor {
    @Override
    public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
      String path = request.uri().getPath();
      if (request.method().equals("GET")) {
        reads.add(path.substring(path.lastIndexOf("/gcpmachinepools/") + 1));
      } else if (dead.get()) {
        throw new KubernetesClientException("the controller is dead");
      } else {
        wrote(request.method() + " " + path);
      }
    }
  }

  private boolean wrote(String what) {
    writes.add(what);
    dead.set(mortal.get());
    return dead.get();
  }

  void heal() {
    compute.heal();
    compute.inject(CallFault.UNAVAILABLE, Integer.MAX_VALUE, call -> dead.get());
    compute.inject(
        CallFault.LOST_REPLY, Integer.MAX_VALUE, call -> call.isChange() && wrote(call.toString()));
  }

  void start(String resync) {
    start(resync, () -> true);
  }

  void start(String resync, BooleanSupplier leads) {
    stop();
    dead.set(false);
    Settings timers =
        Settings.of(
            Map.of(
                "resource-manager-endpoint",
                compute.endpoint(),
                "resync-interval",
                resync,
                "busy-interval",
                "50ms"));
    controller =
        MachinePoolController.start(
            limited, settingsFor(compute).overriddenBy(timers), clock, leads);
    assertThat(controller.isHealthy()).isTrue();
  }

  static ComputeApi connect(ComputeEmulator compute) {
    return new ComputeApi(ConnectionSettings.read(settingsFor(compute)));
  }

  private static Settings settingsFor(ComputeEmulator compute) {
    return Settings.of(
        Map.of(
            "endpoint",
            compute.endpoint(),
            "access-token",
            ComputeEmulator.TOKEN,
            "poll-pause",
            "0s"));
  }

  void stop() {
    if (controller != null) {
      controller.close();
    }
  }

  /** Runs controllers that each die at their first write, until all is well. Returns how many. */
  int crashUntil(ThrowingRunnable allIsWell) {
    stop();
    mortal.set(true);
    int lives = 0;
    do {
      assertThat(++lives).as("lives, after %s", writes).isLessThan(30);
      start("200ms");
      eventually(
          () -> {
            if (!dead.get()) {
              allIsWell.run();
            }
          });
      stop();
    } while (dead.get());
    mortal.set(false);
    start("200ms");
    return lives;
  }

  /** Waits for a whole pass that began after this call. */
  void awaitPass(String pool) {
    int before = reads.count("gcpmachinepools/" + pool);
    eventually(() -> assertThat(reads.count("gcpmachinepools/" + pool)).isGreaterThan(before + 1));
  }

  static void eventually(ThrowingRunnable check) {
    await()
        .atMost(PATIENCE)
        .pollInterval(Duration.ofMillis(50))
        .ignoreExceptions()
        .untilAsserted(check);
  }

  void apply(String yaml) {
    admin
        .resourceList(yaml)
        .items()
        .forEach(object -> admin.resource(object).forceConflicts().serverSideApply());
  }

  void patch(String apiVersion, String kind, String name, String yaml) {
    admin
        .genericKubernetesResources(apiVersion, kind)
        .inNamespace("default")
        .withName(name)
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            Manifests.JSON.asJson(Manifests.JSON.unmarshal(yaml, Map.class)));
  }

  void secret(String name, String key, String value) {
    admin
        .resource(
            new SecretBuilder()
                .withNewMetadata()
                .withName(name)
                .withNamespace("default")
                .endMetadata()
                .addToData(key, Base64.getEncoder().encodeToString(value.getBytes(UTF_8)))
                .build())
        .forceConflicts()
        .serverSideApply();
  }

  void addCluster(String name, String gcpSpec) {
    apply(
        """
        apiVersion: %1$s
        kind: Cluster
        metadata: {name: %3$s, namespace: default}
        spec: {infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: GCPCluster, name: %3$s}}
        ---
        apiVersion: %2$s
        kind: GCPCluster
        metadata: {name: %3$s, namespace: default}
        spec: {project: emulated-project, region: us-central1, %4$s}
        """
            .formatted(CAPI, CAPG, name, gcpSpec));
    secret(name + "-kubeconfig", "value", plane.kubeconfig());
  }

  /** The pool's bootstrap data is the Secret of its name. */
  void addPool(
      String name, String cluster, int replicas, String zones, UnaryOperator<String> edit) {
    apply(
        """
        apiVersion: %1$s
        kind: MachinePool
        metadata: {name: %2$s, namespace: default}
        spec:
          clusterName: %3$s
          replicas: %4$d
          failureDomains: [%5$s]
          template:
            spec:
              clusterName: %3$s
              version: v1.34.3
              bootstrap: {dataSecretName: %2$s}
              infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: GCPMachinePool, name: %2$s}
        """
            .formatted(CAPI, name, cluster, replicas, zones));
    GcpMachinePool pool =
        Manifests.JSON.unmarshal(
            edit.apply(Manifests.pool(name, "instanceType: g2-standard-8")), GcpMachinePool.class);
    pool.addOwnerReference(machinePool(name));
    admin.resource(pool).create();
  }

  GenericKubernetesResource machinePool(String name) {
    return admin
        .genericKubernetesResources(CAPI, "MachinePool")
        .inNamespace("default")
        .withName(name)
        .get();
  }

  GcpMachinePool pool(String name) {
    return admin.resources(GcpMachinePool.class).inNamespace("default").withName(name).get();
  }

  /** As {@code STATUS REASON: MESSAGE}. */
  String condition(String pool, String type) {
    return pool(pool).getStatus().conditions.stream()
        .filter(condition -> condition.getType().equals(type))
        .map(
            condition ->
                condition.getStatus() + " " + condition.getReason() + ": " + condition.getMessage())
        .collect(joining());
  }

  void awaitCondition(String pool, String type, String... parts) {
    eventually(() -> assertThat(condition(pool, type)).contains(parts));
  }

  /** Each as {@code TYPE REASON: MESSAGE}. */
  List<String> eventsOf(String pool) {
    return admin
        .v1()
        .events()
        .inNamespace("default")
        .withField("involvedObject.uid", pool(pool).getMetadata().getUid())
        .list()
        .getItems()
        .stream()
        .map(event -> event.getType() + " " + event.getReason() + ": " + event.getMessage())
        .toList();
  }

  Owners ownersOf(String pool, String cluster) {
    return new Owners(
        machinePool(pool),
        admin
            .genericKubernetesResources(CAPI, "Cluster")
            .inNamespace("default")
            .withName(cluster)
            .get(),
        admin
            .genericKubernetesResources(CAPG, "GCPCluster")
            .inNamespace("default")
            .withName(cluster)
            .get());
  }

  String groupOf(String pool) {
    return Iterables.getOnlyElement(groupsOf(pool));
  }

  List<String> groupsOf(String pool) {
    return compute.groupIds().stream()
        .filter(id -> id.matches("[a-z]+-" + pool + "-\\p{XDigit}{8}_.*"))
        .toList();
  }

  List<InstanceTemplate> templatesOf(String pool) {
    return compute.templates().stream()
        .filter(template -> template.getName().matches(pool + "-\\p{XDigit}{16}"))
        .toList();
  }

  /** The cloud has so many VMs, and the pool says just that. */
  void assertSettled(String name, int size) {
    GcpMachinePool pool = pool(name);
    assertThat(pool.getSpec().providerIDList)
        .hasSize(size)
        .isEqualTo(compute.instances(groupOf(name)));
    assertThat(pool.getStatus().replicas).isEqualTo(size);
    assertThat(pool.getStatus().ready).isTrue();
    assertThat(pool.getStatus().conditions)
        .allMatch(
            condition ->
                condition.getObservedGeneration().equals(pool.getMetadata().getGeneration()));
    assertThat(condition(name, "Ready")).startsWith("True");
    assertThat(condition(name, "Shrinking")).startsWith("False");
  }

  void assertGone(String name) {
    assertThat(pool(name)).isNull();
    assertThat(groupsOf(name)).isEmpty();
    assertThat(templatesOf(name)).isEmpty();
  }

  private static KubernetesClientBuilder clientOf(String kubeconfig) {
    Config config = Config.fromKubeconfig(kubeconfig);
    config.setNoProxy(new String[] {"127.0.0.1"});

    config.setRequestTimeout((int) PATIENCE.toMillis());
    return new KubernetesClientBuilder().withConfig(config);
  }

  @Override
  public void close() {
    try (plane;
        compute;
        admin;
        limited) {
      stop();
    }
  }
}
