package io.nodekeel.kubernetes;

import static io.nodekeel.kubernetes.fixtures.Manifests.labelled;
import static io.nodekeel.kubernetes.fixtures.Manifests.node;
import static io.nodekeel.kubernetes.fixtures.Manifests.object;
import static io.nodekeel.kubernetes.fixtures.Manifests.offering;
import static io.nodekeel.kubernetes.fixtures.Manifests.on;
import static io.nodekeel.kubernetes.fixtures.Manifests.pod;
import static io.nodekeel.kubernetes.fixtures.Requests.CHECK;
import static io.nodekeel.kubernetes.fixtures.Requests.buffer;
import static io.nodekeel.kubernetes.fixtures.Requests.conditions;
import static io.nodekeel.kubernetes.fixtures.Requests.consuming;
import static io.nodekeel.kubernetes.fixtures.Requests.podsOf;
import static io.nodekeel.kubernetes.fixtures.Requests.request;
import static io.nodekeel.kubernetes.fixtures.Requests.template;
import static io.nodekeel.kubernetes.fixtures.SharedPlane.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.kubernetes.fixtures.CountingGroup;
import io.nodekeel.kubernetes.fixtures.SharedPlane;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Requests on a real API server, with upstream's CRDs and no more than the shipped roles. */
@Tag("shared-data")
@RequiresControlPlane
class LiveRequestsTest {
  @RegisterExtension static final SharedPlane PLANE = new SharedPlane();

  private static final Map<String, Object> BOTH_ON =
      Map.of("kubernetes.provisioning-requests", true, "kubernetes.capacity-buffers", true);

  private static KubernetesClient account;

  private final KubernetesClient admin = PLANE.client();
  private final CountingGroup group = new CountingGroup("a");
  private final List<HasMetadata> made = new ArrayList<>();

  @BeforeAll
  static void install() throws IOException {
    Path crds = Path.of(System.getProperty("nodekeel.shared"), "data", "batch");
    if (!Files.isDirectory(crds)) {
      assertNotEquals("true", System.getenv("CI"), crds + " is required in CI");
    }
    assumeTrue(Files.isDirectory(crds), crds + " is absent");
    KubernetesClient admin = PLANE.client();
    for (Path file :
        List.of(
            crds.resolve("autoscaling.x-k8s.io_provisioningrequests.yaml"),
            crds.resolve("autoscaling.x-k8s.io_capacitybuffers.yaml"),
            Path.of(System.getProperty("nodekeel.root"), "deploy", "rbac.yaml"))) {
      admin.resourceList(Files.readString(file)).forceConflicts().serverSideApply();
    }
    Config config =
        new ConfigBuilder(admin.getConfiguration())
            .withOauthToken(
                admin
                    .serviceAccounts()
                    .inNamespace("nodekeel")
                    .withName("nodekeel")
                    .tokenRequest()
                    .getStatus()
                    .getToken())
            .withAutoOAuthToken(null)
            .build();
    account = new KubernetesClientBuilder().withConfig(config).build();
    eventually()
        .until(
            () -> admin.getApiResources("autoscaling.x-k8s.io/v1beta1").getResources().size() == 4);
    assertThatThrownBy(() -> account.services().inAnyNamespace().list())
        .hasMessageContaining("forbidden");
  }

  @AfterAll
  static void disconnect() {
    if (account != null) {
      account.close();
    }
  }

  @AfterEach
  void cleanUp() {
    made.forEach(object -> admin.resource(object).withGracePeriod(0).delete());
    admin.configMaps().inNamespace("nodekeel").delete();
  }

  @Test
  void aRequestIsBoughtBookedAcrossARestartAndConsumed() {
    GenericKubernetesResource train = create(request("train", 2));
    try (KubernetesAutoscaler first = builder().start()) {
      awaitCondition(
          train,
          "Provisioned=False CapacityIsNotFound: .*PodTemplate default/train was not found.*");
      create(template("train", "cpu: '1'"));
      awaitCondition(train, "Provisioned=False NodesAreStarting: It waits for 2 nodes of group a.");
      addNode("a-1");
      addNode("a-2");
      awaitCondition(train, "Provisioned=True CapacityIsProvisioned: .*");
      assertThat(first.health().problems()).isEmpty();
    }

    GenericKubernetesResource check =
        create(
            request(
                "train",
                1,
                CHECK,
                "metadata: {name: check}",
                "apiVersion: autoscaling.x-k8s.io/v1beta1"));
    try (KubernetesAutoscaler second = builder().start()) {
      awaitCondition(check, "Provisioned=False CapacityIsNotFound: The cluster has no room.*");
      create(pod("train-0", consuming("train"), on("a-1")));
      GenericKubernetesResource last = create(pod("train-1", consuming("train"), on("a-2")));
      awaitCondition(train, "BookingExpired=True CapacityBookingConsumed: .*");

      admin.resource(last).withGracePeriod(0).delete();
      awaitCondition(check, "Provisioned=True CapacityIsFound: .*");
      assertThat(group.target).hasValue(2);
      assertThat(second.health().problems()).isEmpty();
    }
  }

