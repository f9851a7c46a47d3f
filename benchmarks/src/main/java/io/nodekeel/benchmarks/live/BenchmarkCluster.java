package io.nodekeel.benchmarks.live;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.ServiceAccountBuilder;
import io.fabric8.kubernetes.api.model.rbac.ClusterRoleBindingBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.kubernetes.internal.fake.FakeNodes;
import io.nodekeel.simulator.internal.workload.GroupSpec;
import io.nodekeel.simulator.internal.workload.GroupsFile;
import io.nodekeel.testkit.controlplane.Component;
import io.nodekeel.testkit.controlplane.ControlPlane;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A fresh control plane for one run, with a Node for each machine that it is told of. */
final class BenchmarkCluster implements AutoCloseable {
  /** Cluster Autoscaler delays GPU pods by 30 s. Wait that out first, so that it is not timed. */
  private static final Duration PEER_BATCHING = Duration.ofSeconds(31);

  private static final NodeShape CONTROL_PLANE =
      NodeShape.builder(Resources.ofMib(2_000, 4_096))
          .taints(
              List.of(
                  new Taint("node-role.kubernetes.io/control-plane", "", Taint.Effect.NO_SCHEDULE)))
          .build();

  private final Scenario scenario;
  private final Path directory;
  private final ImmutableMap<String, GroupSpec> groups;
  private final ControlPlane plane;
  private final KubernetesClient client;
  private final Supplier<SharedIndexInformer<Node>> nodes;

  /** The scheduler rewrites pending pods all the time, and following that would slow the run. */
  private final Supplier<SharedIndexInformer<Pod>> boundPods;

  private Set<String> registered = Set.of();

  /** The autoscaler's settings and logs are left in {@code directory}. */
  BenchmarkCluster(Scenario scenario, Path directory) throws IOException {
    this.scenario = scenario;
    this.directory = Files.createDirectories(directory).toAbsolutePath();
    Path file = Files.writeString(directory.resolve(ReportingCloud.GROUPS_FILE), scenario.groups());
    groups = Maps.uniqueIndex(GroupsFile.read(file), GroupSpec::name);
    ControlPlane.Builder components = ControlPlane.builder().withScheduler();
    if (!scenario.pods().isEmpty()) {
      components.withControllerManager("replicaset-controller");
    }
    plane =
        components
            // With this API the scheduler sends all its events at once, which swamps a small
            // server.
            .withFlags(Component.API_SERVER, "--runtime-config=events.k8s.io/v1=false")
            .start();
    client =
        new KubernetesClientBuilder().withConfig(Config.fromKubeconfig(plane.kubeconfig())).build();
    nodes = Suppliers.memoize(() -> client.nodes().inform());
    boundPods = Suppliers.memoize(() -> client.pods().withoutField("spec.nodeName", "").inform());
    Files.copy(plane.kubeconfigFile(), directory.resolve(NodekeelProcess.KUBECONFIG_FILE));
  }

  Scenario scenario() {
    return scenario;
  }

  Path directory() {
    return directory;
  }

  Path kubeconfig() {
    return plane.kubeconfigFile();
  }

  KubernetesClient client() {
    return client;
  }

  /**
   * Creates the pods, and waits until the scheduler has judged them all. Equal pods share a
   * ReplicaSet, which lets Cluster Autoscaler treat them as one class.
   */
  void populate(boolean besidePeer) throws IOException, InterruptedException {
    Instant batched = Instant.now().plus(besidePeer ? PEER_BATCHING : Duration.ZERO);
    // Without any node, the scheduler would try every pod again and again.
    client.resource(FakeNodes.describe("simulated://control-plane", "", CONTROL_PLANE)).create();
    registerFirstMachines();
    int sets = 0;
    Multiset<PodShape> counts = ImmutableMultiset.copyOf(scenario.pods());
    for (PodShape shape : counts.elementSet()) {
      String app = "app-" + sets++;
      if (scenario.shrinks()) {
        bindEvenly(app, shape, counts.count(shape));
      }
      client.resource(Workloads.replicaSet(app, shape, counts.count(shape))).create();
    }
    try (SharedIndexInformer<Pod> pods = client.pods().inform()) {
      Wait.until(
          "the scheduler has judged every pod",
          () ->
              pods.getStore().list().stream().filter(BenchmarkCluster::isJudged).count()
                  == scenario.pods().size());
    }
    checkState(
        bindings().size() == (scenario.shrinks() ? scenario.pods().size() : 0),
        "the pods are not where they should be");
    Wait.until(
        "the pods are old enough", () -> scenario.shrinks() || Instant.now().isAfter(batched));
    Set<String> revisions = new HashSet<>();
    Wait.until(
        "nothing more is being written",
        () -> !revisions.add(client.configMaps().list().getMetadata().getResourceVersion()));
  }

  CloudProcessHandle startCloud(ProcessBuilder command) throws IOException {
    return new CloudProcessHandle(command, directory, firstMachines());
  }

