package io.nodekeel.kubernetes;

import static io.nodekeel.kubernetes.fixtures.Manifests.UNSCHEDULABLE;
import static io.nodekeel.kubernetes.fixtures.Manifests.annotated;
import static io.nodekeel.kubernetes.fixtures.Manifests.labelled;
import static io.nodekeel.kubernetes.fixtures.Manifests.object;
import static io.nodekeel.kubernetes.fixtures.Manifests.pod;
import static io.nodekeel.kubernetes.fixtures.Manifests.setStatus;
import static io.nodekeel.kubernetes.fixtures.SharedPlane.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.base.Ascii;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Quota;
import io.nodekeel.api.config.Settings;
import io.nodekeel.kubernetes.fixtures.SharedPlane;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Each source against a real API server, with upstream's CRDs and the shipped ClusterRole. */
@RequiresControlPlane
@Tag("shared-data")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class GangSourcesLiveTest {
  private static final Path CRDS =
      Path.of(System.getProperty("nodekeel.shared", "shared"), "data", "batch");
  private static final Path RBAC =
      Path.of(System.getProperty("nodekeel.root"), "deploy", "rbac.yaml");
  private static final String VOLCANO = "scheduling.volcano.sh/v1beta1";

  @RegisterExtension static final SharedPlane PLANE = new SharedPlane();

  private final List<HasMetadata> installed = new ArrayList<>();
  private KubernetesClient admin;
  private KubernetesClient limited;
  private KubernetesCluster cluster;

  @BeforeAll
  void start() throws IOException {
    assumeTrue(Files.isDirectory(CRDS) || "true".equals(System.getenv("CI")), CRDS + " is absent");
    admin = PLANE.client();
    for (String name : List.of("volcano.sh_podgroups", "volcano.sh_queues", "x-k8s.io_podgroups")) {
      install(
          admin.resource(Files.readString(CRDS.resolve("scheduling." + name + ".yaml"))).item());
    }
    install(schemaless("batch.volcano.sh", "v1alpha1", "Job"));
    admin.resourceList(Files.readString(RBAC)).items().stream()
        .filter(
            object ->
                object.getKind().equals("ClusterRole")
                    && object.getMetadata().getName().equals("nodekeel-view"))
        .forEach(
            role -> {
              role.getMetadata().setName("gangs");
              install(role);
            });
    install(
        object(
            "rbac.authorization.k8s.io/v1",
            "ClusterRoleBinding",
            "gangs",
            "roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: gangs}",
            "subjects: [{kind: User, name: gangs}]"));
    limited =
        new KubernetesClientBuilder()
            .withConfig(
                new ConfigBuilder(admin.getConfiguration())
                    .withImpersonateUsername("gangs")
                    .build())
            .build();
    create(object(VOLCANO, "Queue", "team", "spec: {capability: {nvidia.com/gpu: 16}}"));
    create(object(VOLCANO, "PodGroup", "train", "spec: {minMember: 2, queue: team}"));
    create(object("scheduling.x-k8s.io/v1alpha1", "PodGroup", "train", "spec: {minMember: 3}"));
    create(
        object(
            "batch.volcano.sh/v1alpha1",
            "Job",
            "podless",
            "spec: {queue: team, tasks: [{name: w, replicas: 2, template: {spec: {containers: [{name: c}]}}}]}",
            "status: {state: {phase: Pending}}"));
    cluster = KubernetesCluster.start(limited, Settings.EMPTY, Clock.systemUTC());
  }

  @AfterAll
  void stop() {
    if (cluster != null) {
      cluster.close();
      limited.close();
      admin.pods().inNamespace("default").withGracePeriod(0).delete();
      installed.forEach(object -> admin.resource(object).delete());
    }
  }

  @Test
  void volcanoGivesGangsQueuesAndRequests() throws IOException {
    for (String name : List.of("volcano-0", "volcano-1")) {
      createWaiting(
          name,
          "spec: {schedulerName: volcano}",
          annotated("scheduling.k8s.io/group-name", "train"));
    }

    awaitGang("volcano:default/train", 2);
    ClusterDump dump = ClusterDump.take(limited, Settings.EMPTY, Clock.systemUTC());
    assertThat(dump.warnings()).isEmpty();
    for (ClusterState state :
        List.of(cluster.observe().orElseThrow(), dump.observe().orElseThrow())) {
      assertThat(state.queues().get("volcano:team").limit()).isEqualTo(Quota.ofGpus(16));
      assertThat(state.capacityRequests())
          .singleElement()
          .satisfies(request -> assertThat(request.pods()).hasSize(2));
    }

    setStatus(admin, object(VOLCANO, "Queue", "team", "status: {state: Closed}"));
    eventually()
        .until(
            () ->
                pending()
                    .anyMatch(
                        pod ->
                            pod.hindrance()
                                .equals(Optional.of("its Volcano queue team is Closed"))));
  }

  @Test
  void coschedulingGivesAGangOfItsOwnThoughVolcanoHasAGroupOfThatName() {
    createWaiting("coscheduled", labelled("scheduling.x-k8s.io/pod-group: train"));

    awaitGang("coscheduling:default/train", 3);
  }

  @Test
  void aDeclaredGangNeedsNoMoreThanTheMembersThatHaveNotFinished() {
    for (String name : List.of("declared-0", "declared-1")) {
      createWaiting(
          name, annotated("nodekeel.io/gang", "train"), annotated("nodekeel.io/gang-size", "2"));
    }
    awaitGang("gang:default/train", 2);

    setStatus(admin, pod("declared-0", "status: {phase: Succeeded}"));
    awaitGang("gang:default/train", 1);
  }

  private void awaitGang(String id, int minimum) {
    eventually()
        .untilAsserted(
            () ->
                assertThat(
                        pending()
                            .filter(pod -> pod.hindrance().isEmpty())
                            .flatMap(pod -> pod.gang().stream())
                            .map(gang -> gang.id() + " " + gang.requiredSets().values()))
                    .contains(id + " [" + minimum + "]"));
  }

  private Stream<Pod> pending() {
    return cluster.observe().orElseThrow().pendingPods().stream();
  }

  private void createWaiting(String name, String... pieces) {
    create(pod(name, pieces));
    setStatus(admin, pod(name, UNSCHEDULABLE));
  }

  /** A new CRD takes a moment to be served. */
  private void create(HasMetadata object) {
    eventually().untilAsserted(() -> admin.resource(object).create());
  }

  private void install(HasMetadata object) {
    installed.add(admin.resource(object).create());
  }

  private static HasMetadata schemaless(String group, String version, String kind) {
    String plural = Ascii.toLowerCase(kind) + "s";
    return object(
        "apiextensions.k8s.io/v1",
        "CustomResourceDefinition",
        plural + "." + group,
        "spec: {group: %s, scope: Namespaced, names: {kind: %s, plural: %s}}"
            .formatted(group, kind, plural),
        "spec: {versions: [{name: %s, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}"
            .formatted(version));
  }
}
