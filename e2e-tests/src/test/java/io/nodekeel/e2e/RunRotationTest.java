package io.nodekeel.e2e;

import static io.nodekeel.e2e.LiveCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.ProviderCatalog;
import io.nodekeel.api.provider.ProviderContext;
import io.nodekeel.api.provider.StateStore;
import io.nodekeel.kubernetes.internal.fake.FakeNodes;
import io.nodekeel.testkit.controlplane.Component;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A group of twenty rolls to a new image on a real control plane, through a leader's death. */
@RequiresControlPlane({Component.SCHEDULER, Component.CONTROLLER_MANAGER})
class RunRotationTest {
  private static final int NODES = 20;
  private static final int BUDGET = 6;

  /** Each takes half of a node, so every outdated node has room for another's pod. */
  private static final int WEB_PODS = 17;

  @TempDir Path folder;

  private final Set<String> nodes = new HashSet<>();
  private final Set<String> removing = new HashSet<>();
  private final Set<String> podsCreated = new HashSet<>();
  private final Set<String> podsDeleted = new HashSet<>();
  private final Set<String> occupied = new HashSet<>();
  private int fewestNodes = NODES;
  private int mostDraining;

  @Test
  void noPodIsEvictedTwiceAndNoBudgetBroken() throws Exception {
    try (LiveCluster cluster = new LiveCluster("rbac.yaml", "rbac-simulated.yaml")) {
      List<String> old = startNodes(cluster);
      Instant newImage = Instant.now().plusSeconds(2);
      Set<String> held = startWork(cluster);
      watch(cluster);
      Path config = settings(newImage);

      try (Replica first = new Replica(config, cluster.kubeconfigOf("nodekeel"))) {
        first.awaitReady("leading");
        try (Replica second = new Replica(config, cluster.kubeconfigOf("nodekeel"))) {
          eventually().until(this::isInItsSecondRound);
          first.kill();

          second.awaitReady("leading");
          eventually()
              .untilAsserted(
                  () ->
                      assertThat(cluster.nodes())
                          .filteredOn(old::contains)
                          .hasSameElementsAs(held));
          assertThat(cluster.awaitRunning("web", WEB_PODS)).doesNotContainAnyElementsOf(old);
          assertThat(held).allMatch(node -> cluster.taintKeys(node).equals(List.of(Taint.OWN_KEY)));
          eventually()
              .untilAsserted(
                  () ->
                      assertThat(second.get("/metrics"))
                          .containsPattern(
                              "nodekeel_nodes_due\\{.*reason=\"node_drifted\".*} 3.0"));
          synchronized (this) {
            assertThat(podsDeleted).hasSize(WEB_PODS).allMatch(pod -> pod.startsWith("web-"));
          }

          cluster.replicas("train", 0, "cpu: 1");
          cluster.replicas("job", 0, "cpu: 1");
          eventually()
              .untilAsserted(
                  () ->
                      assertThat(cluster.nodes()).hasSize(NODES).doesNotContainAnyElementsOf(old));
          cluster.awaitEvent("Node gpu-\\d+ NodeDrifted: .*outdated.*");
          assertThat(second.log()).doesNotContainIgnoringCase("forbidden").doesNotContain("REFUSE");
        }
      }
      synchronized (this) {
        assertThat(podsCreated).filteredOn(pod -> pod.startsWith("web-")).hasSize(2 * WEB_PODS);
        assertThat(mostDraining).isBetween(2, BUDGET);
        assertThat(fewestNodes).isEqualTo(NODES);
      }
    }
  }

  private Path settings(Instant newImage) throws IOException {
    return Files.writeString(
        folder.resolve("nodekeel.yaml"),
        """
        provider: {name: simulated, groups-file: groups.csv, events: [gpu image %s]}
        kubernetes: {namespace: nodekeel, lease-duration: 6s}
        cloud: {refresh-interval: 2s, busy-refresh-interval: 1s}
        scale-down: {settle-time: 1s}
        group-defaults:
          rotation: {drift: true}
          disruption-budget: 50%%
          disruption-budgets: [30%% for drift, 0 for consolidation during 00:00-24:00]
        """
            .formatted(newImage));
  }