  @Test
  void aBufferIsFilledAndRefilledWhenAPodTakesItsRoom() {
    create(
        object(
            "apps/v1",
            "Deployment",
            "web",
            "spec: {replicas: 4, selector: {matchLabels: {app: web}}, template: "
                + podsOf("cpu: '1'")
                + "}",
            "spec: {template: {" + labelled("app: web") + "}}"));
    GenericKubernetesResource spare =
        create(
            buffer(
                "spare",
                "scalableRef: {apiGroup: apps, kind: Deployment, name: web}, percentage: 25"));
    try (KubernetesAutoscaler autoscaler = builder().start()) {
      awaitCondition(spare, "Provisioning=False RequiresNewCapacity: It waits for 1 node.*");
      addNode("a-1");
      awaitCondition(spare, "Provisioning=True FitsExistingCapacity: .*");
      assertThat(admin.resource(spare).get().<Integer>get("status", "replicas")).isEqualTo(1);

      create(pod("web-0", on("a-1")));
      awaitCondition(spare, "Provisioning=False RequiresNewCapacity: .*");
      eventually().untilAsserted(() -> assertThat(group.target).hasValue(2));
      assertThat(autoscaler.health().problems()).isEmpty();
    }
  }

  @Test
  void withoutItsSettingOnlyADumpSeesARequestAndADryRunWritesNothing() throws IOException {
    create(template("train", "cpu: '1'"));
    GenericKubernetesResource train = create(request("train", 2));
    GenericKubernetesResource spare =
        create(buffer("spare", "podTemplateRef: {name: train}, replicas: 1"));

    ClusterDump dump = ClusterDump.take(account, Settings.EMPTY, Clock.systemUTC());
    assertThat(dump.observe().orElseThrow().capacityRequests())
        .map(each -> each.pods().size())
        .containsExactly(2, 1);
    assertThat(dump.warnings())
        .hasSize(2)
        .allMatch(warning -> warning.contains("ignores them unless"));

    MeterRegistry meters = new SimpleMeterRegistry();
    try (KubernetesAutoscaler dry =
        builder().settings(Settings.of(Map.of("dry-run", true))).meters(meters).start()) {
      // A group has meters once there is a plan.
      eventually().until(() -> meters.get("nodekeel.group.size").gauge() != null);
      try (KubernetesAutoscaler buffersOnly =
          builder()
              .settings(Settings.of(Map.of("kubernetes.provisioning-requests", false)))
              .start()) {
        awaitCondition(spare, "Provisioning=False RequiresNewCapacity: .*");
        eventually().untilAsserted(() -> assertThat(group.target).hasValue(1));

        assertThat(admin.resource(train).get().getAdditionalProperties())
            .doesNotContainKey("status");
        assertThat(List.of(dry, buffersOnly))
            .map(KubernetesAutoscaler::isDryRun)
            .containsExactly(true, false);
      }
    }
  }

  private KubernetesAutoscaler.Builder builder() {
    return KubernetesAutoscaler.builder(account)
        .settings(
            Settings.of(
                Map.of("kubernetes.namespace", "nodekeel", "cloud.busy-refresh-interval", "1s")))
        .settings(Settings.of(BOTH_ON))
        .engine(engine -> engine.provider(() -> List.of(group)).policy(SharedPlane.EAGER));
  }

  private GenericKubernetesResource create(GenericKubernetesResource object) {
    eventually().until(() -> admin.resource(object).create() != null);
    made.add(object);
    return object;
  }

  private void addNode(String name) {
    group.instances.add(Instance.of("test://" + name, Instance.State.RUNNING));
    create(node(name, offering("cpu: '1', memory: 1Gi")));
  }

  private void awaitCondition(GenericKubernetesResource object, String pattern) {
    eventually()
        .untilAsserted(
            () ->
                assertThat(conditions(admin.resource(object).get().get("status")))
                    .anyMatch(each -> each.matches(pattern)));
  }
}
