package io.nodekeel.cli.machinepools;

import static io.nodekeel.cli.SharedCluster.CLIENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Iterables;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.nodekeel.cli.Run;
import io.nodekeel.cli.SharedCluster;
import io.nodekeel.cli.webhook.TestCertificate;
import io.nodekeel.gcp.emulator.ComputeEmulator;
import io.nodekeel.gcp.emulator.Delay;
import io.nodekeel.gcp.machinepool.GcpMachinePool;
import io.nodekeel.scheduling.model.queue.Queue;
import io.nodekeel.scheduling.model.queue.QueueStatus;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/**
 * Two processes of the command under the shipped manifests, called by a real API server. In order.
 */
@RequiresControlPlane
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class DeploymentTest {
  private static final String POOL =
      """
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: GCPMachinePool
      metadata: {name: %s, namespace: pools, labels: {nodekeel.io/managed: '%s'}}
      spec: {image: i, %s}
      """;
  private static final String BAD_SPEC = "instanceType: a4-highgpu-8g";
  private static final String GOOD_SPEC =
      BAD_SPEC + ", rootDeviceType: hyperdisk-balanced, provisioningModel: Spot";
  private static final String GANG =
      "apiVersion: scheduling.run.ai/v2alpha2\nkind: PodGroup\nmetadata: {name: g, namespace: pools}\nspec: {%s}";
  private static final String POD =
      """
      apiVersion: v1
      kind: Pod
      metadata: {name: p, namespace: pools, annotations: {gpu-fraction: '%s'}}
      spec: {schedulerName: %s, containers: [{name: main, image: none}]}
      """;

  private final ComputeEmulator compute = ComputeEmulator.start(Clock.systemUTC());
  private Path folder;
  private TestCertificate certificate;
  private Replica first;
  private Replica second;

  @BeforeAll
  void install(@TempDir Path temporary) throws Exception {
    folder = temporary;
    Stream.of(Delay.values()).forEach(delay -> compute.setDelay(delay, Duration.ZERO));
    certificate = TestCertificate.create(folder, "EC");
    certificate.writeTo(folder);
    Installation.install();
    SharedCluster.create("apiVersion: v1\nkind: Namespace\nmetadata: {name: pools}");
    first = new Replica(folder, compute);
    eventually(() -> assertThat(first.readiness()).isEqualTo("200 leading"));
    second = new Replica(folder, compute);
    eventually(() -> assertThat(second.readiness()).isEqualTo("200 standing by"));
  }

  @AfterAll
  void uninstall() throws IOException {
    Installation.removeWebhooks();
    Stream.of(first, second).filter(Objects::nonNull).forEach(Replica::close);
    compute.close();
  }

  @Test
  @Order(1)
  void aStandbysWebhookRefusesBadPoolsAndAdmitsOthers() throws Exception {
    Installation.routeWebhooks(second.webhookPort(), certificate);

    awaitRefusalOfABadPool();
    assertAdmitted(POOL.formatted("good", true, GOOD_SPEC));
    assertAdmitted(POOL.formatted("foreign", false, BAD_SPEC));
    assertThat(second.liveness()).isEqualTo("200 standing by");
  }

  @Test
  @Order(2)
  void theWebhookRefusesBadKaiObjectsAndAdmitsOthers() {
    eventually(
        () ->
            assertRefused(GANG.formatted("subGroups: [{name: a}]"), "spec.subGroups[0].minMember"));
    assertRefused(GANG.formatted("minMember: 0"), "spec.minMember");
    assertRefused(POD.formatted("1.5", "kai-scheduler"), "between 0 and 1");
    assertRefused(
        "apiVersion: scheduling.run.ai/v2\nkind: Queue\nmetadata: {name: q}\nspec: {}",
        "spec.resources");

    assertAdmitted(GANG.formatted("minMember: 2"));
    assertAdmitted(POD.formatted("0.5", "kai-scheduler"));
    assertAdmitted(POD.formatted("1.5", "default-scheduler"));
  }

  @Test
  @Order(2)
  void theWebhookKeepsAQueueThatHasChildren() {
    Queue parent =
        CLIENT
            .getKubernetesSerialization()
            .unmarshal("metadata: {name: org}\nspec: {resources: {gpu: {quota: 1}}}", Queue.class);
    Resource<Queue> queue = CLIENT.resource(CLIENT.resource(parent).create());
    queue.editStatus(stored -> withChildren(stored, List.of("team")));
    try {
      eventually(
          () ->
              assertThatThrownBy(CLIENT.resource(parent).dryRun()::delete)
                  .hasMessageContaining("child queues team"));
    } finally {
      CLIENT.resource(queue.get()).editStatus(stored -> withChildren(stored, List.of()));
      queue.delete();
    }
  }

  @Test
  @Order(3)
  void onlyTheLeaderMakesAPoolsGroupAndTellsOfIt() throws IOException {
    SharedCluster.create(
        """
        apiVersion: cluster.x-k8s.io/v1beta2
        kind: Cluster
        metadata: {name: lab, namespace: pools}
        spec: {infrastructureRef: {kind: GCPCluster, name: lab}}
        ---
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
        kind: GCPCluster
        metadata: {name: lab, namespace: pools}
        spec: {project: emulated-project, region: us-central1}
        ---
        apiVersion: v1
        kind: Secret
        metadata: {name: b200, namespace: pools}
        stringData: {value: join-token}
        """);
    GcpMachinePool pool =
        CLIENT
            .getKubernetesSerialization()
            .unmarshal(POOL.formatted("b200", true, GOOD_SPEC), GcpMachinePool.class);
    pool.addOwnerReference(setReplicas(2));
    CLIENT.resource(pool).create();

    awaitSize(2);
    eventually(
        () ->
            assertThat(CLIENT.v1().events().inNamespace("pools").list().getItems())
                .map(event -> event.getInvolvedObject().getName() + " " + event.getReason())
                .contains("b200 CreatedGroup", "b200 Ready"));
    assertThat(first.log())
        .contains("Pool pools/b200: CreatedGroup")
        .doesNotContain("join-token", ComputeEmulator.TOKEN);
    assertThat(second.log()).doesNotContain("b200");
    assertThatThrownBy(
            () -> CLIENT.resource(pool).accept(changed -> changed.getSpec().subnet = "other"))
        .hasMessageContaining("spec.subnet: cannot be changed");
  }

  @Test
  @Order(4)
  void aRenewedCertificateIsServedWithoutARestartAndTheControllerNeedsNoWebhook() throws Exception {
    TestCertificate renewed = TestCertificate.create(folder, "RSA");
    Installation.routeWebhooks(second.webhookPort(), renewed);
    eventually(
        () ->
            assertThatThrownBy(() -> assertAdmitted(POOL.formatted("good", true, GOOD_SPEC)))
                .hasMessageContaining("x509"));
    setReplicas(3);
    awaitSize(3);

    renewed.writeTo(folder);

    awaitRefusalOfABadPool();
  }

  @Test
  @Order(5)
  void theStandbyTakesOverFromALeaderThatDies() throws Exception {
    first.close();
    setReplicas(4);

    awaitSize(4);
    eventually(() -> assertThat(second.readiness()).isEqualTo("200 leading"));
    assertThat(second.log()).contains("Pool pools/b200: AddedInstances");
    assertThat(compute.runningVms()).hasSize(4);
  }

  @Test
  @Order(6)
  void aPoolIsDeletedUnderTheShippedRights() throws IOException {
    pool().delete();

    eventually(() -> assertThat(pool().get()).isNull());
    assertThat(compute.groupIds()).isEmpty();
    assertThat(compute.templates()).isEmpty();
    assertThat(first.log() + second.log()).doesNotContainIgnoringCase("forbidden");
  }

  @Test
  @Order(7)
  void aLeaderThatCannotRenewIsNotReadyStepsDownAndCompetesAgain() throws Exception {
    CLIENT.rbac().roleBindings().inNamespace("nodekeel").withName("nodekeel-machinepool").delete();

    eventually(() -> assertThat(second.log()).contains("The lease is lost"));
    assertThat(second.readiness()).startsWith("503 The lease cannot be held");
    assertThat(second.liveness()).isEqualTo("200 standing by");

    Installation.read("rbac.yaml").forEach(Installation::apply);
    eventually(() -> assertThat(second.readiness()).isEqualTo("200 leading"));
  }

  @Test
  @Order(8)
  void aSignalFreesTheLeaseAndEndsWithStatusZero() throws Exception {
    var lease = CLIENT.leases().inNamespace("nodekeel").withName("nodekeel-machinepool");
    assertThat(lease.require().getSpec().getHolderIdentity()).isNotEmpty();

    assertThat(second.stop()).as(second.log()).isZero();

    assertThat(lease.require().getSpec().getHolderIdentity()).isNullOrEmpty();
  }

  @Test
  @Order(9)
  void aMissingPermissionIsNamedAtTheStart() throws IOException {
    Path kubeconfig = Files.writeString(folder.resolve("kubeconfig"), Installation.kubeconfig());
    Path config =
        Files.writeString(
            folder.resolve("nodekeel.yaml"),
            "http.address: 127.0.0.1:0\nmachine-pools: {access-token: t, endpoint: '%1$s', resource-manager-endpoint: '%1$s'}"
                .formatted(compute.endpoint()));
    CLIENT.rbac().clusterRoleBindings().withName("nodekeel-machinepool").delete();
    try (KubernetesClient account =
        new KubernetesClientBuilder()
            .withConfig(Config.fromKubeconfig(kubeconfig.toFile()))
            .build()) {
      eventually(
          () ->
              assertThatThrownBy(() -> account.resources(GcpMachinePool.class).list())
                  .hasMessageContaining("forbidden"));
    }

    Run run = Run.of("run-machine-pools", "--config", config, "--kubeconfig", kubeconfig);

    assertThat(run.err()).contains("cannot list GCPMachinePools", "forbidden").hasLineCount(1);
    assertThat(run.status()).isOne();
  }

  /** These links are cert-manager's and the Service proxy's to follow, and neither runs here. */
  @Test
  @Order(10)
  void theManifestsNameEachOther() throws IOException {
    var issued =
        Installation.find("certificate.yaml", "Certificate", GenericKubernetesResource.class);
    assertThat(issued.<List<String>>get("spec", "dnsNames")).containsExactly(TestCertificate.HOST);
    assertThat(issued.<String>get("spec", "secretName"))
        .isEqualTo(Installation.pod().getVolumes().get(0).getSecret().getSecretName());
    for (String file : List.of("webhook-pools.yaml", "webhook-kai.yaml")) {
      assertThat(Installation.read(file).get(0).getMetadata().getAnnotations())
          .containsEntry(
              "cert-manager.io/inject-ca-from",
              issued.getMetadata().getNamespace() + "/" + issued.getMetadata().getName());
    }

    var service = Installation.find("deployment.yaml", "Service", Service.class).getSpec();
    assertThat(service.getSelector())
        .isEqualTo(
            Installation.find("deployment.yaml", "Deployment", Deployment.class)
                .getSpec()
                .getTemplate()
                .getMetadata()
                .getLabels());
    Container container = Installation.pod().getContainers().get(0);
    Map<String, String> addresses = new HashMap<>();
    container
        .getPorts()
        .forEach(port -> addresses.put(port.getName(), "0.0.0.0:" + port.getContainerPort()));
    assertThat(container.getEnv())
        .map(variable -> variable.getName() + "=" + variable.getValue())
        .contains(
            "NODEKEEL_WEBHOOK_ADDRESS="
                + addresses.get(service.getPorts().get(0).getTargetPort().getStrVal()),
            "NODEKEEL_HTTP_ADDRESS="
                + addresses.get(container.getReadinessProbe().getHttpGet().getPort().getStrVal()));
  }

  private static Queue withChildren(Queue queue, List<String> children) {
    queue.setStatus(QueueStatus.builder().setChildQueues(children).build());
    return queue;
  }

  private static void awaitRefusalOfABadPool() {
    eventually(
        () ->
            assertRefused(
                POOL.formatted("bad", true, BAD_SPEC),
                "spec.rootDeviceType: this instanceType cannot use the default, pd-standard"));
  }

  private static void assertRefused(String yaml, String cause) {
    assertThatThrownBy(() -> assertAdmitted(yaml))
        .hasMessageContainingAll("nodekeel.io\" denied the request", cause);
  }

  private static void assertAdmitted(String yaml) {
    assertThat(CLIENT.resource(yaml).dryRun().create().getMetadata().getUid()).isNotEmpty();
  }

  private static HasMetadata setReplicas(int replicas) {
    return CLIENT
        .resource(
            """
            apiVersion: cluster.x-k8s.io/v1beta2
            kind: MachinePool
            metadata: {name: b200, namespace: pools}
            spec:
              clusterName: lab
              replicas: %d
              failureDomains: [us-central1-a]
              template: {spec: {bootstrap: {dataSecretName: b200}, infrastructureRef: {name: b200}}}
            """
                .formatted(replicas))
        .serverSideApply();
  }

  private void awaitSize(int size) {
    eventually(
        () ->
            assertThat(pool().require().getSpec().providerIDList)
                .hasSize(size)
                .isEqualTo(compute.instances(Iterables.getOnlyElement(compute.groupIds()))));
  }

  private static Resource<GcpMachinePool> pool() {
    return CLIENT.resources(GcpMachinePool.class).inNamespace("pools").withName("b200");
  }

  private static void eventually(ThrowingRunnable check) {
    await()
        .atMost(Duration.ofSeconds(90))
        .pollInterval(Duration.ofMillis(200))
        .ignoreExceptions()
        .untilAsserted(check);
  }
}