  /** Registers the machines that the simulated cloud then takes over as its own. */
  private List<String> startNodes(LiveCluster cluster) throws IOException, CloudException {
    Path groups =
        Files.writeString(
            folder.resolve("groups.csv"),
            """
        name,cpu_milli,memory_mib,gpus,gpu_model,max_pods,min,max,price_per_hour,boot_s
        gpu,32000,262144,4,L4,110,%d,30,4,1
        """
                .formatted(NODES));
    Settings settings =
        Settings.of(
            Map.of(
                "groups-file",
                groups,
                "machines",
                IntStream.rangeClosed(1, NODES).mapToObj(i -> "gpu-" + i).toList()));
    try (CloudProvider cloud =
        ProviderCatalog.discover(getClass().getClassLoader())
            .factory("simulated")
            .create(
                ProviderContext.of(
                    settings, Clock.systemUTC(), Runnable::run, StateStore.inMemory()))) {
      GroupState group = cloud.nodeGroups().get(0).refresh();
      group
          .instances()
          .forEach(
              instance ->
                  cluster
                      .admin
                      .resource(
                          FakeNodes.describe(
                              instance.providerId(), "gpu", group.template().orElseThrow()))
                      .create());
    }
    return cluster.nodes();
  }

  /** Returns the nodes of the gang and of the protected job. */
  private static Set<String> startWork(LiveCluster cluster) {
    Set<String> held = new HashSet<>();
    held.addAll(
        start(cluster, "train", 2, 4, "nodekeel.io/gang: train, nodekeel.io/gang-size: '2'"));
    held.addAll(start(cluster, "job", 1, 4, "karpenter.sh/do-not-disrupt: 'true'"));
    assertThat(start(cluster, "web", WEB_PODS, 2, "")).doesNotHaveDuplicates();
    // While a pod is pending the policy is asked in every pass, which makes the rounds short.
    cluster.replicas("too-large", 1, "cpu: 999");
    cluster.apply(
        """
        apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata: {name: web, namespace: default}
        spec: {maxUnavailable: 8, selector: {matchLabels: {app: web}}}
        """);
    return held;
  }

  private static List<String> start(
      LiveCluster cluster, String app, int pods, int gpus, String annotations) {
    cluster.apply(
        """
        apiVersion: apps/v1
        kind: ReplicaSet
        metadata: {name: %1$s, namespace: default}
        spec:
          replicas: %2$d
          selector: {matchLabels: {app: %1$s}}
          template:
            metadata: {labels: {app: %1$s}, annotations: {%4$s}}
            spec: {containers: [{name: main, image: none, resources: {limits: {cpu: 12, nvidia.com/gpu: %3$d}}}]}
        """
            .formatted(app, pods, gpus, annotations));
    return eventually()
        .until(
            () ->
                cluster.pods(app).stream()
                    .map(pod -> pod.getSpec().getNodeName())
                    .filter(Objects::nonNull)
                    .toList(),
            bound -> bound.size() == pods);
  }

  /** The informers end with the cluster's client. */
  private void watch(LiveCluster cluster) {
    cluster.admin.nodes().inform(new Observer<>(this::onNode));
    cluster.admin.pods().inNamespace("default").inform(new Observer<>(this::onPod));
  }

  private synchronized void onNode(Node node, boolean exists) {
    String name = node.getMetadata().getName();
    removing.remove(name);
    if (!exists) {
      nodes.remove(name);
      fewestNodes = Math.min(fewestNodes, nodes.size());
      return;
    }
    nodes.add(name);
    if (node.getSpec().getTaints().stream()
        .anyMatch(taint -> Taint.REMOVING.value().equals(taint.getValue()))) {
      removing.add(name);
    }
    // A Node outlives its machine by a moment, so only those that have their pod count.
    mostDraining = Math.max(mostDraining, Sets.intersection(removing, occupied).size());
  }

  private synchronized void onPod(Pod pod, boolean exists) {
    podsCreated.add(pod.getMetadata().getName());
    if (exists) {
      occupied.add(pod.getSpec().getNodeName());
    } else {
      occupied.remove(pod.getSpec().getNodeName());
      podsDeleted.add(pod.getMetadata().getName());
    }
  }

  private synchronized boolean isInItsSecondRound() {
    return podsDeleted.size() >= BUDGET && !Collections.disjoint(removing, occupied);
  }

  private record Observer<T>(BiConsumer<T, Boolean> onChange) implements ResourceEventHandler<T> {
    @Override
    public void onAdd(T object) {
      onChange.accept(object, true);
    }

    @Override
    public void onUpdate(T before, T object) {
      onChange.accept(object, true);
    }

    @Override
    public void onDelete(T object, boolean stateUnknown) {
      onChange.accept(object, false);
    }
  }
}
