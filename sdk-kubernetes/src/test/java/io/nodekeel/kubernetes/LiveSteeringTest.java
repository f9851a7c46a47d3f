package io.nodekeel.kubernetes;

import static io.nodekeel.kubernetes.fixtures.Manifests.asking;
import static io.nodekeel.kubernetes.fixtures.Manifests.node;
import static io.nodekeel.kubernetes.fixtures.Manifests.object;
import static io.nodekeel.kubernetes.fixtures.Manifests.offering;
import static io.nodekeel.kubernetes.fixtures.Manifests.on;
import static io.nodekeel.kubernetes.fixtures.Manifests.pod;
import static io.nodekeel.kubernetes.fixtures.Manifests.setStatus;
import static io.nodekeel.kubernetes.fixtures.SharedPlane.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.google.common.collect.Lists;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.Interceptor;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.kubernetes.fixtures.CountingGroup;
import io.nodekeel.kubernetes.internal.api.ApiServer;
import io.nodekeel.kubernetes.internal.api.PodNominations;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.parse.ObjectParser;
import io.nodekeel.testkit.controlplane.ControlPlane;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Nominations on a real API server, and what a real kube-scheduler does with them. */
@RequiresControlPlane
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class LiveSteeringTest {
  private static final String STARTING =
      "spec: {taints: [{key: node.kubernetes.io/not-ready, effect: NoSchedule}]}\n"
          + "status: {conditions: [{type: Ready, status: 'False'}]}";
  private static final String EIGHT_GPUS = offering("nvidia.com/gpu: '8'");

  private ControlPlane plane;
  private KubernetesClient client;
  private KubernetesCluster cluster;

  @BeforeAll
  void start() {
    plane = ControlPlane.builder().withScheduler().start();
    client =
        new KubernetesClientBuilder().withConfig(Config.fromKubeconfig(plane.kubeconfig())).build();
    cluster = KubernetesCluster.start(client, Settings.EMPTY, Clock.systemUTC());
    create(object("scheduling.k8s.io/v1", "PriorityClass", "urgent", "value: 1000"));
    create(
        object(
            "scheduling.k8s.io/v1",
            "PriorityClass",
            "patient",
            "value: 0",
            "preemptionPolicy: Never"));
  }

  @AfterEach
  void clear() {
    client.pods().inNamespace("default").withGracePeriod(0).delete();
    client.nodes().delete();
    eventually().until(() -> state().nodes().isEmpty() && state().pendingPods().isEmpty());
  }

  @AfterAll
  void stop() {
    cluster.close();
    client.close();
    plane.close();
  }

  @Test
  void podsThatWouldStrandEachOtherFillTheirNodesAsTheseOpenInTurn() {
    List<Integer> gpus = List.of(3, 3, 5, 5, 8);
    for (int i = 0; i < gpus.size(); i++) {
      pending("job-" + i, asking("cpu: '1', nvidia.com/gpu: '%d'".formatted(gpus.get(i))));
    }
    CountingGroup group = new CountingGroup("gpu");
    group.template = NodeShape.builder(Resources.ofMib(16_000, 65_536)).gpus(8).build();
    group.target.set(3);
    List<String> nodes = List.of("gpu-1", "gpu-2", "gpu-3");
    for (String name : nodes) {
      group.instances.add(Instance.of("test://" + name, Instance.State.RUNNING));
      create(node(name, EIGHT_GPUS, STARTING));
    }
    SimpleMeterRegistry meters = new SimpleMeterRegistry();

    try (KubernetesAutoscaler autoscaler =
        KubernetesAutoscaler.builder(client)
            .settings(
                Settings.of(Map.of("kubernetes.namespace", "default", "steer-scheduler", true)))
            .engine(engine -> engine.provider(() -> List.of(group)))
            .meters(meters)
            .start()) {
      eventually().until(() -> meters.get("nodekeel.pods.nominated").gauge().value() == 5);
      for (String name : Lists.reverse(nodes)) {
        // Each opening has the scheduler try all pods, which erases the other nodes' nominations.
        eventually()
            .until(() -> nominees(name).mapToInt(pod -> pod.shape().gpus().devices()).sum() == 8);
        open(name);
        eventually().until(() -> boundGpus(name) == 8);
        eventually().until(() -> events("Steered", name).size() == 1);
      }

      assertThat(group.target).hasValue(3);
      assertThat(autoscaler.health().problems()).isEmpty();
    }
  }

  @Test
  void ourNominationLeavesThePodPendingAndCanBeMovedAndWithdrawn() throws IOException {
    create(node("a", STARTING));
    Pod pod = pending("web");
    assertThat(pod.steerable()).isTrue();

    assertThat(nominate(pod, "a")).isTrue();
    assertThat(cluster.readNode("test://a").orElseThrow().pods()).isEmpty();
    assertThat(state().nodes().get(0).pods()).isEmpty();
    try (KubernetesCluster successor =
        KubernetesCluster.start(client, Settings.EMPTY, Clock.systemUTC())) {
      eventually().until(() -> successor.observe().isPresent());
      assertThat(successor.observe().orElseThrow().pendingPods().get(0).nominatedNode())
          .contains("a");
      assertThat(successor.nominate(pod, "b")).as("one that it has not seen").isFalse();
      assertThat(successor.nominate(seen("web"), "b")).isTrue();
    }
    assertThat(nominationOf("web")).isEqualTo("b");
    cluster.withdrawNomination(pod.toBuilder().nominatedNode("b").build());

    assertThat(nominationOf("web")).isNull();
  }

  @Test
  void aWithdrawalThatArrivesLateLeavesANewerNominationAlone() throws IOException {
    create(node("a", STARTING));
    Pod pod = pending("web");
    nominate(pod, "a");
    Pod nominated = pod.toBuilder().nominatedNode("a").build();
    Interceptor overtaken =
        new Interceptor() {
          @Override
          public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
            try {
              if (request.method().equals("PATCH")) {
                cluster.withdrawNomination(nominated);
                nominate(pod, "a");
              }
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          }
        };

    try (KubernetesClient slow =
            new KubernetesClientBuilder()
                .withConfig(client.getConfiguration())
                .withHttpClientBuilderConsumer(
                    http -> http.addOrReplaceInterceptor("overtaken", overtaken))
                .build();
        KubernetesCluster deposed =
            KubernetesCluster.start(slow, Settings.EMPTY, Clock.systemUTC())) {
      eventually().until(() -> deposed.observe().isPresent());
      deposed.withdrawNomination(nominated);
    }

    assertThat(nominationOf("web")).isEqualTo("a");
  }

  @Test
  void preemptionTakesOurNominationOverAndIsThenLeftAlone() throws IOException {
    create(node("starting", STARTING));
    Pod pod = pending("urgent", "spec: {priorityClassName: urgent}");
    nominate(pod, "starting");

    create(pod("victim", on("full"), asking("cpu: '16'")));
    create(node("full"));
    eventually().until(() -> "full".equals(nominationOf("urgent")));

    assertThat(cluster.nominate(pod, "starting")).isFalse();
    cluster.withdrawNomination(pod.toBuilder().nominatedNode("full").build());
    assertThat(nominationOf("urgent")).isEqualTo("full");
    eventually().until(() -> state().pendingPods().isEmpty());
  }

  @Test
  void aNominationThatNobodyRenewsEndsWithTheNextAttempt() throws IOException {
    create(node("starting", STARTING));
    Pod web = pending("web", asking("cpu: '16'"));
    Pod patient = pending("patient", asking("cpu: '16'"), "spec: {priorityClassName: patient}");
    nominate(web, "starting");
    nominate(patient, "starting");

    create(pod("other", on("full"), asking("cpu: '16'")));
    create(node("full"));

    eventually().until(() -> nominationOf("web") == null);
    eventually().until(() -> seen("patient").schedulerMessage().orElseThrow().startsWith("0/2"));
    assertThat(nominationOf("patient"))
        .as("a pod that never preempts keeps it")
        .isEqualTo("starting");
    assertThat(patient.steerable()).as("so the engine nominates none").isFalse();
  }

  @Test
  void aPodThatHasTakenTheNameIsNotNominated() throws IOException {
    pending("web");
    PodInfo gone =
        new ObjectParser(Settings.EMPTY)
            .parse(Kinds.POD, client.pods().inNamespace("default").withName("web").require())
            .info();
    client.pods().inNamespace("default").withName("web").withGracePeriod(0).delete();
    create(pod("web"));

    assertThat(new PodNominations(new ApiServer(client)).set(gone, "", "a")).isFalse();

    assertThat(nominationOf("web")).isNull();
  }

  @Test
  void itTakesTheShippedRoleForSteering() throws IOException {
    apply("rbac.yaml");
    create(node("a", STARTING));
    Pod pod = pending("web");
    Config restricted =
        new ConfigBuilder(client.getConfiguration())
            .withImpersonateUsername("system:serviceaccount:nodekeel:nodekeel")
            .withImpersonateGroups("system:authenticated")
            .build();
    try (KubernetesClient own = new KubernetesClientBuilder().withConfig(restricted).build();
        KubernetesCluster limited =
            KubernetesCluster.start(own, Settings.EMPTY, Clock.systemUTC())) {
      eventually().until(() -> limited.observe().orElseThrow().pendingPods().size() == 1);
      assertThatIOException()
          .isThrownBy(() -> limited.nominate(pod, "a"))
          .withMessageContainingAll("403", "pods/status");

      apply("rbac-steering.yaml");

      eventually().until(() -> limited.nominate(pod, "a"));
      limited.withdrawNomination(pod.toBuilder().nominatedNode("a").build());
      assertThat(nominationOf("web")).isNull();
    }
  }

  private void apply(String manifest) throws IOException {
    try (InputStream in = Files.newInputStream(Path.of("..", "deploy", manifest))) {
      client.load(in).create();
    }
  }

  /** Admission may not know a new priority class yet. */
  private void create(GenericKubernetesResource object) {
    eventually().until(() -> client.resource(object).create() != null);
  }

  private Pod pending(String name, String... pieces) {
    create(pod(name, pieces));
    int nodes = client.nodes().list().getItems().size();
    return eventually()
        .until(
            () -> seen(name),
            pod -> nodes == 0 || pod.schedulerMessage().orElseThrow().startsWith("0/" + nodes));
  }

  private Pod seen(String name) {
    return state().pendingPods().stream()
        .filter(pod -> pod.id().equals("default/" + name))
        .findAny()
        .orElseThrow();
  }

  /** Returns once the watch shows it. */
  private boolean nominate(Pod pod, String node) throws IOException {
    boolean made = cluster.nominate(pod, node);
    eventually().until(() -> nominees(node).anyMatch(each -> each.id().equals(pod.id())));
    return made;
  }

  private Stream<Pod> nominees(String node) {
    return state().pendingPods().stream()
        .filter(pod -> pod.nominatedNode().equals(Optional.of(node)));
  }

  private int boundGpus(String node) {
    return state().nodes().stream()
        .filter(each -> each.name().equals(node))
        .flatMap(each -> each.pods().stream())
        .mapToInt(pod -> pod.shape().gpus().devices())
        .sum();
  }

  private void open(String name) {
    setStatus(client, node(name, EIGHT_GPUS));
    client
        .nodes()
        .withName(name)
        .patch(PatchContext.of(PatchType.JSON_MERGE), "{\"spec\": {\"taints\": null}}");
  }

  private List<?> events(String reason, String node) {
    return client
        .v1()
        .events()
        .inAnyNamespace()
        .withField("reason", reason)
        .withField("involvedObject.name", node)
        .list()
        .getItems();
  }

  private String nominationOf(String pod) {
    return client
        .pods()
        .inNamespace("default")
        .withName(pod)
        .require()
        .getStatus()
        .getNominatedNodeName();
  }

  private ClusterState state() {
    return cluster.observe().orElseThrow();
  }
}