  /** Deletes the lease and state that an earlier autoscaler has left. */
  void forgetAutoscalers() {
    client.leases().inNamespace("kube-system").withName("cluster-autoscaler").delete();
    client.leases().delete();
    client.configMaps().delete();
  }

  /** Returns the names of their nodes. */
  List<String> registerFirstMachines() {
    register(Set.copyOf(firstMachines()));
    return firstMachines();
  }

  /** Makes Nodekeel the only client with a service account, so that its calls can be counted. */
  void giveNodekeelAnAccount() throws IOException {
    client
        .resource(
            new ServiceAccountBuilder()
                .withNewMetadata()
                .withName("nodekeel")
                .endMetadata()
                .build())
        .create();
    client
        .resource(
            new ClusterRoleBindingBuilder()
                .withNewMetadata()
                .withName("nodekeel")
                .endMetadata()
                .withNewRoleRef("rbac.authorization.k8s.io", "ClusterRole", "cluster-admin")
                .addNewSubject("", "ServiceAccount", "nodekeel", "default")
                .build())
        .create();
    String token =
        client.serviceAccounts().withName("nodekeel").tokenRequest().getStatus().getToken();
    Files.writeString(
        directory.resolve(NodekeelProcess.KUBECONFIG_FILE), plane.kubeconfigWithToken(token));
  }

  /** How many calls the API server has served for that account. */
  double callsOfAccount() {
    return client
        .raw("/metrics")
        .lines()
        .filter(
            line ->
                line.startsWith(
                    "apiserver_flowcontrol_dispatched_requests_total{flow_schema=\"service-accounts\""))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
        .findAny()
        .orElseThrow();
  }

  /** Makes the cluster's nodes those of these machines, and returns whether any changed. */
  boolean register(Set<String> machines) {
    Sets.difference(machines, registered).immutableCopy().parallelStream()
        .forEach(machine -> client.resource(node(machine)).create());
    Sets.difference(registered, machines)
        .forEach(machine -> client.resource(node(machine)).delete());
    boolean changed = !registered.equals(machines);
    registered = machines;
    return changed;
  }

  /** As {@link #register}, but the new nodes join one at a time. */
  boolean registerInTurn(Supplier<Set<String>> machines, Duration interval)
      throws InterruptedException {
    Set<String> ordered = machines.get();
    Set<String> joined = new HashSet<>(registered);
    new JoiningNodes(client, interval)
        .join(
            Sets.difference(ordered, registered).stream().map(this::node).toList(),
            node ->
                machines.get().contains(FakeNodes.machineOf(node))
                    && joined.add(FakeNodes.machineOf(node)));
    boolean anyJoined = joined.size() > registered.size();
    registered = joined;
    return register(Sets.intersection(joined, machines.get()).immutableCopy()) || anyJoined;
  }

  /** The machine of each pod that is bound. */
  List<String> bindings() {
    Map<String, String> machines = new HashMap<>();
    for (Node node : nodes.get().getStore().list()) {
      machines.put(node.getMetadata().getName(), FakeNodes.machineOf(node));
    }
    return boundPods.get().getStore().list().stream()
        .filter(pod -> !pod.isMarkedForDeletion())
        .map(pod -> machines.get(pod.getSpec().getNodeName()))
        .filter(Objects::nonNull)
        .toList();
  }

  boolean anyNodeIsBeingRemoved() {
    return nodes.get().getStore().list().stream()
        .flatMap(node -> node.getSpec().getTaints().stream())
        .anyMatch(
            taint ->
                taint.getKey().equals("ToBeDeletedByClusterAutoscaler")
                    || Taint.REMOVING.value().equals(taint.getValue()));
  }

  double pricePerHour(Collection<String> machines) {
    return machines.stream()
        .mapToDouble(machine -> groupOf(machine).pricePerHour().orElseThrow())
        .sum();
  }

  private GroupSpec groupOf(String machine) {
    return requireNonNull(groups.get(CloudProcessHandle.groupOf(machine)));
  }

  @Override
  public void close() {
    try (plane) {
      client.close();
    }
  }

  private static boolean isJudged(Pod pod) {
    return !pod.getMetadata().getOwnerReferences().isEmpty()
        && (pod.getSpec().getNodeName() != null || !pod.getStatus().getConditions().isEmpty());
  }

  private void bindEvenly(String app, PodShape shape, int count) {
    List<String> machines = firstMachines();
    IntStream.range(0, count)
        .parallel()
        .forEach(
            i -> {
              Pod pod = Workloads.pod(app + "-" + i, app, shape);
              pod.getSpec().setNodeName(machines.get(i % machines.size()));
              client.resource(pod).create();
            });
  }

  private List<String> firstMachines() {
    return IntStream.rangeClosed(1, scenario.nodes())
        .mapToObj(serial -> groups.keySet().asList().get(0) + "-" + serial)
        .toList();
  }

  private Node node(String machine) {
    GroupSpec group = groupOf(machine);
    return FakeNodes.describe("simulated://" + machine, group.name(), group.shape());
  }
}
