package io.nodekeel.gcp.machinepool;

import static io.nodekeel.gcp.machinepool.Rig.CAPG;
import static io.nodekeel.gcp.machinepool.Rig.CAPI;
import static io.nodekeel.gcp.machinepool.Rig.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.cloud.compute.v1.InstanceTemplate;
import com.google.cloud.compute.v1.Items;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.nodekeel.gcp.emulator.CallFault;
import io.nodekeel.gcp.emulator.ComputeEmulator;
import io.nodekeel.gcp.emulator.Delay;
import io.nodekeel.gcp.emulator.GroupDefinition;
import io.nodekeel.gcp.emulator.Shortage;
import io.nodekeel.gcp.internal.api.ComputeApi;
import io.nodekeel.gcp.machinepool.internal.Leadership;
import io.nodekeel.gcp.machinepool.internal.cloud.CloudNames;
import io.nodekeel.gcp.machinepool.internal.cloud.PoolOwnership;
import io.nodekeel.gcp.machinepool.internal.cloud.PoolTemplates;
import io.nodekeel.gcp.machinepool.internal.cloud.VmProperties;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.io.IOException;
import java.security.KeyPairGenerator;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/** The life of the pool {@code gpu}, in order, beside a sibling whose name starts the same. */
@Tag("shared-data")
@RequiresControlPlane
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class LifecycleTest {
  private static final String ZONE = ComputeEmulator.ZONE;
  private static final String SIBLING = "gpu-b";

  private Rig rig;
  private ComputeEmulator compute;

  @BeforeAll
  void start() throws IOException {
    rig = new Rig();
    compute = rig.compute;
    rig.addCluster("lab", "");
    rig.start("200ms");
  }

  @AfterAll
  void stop() {
    if (rig != null) {
      rig.close();
    }
  }

  @Test
  @Order(1)
  void aPoolWaitsForItsBootstrapDataAndThenSpansItsZones() {
    rig.addPool("unlabelled", "lab", 1, ZONE, yaml -> yaml.replace("'true'", "'false'"));
    rig.addPool(SIBLING, "lab", 2, "us-central1-b, us-central1-c", yaml -> yaml);
    rig.awaitCondition(SIBLING, "InstanceTemplateReady", "False WaitingForBootstrapData");
    assertThat(compute.groupIds()).isEmpty();

    rig.secret(SIBLING, "value", "token-1");

    eventually(() -> rig.assertSettled(SIBLING, 2));
    assertThat(compute.runningVms())
        .extracting(vm -> vm.labels().get("topology.kubernetes.io/zone"))
        .containsExactlyInAnyOrder("us-central1-b", "us-central1-c");
    assertThat(
            compute.group(rig.groupOf(SIBLING)).getUpdatePolicy().getInstanceRedistributionType())
        .isEqualTo("NONE");
    assertThat(rig.pool("unlabelled").getStatus()).isNull();
    assertThat(rig.pool("unlabelled").getFinalizers()).isEmpty();
  }

  @Test
  @Order(2)
  void aPoolIsCreatedThoughTheControllerDiesAtEveryWrite() {
    rig.stop();
    rig.secret("gpu", "value", "token-1");
    rig.addPool("gpu", "lab", 2, ZONE, yaml -> yaml);

    int lives = rig.crashUntil(() -> rig.assertSettled("gpu", 2));

    assertThat(lives).as("the claim, template, group, list and status").isGreaterThan(5);
    assertThat(rig.templatesOf("gpu"))
        .singleElement()
        .satisfies(template -> assertThat(userData(template)).isEqualTo("token-1"));
    assertWritesNothing();
  }

  @Test
  @Order(3)
  void newVmsGetTheNewTokenAndOldOnesAreNotOutdatedByIt() {
    rig.stop();
    rig.secret("gpu", "value", "token-2");
    setReplicas(3);

    rig.crashUntil(() -> rig.assertSettled("gpu", 3));

    assertThat(rig.templatesOf("gpu"))
        .extracting(LifecycleTest::userData)
        .containsExactlyInAnyOrder("token-1", "token-2");
    assertThat(rig.condition("gpu", "InstancesUpToDate")).startsWith("True");
  }

  @Test
  @Order(4)
  void aChangedSpecIsReportedAndUnusedTemplatesGo() {
    rig.secret("gpu", "value", "token-3");
    eventually(() -> assertThat(userData(currentTemplate())).isEqualTo("token-3"));
    rig.stop();
    rig.patch(CAPG, "GCPMachinePool", "gpu", "spec: {instanceType: g2-standard-16}");

    rig.crashUntil(() -> rig.assertSettled("gpu", 3));

    assertThat(currentTemplate().getProperties().getMachineType()).isEqualTo("g2-standard-16");
    eventually(
        () ->
            assertThat(rig.templatesOf("gpu"))
                .as("two that VMs have, and the current one")
                .hasSize(3));
    assertThat(rig.condition("gpu", "InstancesUpToDate")).startsWith("False Outdated: 3 of 3");
  }

  @Test
  @Order(5)
  void shrinkingDrainsTheEmptiestNodeAndCanBeCalledOff() {
    List<String> ids = compute.instances(rig.groupOf("gpu"));
    for (int node = 0; node < 3; node++) {
      rig.apply(
          "---\n{apiVersion: v1, kind: Node, metadata: {name: n%d}, spec: {providerID: '%s'}}"
              .formatted(node, ids.get(node)));
    }
    Stream.of("n0-a", "n0-b", "n1-a", "n2-a", "n2-b").forEach(this::runPod);
    // Without the disruption controller, a budget allows no eviction.
    rig.apply(
        """
        apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata: {name: all, namespace: default}
        spec: {minAvailable: 5, selector: {}}
        """);
    setReplicas(2);
    eventually(() -> assertThat(taintedNodes()).containsExactly("n1"));
    rig.awaitPass("gpu");
    assertThat(pod("n1-a").isMarkedForDeletion()).isFalse();

    setReplicas(3);
    eventually(() -> rig.assertSettled("gpu", 3));
    assertThat(taintedNodes()).isEmpty();

    rig.stop();
    rig.admin.policy().v1().podDisruptionBudget().inNamespace("default").delete();
    setReplicas(2);
    rig.crashUntil(() -> assertThat(pod("n1-a").isMarkedForDeletion()).isTrue());
    rig.awaitPass("gpu");
    assertThat(compute.instances(rig.groupOf("gpu"))).as("while the pod shuts down").isEqualTo(ids);
    rig.stop();
    rig.admin.resource(pod("n1-a")).withGracePeriod(0).delete();
    rig.crashUntil(() -> rig.assertSettled("gpu", 2));
    assertThat(compute.instances(rig.groupOf("gpu"))).containsExactly(ids.get(0), ids.get(2));
  }

  @Test
  @Order(6)
  void aStockoutIsAConditionAndUnfulfilledGrowthIsGivenBack() {
    List<String> before = rig.pool("gpu").getSpec().providerIDList;
    compute.setShortage(rig.groupOf("gpu"), Shortage.STOCKOUT);
    setReplicas(4);
    rig.awaitCondition(
        "gpu", "InstancesReady", "False OutOfCapacity: 2 of 4", "ZONE_RESOURCE_POOL_EXHAUSTED");
    assertThat(rig.condition("gpu", "Ready")).startsWith("False");

    setReplicas(2);

    eventually(() -> rig.assertSettled("gpu", 2));
    assertThat(rig.pool("gpu").getSpec().providerIDList).isEqualTo(before);
    rig.heal();
  }

  @Test
  @Order(7)
  void aFailedListingKeepsTheListAndABadSpecKeepsTheGroup() {
    List<String> before = rig.pool("gpu").getSpec().providerIDList;
    compute.inject(
        CallFault.RATE_LIMITED, Integer.MAX_VALUE, call -> call.is("listManagedInstances"));
    rig.awaitCondition("gpu", "ManagedInstanceGroupReady", "False", "HTTP 403");
    assertThat(rig.pool("gpu").getSpec().providerIDList).isEqualTo(before);
    rig.heal();

    rig.patch(CAPG, "GCPMachinePool", "gpu", "spec: {additionalNetworkTags: [Bad]}");
    rig.awaitCondition(
        "gpu", "InstanceTemplateReady", "False InvalidSpec: spec.additionalNetworkTags[0]");
    rig.secret("gpu", "value", "SECRET".repeat(50_000));
    rig.patch(CAPG, "GCPMachinePool", "gpu", "spec: {additionalNetworkTags: null}");
    rig.awaitCondition("gpu", "InstanceTemplateReady", "False", "withheld");
    assertThat(Manifests.JSON.asJson(rig.pool("gpu"))).doesNotContain("SECRET");
    assertThat(rig.pool("gpu").getSpec().providerIDList).isEqualTo(before);

    rig.secret("gpu", "value", "token-3");
    rig.patch(CAPI, "MachinePool", "gpu", "spec: {failureDomains: [us-central1-f]}");
    rig.awaitCondition(
        "gpu", "ManagedInstanceGroupReady", "False ZonesChanged: the group stays in " + ZONE);
    rig.patch(CAPI, "MachinePool", "gpu", "spec: {failureDomains: [" + ZONE + "]}");
    eventually(() -> rig.assertSettled("gpu", 2));
  }

  @Test
  @Order(8)
  void aPauseIsSeenThroughTheWatchesAndStopsEverything() {
    rig.start("1h");
    rig.patch(CAPI, "Cluster", "lab", "spec: {paused: true}");
    rig.awaitCondition("gpu", "Paused", "True Paused");
    rig.awaitCondition(SIBLING, "Paused", "True Paused");
    setReplicas(3);
    rig.start("200ms");
    assertWritesNothing();

    rig.start("1h");
    rig.patch(CAPI, "Cluster", "lab", "spec: {paused: false}");
    eventually(() -> rig.assertSettled("gpu", 3));
    setReplicas(4);
    eventually(() -> rig.assertSettled("gpu", 4));
    assertThat(rig.condition("gpu", "Paused")).startsWith("False NotPaused");
    rig.start("200ms");
  }

  @Test
  @Order(9)
  void withReplicasManagedElsewhereThePoolFollowsTheCloud() {
    assertThat(currentTemplate().getProperties().getLabelsMap())
        .containsKey("nodekeel-v1-fixed-size");
    rig.patch(
        CAPI,
        "MachinePool",
        "gpu",
        "metadata: {annotations: {cluster.x-k8s.io/replicas-managed-by: ''}}");
    eventually(
        () ->
            assertThat(currentTemplate().getProperties().getLabelsMap())
                .doesNotContainKey("nodekeel-v1-fixed-size"));

    compute.resize(rig.groupOf("gpu"), 6);

    eventually(() -> rig.assertSettled("gpu", 6));
    assertThat(rig.machinePool("gpu").<Integer>get("spec", "replicas")).isEqualTo(6);
    assertWritesNothing();
  }

  @Test
  @Order(10)
  void underOurCrdAliasRangesAndTheWholeStatusAreKept() {
    CustomResourceDefinition ours = GcpMachinePool.definition();
    rig.admin.resource(ours).update();

    eventually(
        () -> {
          rig.patch(CAPG, "GCPMachinePool", "gpu", "spec: {aliasIPRanges: [{ipCidrRange: /24}]}");
          assertThat(
                  currentTemplate()
                      .getProperties()
                      .getNetworkInterfaces(0)
                      .getAliasIpRanges(0)
                      .getIpCidrRange())
              .isEqualTo("/24");
          rig.assertSettled("gpu", 6);
          assertThat(rig.pool("gpu").getStatus().initialization.provisioned).isTrue();
        });
    assertThat(rig.pool("gpu").getStatus().managedInstanceGroup)
        .startsWith("projects/emulated-project/zones/" + ZONE);
    assertWritesNothing();
  }

  @Test
  @Order(11)
  void deletionWaitsOutAPauseNeedsNoOwnerAndSparesTheSibling() {
    List<InstanceTemplate> siblings = rig.templatesOf(SIBLING);
    rig.patch(
        CAPG, "GCPMachinePool", "gpu", "metadata: {annotations: {cluster.x-k8s.io/paused: ''}}");
    rig.awaitCondition("gpu", "Paused", "True");
    rig.admin.resource(rig.machinePool("gpu")).delete();
    rig.admin.resource(rig.pool("gpu")).delete();
    rig.awaitPass("gpu");
    assertThat(rig.groupsOf("gpu")).hasSize(1);

    rig.stop();
    rig.patch(
        CAPG, "GCPMachinePool", "gpu", "metadata: {annotations: {cluster.x-k8s.io/paused: null}}");
    rig.crashUntil(() -> rig.assertGone("gpu"));

    rig.assertSettled(SIBLING, 2);
    assertThat(compute.templates()).isEqualTo(siblings);
    assertThat(compute.runningVms()).hasSize(2);
  }

  @Test
  @Order(12)
  void aGroupThatSomeoneElseMadeIsNeitherAdoptedNorDeleted() {
    String name = "lab-taken-" + CloudNames.hash("default/taken", 8);
    String id = compute.addGroup(GroupDefinition.zonal(name, "n2-standard-4").size(3));
    rig.secret("taken", "value", "token");
    rig.addPool("taken", "lab", 1, ZONE, yaml -> yaml);
    rig.addPool(
        "upstream",
        "lab",
        1,
        ZONE,
        yaml ->
            yaml.replace(
                "labels:",
                "finalizers: [gcpmachinepool.infrastructure.cluster.x-k8s.io], labels:"));
    rig.awaitCondition("taken", "Ready", "False", "was not made for this pool");
    rig.awaitCondition("upstream", "ManagedInstanceGroupReady", "False ManagedElsewhere");

    rig.admin.resource(rig.pool("taken")).delete();

    eventually(() -> assertThat(rig.pool("taken")).isNull());
    assertThat(compute.targetSize(id)).isEqualTo(3);
  }

  @Test
  @Order(13)
  void untilItHasAGroupAPoolKeepsOneTemplateAndCanChangeZone() {
    compute.inject(
        CallFault.FORBIDDEN,
        Integer.MAX_VALUE,
        call -> call.isChange() && call.is("instanceGroupManagers"));
    rig.addPool("late", "lab", 2, "us-central1-f", yaml -> yaml);
    rig.awaitCondition("late", "InstanceTemplateReady", "False WaitingForBootstrapData");
    assertThat(rig.pool("late").getMetadata().getAnnotations())
        .doesNotContainKey(PoolOwnership.ANNOTATION);

    rig.secret("late", "value", "token-1");
    rig.awaitCondition("late", "ManagedInstanceGroupReady", "False", "HTTP 403");
    rig.secret("late", "value", "token-2");
    eventually(
        () ->
            assertThat(rig.templatesOf("late"))
                .extracting(LifecycleTest::userData)
                .containsExactly("token-2"));

    rig.patch(CAPI, "MachinePool", "late", "spec: {failureDomains: [" + ZONE + "]}");
    eventually(
        () ->
            assertThat(
                    rig.pool("late").getMetadata().getAnnotations().get(PoolOwnership.ANNOTATION))
                .contains(ZONE));
    rig.heal();
    eventually(() -> rig.assertSettled("late", 2));
    assertThat(rig.groupOf("late")).endsWith(ZONE);
  }

  @Test
  @Order(14)
  void aDeletionInDoubtKeepsItsTaintAndGrowthNeedsNoWorkloadCluster() {
    List<String> ids = compute.instances(rig.groupOf("late"));
    for (int node = 0; node < 2; node++) {
      rig.apply(
          "---\n{apiVersion: v1, kind: Node, metadata: {name: m%d}, spec: {providerID: '%s'}}"
              .formatted(node, ids.get(node)));
    }
    compute.inject(CallFault.UNAVAILABLE, Integer.MAX_VALUE, call -> call.is("deleteInstances"));
    rig.patch(CAPI, "MachinePool", "late", "spec: {replicas: 1}");
    rig.awaitCondition("late", "ManagedInstanceGroupReady", "False", "HTTP 503");

    rig.patch(CAPI, "MachinePool", "late", "spec: {replicas: 2}");
    rig.awaitCondition("late", "Shrinking", "True DeletionInDoubt");
    assertThat(taintedNodes()).contains("m0");
    rig.heal();

    rig.secret("lab-kubeconfig", "value", "{}");
    rig.awaitCondition("late", "ManagedInstanceGroupReady", "False InvalidKubeconfig");
    rig.patch(CAPI, "MachinePool", "late", "spec: {replicas: 3}");
    eventually(() -> assertThat(compute.targetSize(rig.groupOf("late"))).isEqualTo(3));

    rig.secret("lab-kubeconfig", "value", rig.plane.kubeconfig());
    rig.clock.advance(Duration.ofMinutes(5));
    eventually(() -> rig.assertSettled("late", 3));
    assertThat(taintedNodes()).doesNotContain("m0", "m1");
  }

  @Test
  @Order(15)
  void anotherSubnetIsRefusedAndThePoolStillShrinks() {
    rig.patch(CAPG, "GCPMachinePool", "late", "spec: {subnet: other}");
    rig.awaitCondition("late", "InstanceTemplateReady", "False InvalidSpec", "needs a new pool");

    rig.patch(CAPI, "MachinePool", "late", "spec: {replicas: 2}");

    eventually(() -> assertThat(rig.pool("late").getSpec().providerIDList).hasSize(2));
    assertThat(rig.templatesOf("late")).hasSize(1);
  }

  @Test
  @Order(16)
  void aRepairedVmGetsTheCurrentTokenAlsoInAGroupOfTheFirstRelease() {
    rig.writes.clear();
    rig.secret("spot", "value", "token-1");
    rig.addPool(
        "spot",
        "lab",
        1,
        ZONE,
        yaml -> yaml.replace("spec: {", "spec: {provisioningModel: Spot, "));
    eventually(() -> rig.assertSettled("spot", 1));
    assertThat(updateOnRepair("spot")).isEqualTo("YES");
    assertThat(rig.writes).noneMatch(write -> write.startsWith("PATCH zones/"));
    rotateToken("token-2");

    rig.stop();
    Stream.of("spot", SIBLING).forEach(this::forgetRepairPolicy);
    preemptOne();
    assertThat(tokensOfVms()).as("what Compute does by default").containsExactly("token-1");

    rig.start("200ms");
    eventually(
        () -> assertThat(Stream.of("spot", SIBLING).map(this::updateOnRepair)).containsOnly("YES"));
    preemptOne();
    assertThat(tokensOfVms()).containsExactly("token-2");
    eventually(() -> assertThat(rig.templatesOf("spot")).hasSize(1));
  }

  @Test
  @Order(17)
  void aRefusedRepairPolicyIsReportedAndThePoolStillGrows() {
    compute.inject(CallFault.FORBIDDEN, Integer.MAX_VALUE, call -> call.method().equals("PATCH"));
    forgetRepairPolicy("spot");
    rig.awaitCondition("spot", "Ready", "False", "cannot change group", "HTTP 403");

    rig.patch(CAPI, "MachinePool", "spot", "spec: {replicas: 2}");

    eventually(() -> assertThat(tokensOfVms()).hasSize(2));
    rig.heal();
    eventually(() -> rig.assertSettled("spot", 2));
  }

  @Test
  @Order(18)
  void vmsThatWaitOutAStockoutStartWithTheCurrentToken() {
    compute.setShortage(rig.groupOf("spot"), Shortage.STOCKOUT);
    preemptOne();
    rig.patch(CAPI, "MachinePool", "spot", "spec: {replicas: 3}");
    rig.awaitCondition("spot", "InstancesReady", "False OutOfCapacity: 2 of 3");

    rotateToken("token-3");
    rig.awaitPass("spot");
    rig.heal();

    eventually(() -> rig.assertSettled("spot", 3));
    assertThat(tokensOfVms()).containsExactlyInAnyOrder("token-2", "token-3", "token-3");
  }

  @Test
  @Order(19)
  void aTemplateThatComputeRefusesIsNotSentUnlessTheGroupAlreadyRunsIt() throws Exception {
    // The emulator has no rule about this GPU, so here Compute takes more than validation does.
    rig.patch(
        CAPG,
        "GCPMachinePool",
        "spot",
        "spec: {guestAccelerators: [{type: nvidia-tesla-p4, count: 1}]}");
    rig.awaitCondition(
        "spot", "InstanceTemplateReady", "False InvalidSpec: spec.guestAccelerators[0].type");
    assertThat(rig.templatesOf("spot"))
        .allMatch(template -> template.getProperties().getGuestAcceleratorsCount() == 0);

    rig.stop();
    try (ComputeApi api = Rig.connect(compute)) {
      PoolOwnership claim = PoolOwnership.of(rig.pool("spot")).orElseThrow();
      String ofTheFirstRelease =
          new PoolTemplates(api.templates(), claim, new Leadership(() -> true))
              .ensure(
                  VmProperties.of(rig.pool("spot").getSpec(), rig.ownersOf("spot", "lab")),
                  "token-3",
                  false);
      api.groups().setTemplate(claim.group(), ofTheFirstRelease, "by hand");
    }
    rig.start("200ms");

    rotateToken("token-4");
    eventually(() -> rig.assertSettled("spot", 3));
  }

  @Test
  @Order(20)
  void aReplicaChangesNothingOnceItHasLostTheLead() {
    rig.stop();
    rig.writes.clear();
    rig.secret("spot", "value", "token-5");
    rig.patch(CAPI, "MachinePool", "spot", "spec: {replicas: 4}");
    AtomicInteger refusals = new AtomicInteger();
    AtomicBoolean leadsAgain = new AtomicBoolean();

    rig.start(
        "1h", () -> leadsAgain.get() || rig.writes.isEmpty() || refusals.incrementAndGet() < 0);

    eventually(() -> assertThat(refusals).hasValueGreaterThan(20));
    assertThat(rig.writes).containsExactly("POST global/instanceTemplates");
    leadsAgain.set(true);
    eventually(() -> rig.assertSettled("spot", 4));
    rig.start("200ms");
  }

  @Test
  @Order(21)
  void changesAndTroublesAreEventsAndThePermissionForThemIsOptional() {
    assertThat(rig.eventsOf("spot"))
        .anyMatch(
            event -> event.matches("Normal CreatedGroup: created group lab-spot-.* of size 1"))
        .anyMatch(event -> event.startsWith("Normal UpdatedGroup: set forceUpdateOnRepair"))
        .anyMatch(event -> event.startsWith("Normal AddedInstances: added spot-"))
        .anyMatch(event -> event.startsWith("Normal DeletedInstances: deleted spot-"))
        .anyMatch(event -> event.matches("Warning OutOfCapacity: .*ZONE_RESOURCE_POOL_EXHAUSTED.*"))
        .anyMatch(event -> event.startsWith("Normal Ready"))
        .noneMatch(event -> event.contains("token-"))
        .filteredOn(event -> event.startsWith("Warning InvalidSpec"))
        .hasSize(1);

    rig.admin
        .rbac()
        .clusterRoles()
        .withName("nodekeel-machinepool")
        .accept(role -> role.getRules().removeIf(rule -> rule.getResources().contains("events")));
    rig.awaitPass("spot");
    List<String> before = rig.eventsOf("spot");
    rig.patch(CAPI, "MachinePool", "spot", "spec: {replicas: 5}");

    eventually(() -> rig.assertSettled("spot", 5));
    assertThat(rig.eventsOf("spot")).isEqualTo(before);
  }

  @Test
  @Order(22)
  void aStandbyPoolIsNoPartOfTheReplicas() {
    int size = rig.pool("spot").getSpec().providerIDList.size();
    String standby = compute.addStandby(rig.groupOf("spot"), "STOPPED");

    rig.patch(CAPI, "MachinePool", "spot", "spec: {replicas: " + (size + 1) + "}");

    eventually(
        () ->
            assertThat(rig.pool("spot").getSpec().providerIDList)
                .hasSize(size + 1)
                .doesNotContain(standby));
    assertThat(compute.instances(rig.groupOf("spot"))).hasSize(size + 2).contains(standby);
  }

  @Test
  @Order(23)
  void theClusterGivesZonesCredentialsAndTagsAndSlowOperationsFinish() throws Exception {
    compute.setDelay(Delay.OPERATION, Duration.ofMinutes(1));
    rig.addCluster(
        "keyed",
        """
        credentialsRef: {namespace: default, name: key}, serviceEndpoints: {compute: 'https://127.0.0.1:1'},
          resourceManagerTags: [{parentID: '7', key: env, value: dev}]""");
    rig.secret("slow", "value", "token");
    rig.secret("key", "credentials", "{}");
    rig.addPool(
        "slow",
        "keyed",
        1,
        "",
        yaml ->
            yaml.replace(
                "spec: {",
                "spec: {resourceManagerTags: [{parentID: '7', key: env, value: prod}], "));
    rig.awaitCondition("slow", "ManagedInstanceGroupReady", "False WaitingForZones");
    rig.admin
        .genericKubernetesResources(CAPG, "GCPCluster")
        .inNamespace("default")
        .withName("keyed")
        .editStatus(
            cluster -> {
              cluster.setAdditionalProperty(
                  "status", Map.of("ready", true, "failureDomains", Map.of(ZONE, Map.of())));
              return cluster;
            });
    rig.awaitCondition("slow", "ManagedInstanceGroupReady", "False UntrustedEndpoint");
    rig.patch(CAPG, "GCPCluster", "keyed", "spec: {serviceEndpoints: null}");
    rig.awaitCondition(
        "slow", "ManagedInstanceGroupReady", "False InvalidCredentials: Secret default/key");
    KeyPairGenerator keys = KeyPairGenerator.getInstance("RSA");
    keys.initialize(2048);
    rig.secret("key", "credentials", compute.authorize(keys.generateKeyPair()));
    rig.awaitCondition("slow", "InstanceTemplateReady", "False", "tag 7/env/prod");
    compute.addTag("7/env/prod", 1, 2);
    rig.awaitCondition("slow", "InstanceTemplateReady", "False", "still running");

    asTimePasses(() -> rig.assertSettled("slow", 1));
    assertThat(rig.templatesOf("slow").get(0).getProperties().getResourceManagerTagsMap())
        .isEqualTo(Map.of("tagKeys/1", "tagValues/2"));

    rig.admin
        .genericKubernetesResources(CAPG, "GCPCluster")
        .inNamespace("default")
        .withName("keyed")
        .delete();
    rig.admin.resource(rig.pool("slow")).delete();
    rig.awaitCondition(
        "slow", "ManagedInstanceGroupReady", "False ManagedInstanceGroupDeletionInProgress");
    asTimePasses(() -> rig.assertGone("slow"));
  }

  @Test
  @Order(24)
  void closingLeavesNoThreadThatKeepsTheJvmAlive() {
    rig.stop();
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    rig.start("200ms");
    rig.awaitPass(SIBLING);
    assertThat(Thread.getAllStackTraces().keySet())
        .anyMatch(thread -> thread.getName().startsWith("nodekeel-"));

    rig.stop();

    eventually(
        () ->
            assertThat(Sets.difference(Thread.getAllStackTraces().keySet(), before))
                .noneMatch(thread -> thread.getName().matches("nodekeel-.*|pool-.*|Timer-.*")));
  }

  @Test
  @Order(25)
  void aMissingPermissionIsNamedAtTheStart() {
    rig.admin.rbac().clusterRoleBindings().withName("nodekeel-machinepool").delete();

    eventually(
        () ->
            assertThatThrownBy(() -> rig.start("1h"))
                .hasMessageContainingAll("cannot list GCPMachinePools", "forbidden"));
  }

  private void asTimePasses(Runnable check) {
    eventually(
        () -> {
          rig.clock.advance(Duration.ofSeconds(20));
          check.run();
        });
  }

  private void assertWritesNothing() {
    rig.awaitPass("gpu");
    rig.writes.clear();
    rig.awaitPass("gpu");
    rig.awaitPass(SIBLING);
    assertThat(rig.writes).isEmpty();
  }

  private void setReplicas(int replicas) {
    rig.patch(CAPI, "MachinePool", "gpu", "spec: {replicas: " + replicas + "}");
  }

  private String updateOnRepair(String pool) {
    return compute.group(rig.groupOf(pool)).getInstanceLifecyclePolicy().getForceUpdateOnRepair();
  }

  /** Release 0.1.0 made its groups without one. */
  private void forgetRepairPolicy(String pool) {
    compute.editGroup(rig.groupOf(pool), group -> group.clearInstanceLifecyclePolicy());
  }

  private void rotateToken(String token) {
    rig.secret("spot", "value", token);
    eventually(() -> assertThat(userData(currentTemplate("spot"))).isEqualTo(token));
  }

  private void preemptOne() {
    compute.preempt(compute.instances(rig.groupOf("spot")).get(0));
  }

  private List<String> tokensOfVms() {
    Map<String, InstanceTemplate> templates =
        Maps.uniqueIndex(rig.templatesOf("spot"), InstanceTemplate::getName);
    return compute.runningVms().stream()
        .filter(vm -> vm.name().startsWith("spot-"))
        .map(vm -> userData(templates.get(vm.template())))
        .toList();
  }

  private InstanceTemplate currentTemplate() {
    return currentTemplate("gpu");
  }

  private InstanceTemplate currentTemplate(String pool) {
    String link = compute.group(rig.groupOf(pool)).getInstanceTemplate();
    return rig.templatesOf(pool).stream()
        .filter(template -> template.getSelfLink().equals(link))
        .findFirst()
        .orElseThrow();
  }

  private static String userData(InstanceTemplate template) {
    return template.getProperties().getMetadata().getItemsList().stream()
        .filter(item -> item.getKey().equals("user-data"))
        .map(Items::getValue)
        .collect(joining());
  }

  /** On the node that its name starts with. */
  private void runPod(String name) {
    rig.apply(
        """
        apiVersion: v1
        kind: Pod
        metadata: {name: %s, namespace: default}
        spec: {nodeName: %s, containers: [{name: main, image: none}]}
        """
            .formatted(name, name.substring(0, 2)));
    rig.admin
        .resource(pod(name))
        .editStatus(
            pod ->
                new PodBuilder(pod)
                    .editStatus()
                    .withPhase("Running")
                    .addNewCondition()
                    .withType("Ready")
                    .withStatus("True")
                    .endCondition()
                    .endStatus()
                    .build());
  }

  private Pod pod(String name) {
    return rig.admin.pods().inNamespace("default").withName(name).require();
  }

  private List<String> taintedNodes() {
    return rig.admin.nodes().list().getItems().stream()
        .filter(node -> !node.getSpec().getTaints().isEmpty())
        .map(node -> node.getMetadata().getName())
        .toList();
  }
}
