package io.nodekeel.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Ascii;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.dsl.FieldValidateable;
import io.nodekeel.testkit.controlplane.ControlPlane;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.awaitility.core.ConditionFactory;

/** A real control plane with the shipped manifests applied, and short ways to put work on it. */
final class LiveCluster implements AutoCloseable {
  static final Path ROOT = Path.of(System.getProperty("nodekeel.root"));

  final ControlPlane plane;
  final KubernetesClient admin;

  LiveCluster(String... manifests) throws IOException {
    this(
        ControlPlane.builder()
            .withScheduler()
            .withControllerManager(
                "disruption-controller",
                "deployment-controller",
                "replicaset-controller",
                "resourcequota-controller"),
        manifests);
  }

  LiveCluster(ControlPlane.Builder components, String... manifests) throws IOException {
    plane = components.start();
    admin = clientOf(plane.kubeconfig());
    for (String manifest : manifests) {
      apply(Files.readString(ROOT.resolve("deploy").resolve(manifest)));
    }
  }

  static KubernetesClient clientOf(String kubeconfig) {
    return new KubernetesClientBuilder().withConfig(Config.fromKubeconfig(kubeconfig)).build();
  }

  static ConditionFactory eventually() {
    return await()
        .atMost(Duration.ofMinutes(3))
        .pollInterval(Duration.ofMillis(200))
        .ignoreExceptions();
  }

  void apply(String yaml) {
    admin
        .resourceList(yaml)
        .items()
        .forEach(
            object ->
                admin
                    .resource(object)
                    .fieldValidation(FieldValidateable.Validation.STRICT)
                    .forceConflicts()
                    .serverSideApply());
  }

  /** Adds a namespaced kind that has no schema, and whose controller does not run. */
  void addKind(String group, String version, String kind) {
    apply(
        """
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: %4$s.%1$s}
        spec:
          group: %1$s
          scope: Namespaced
          names: {kind: %3$s, plural: %4$s}
          versions:
          - name: %2$s
            served: true
            storage: true
            schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
        """
            .formatted(group, version, kind, Ascii.toLowerCase(kind) + "s"));
    eventually().until(() -> admin.supports(group + "/" + version, kind));
  }

  /** A kubeconfig with no more rights than this account in the namespace {@code nodekeel}. */
  String kubeconfigOf(String account) {
    return plane.kubeconfigWithToken(
        admin
            .serviceAccounts()
            .inNamespace("nodekeel")
            .withName(account)
            .tokenRequest()
            .getStatus()
            .getToken());
  }

  /** Creates or changes a ReplicaSet, whose pods have the label {@code app}. */
  void replicas(String app, int count, String limits, String... moreSpec) {
    apply(
        """
        apiVersion: apps/v1
        kind: ReplicaSet
        metadata: {name: %1$s, namespace: default}
        spec:
          replicas: %2$d
          selector: {matchLabels: {app: %1$s}}
          template:
            metadata: {labels: {app: %1$s}}
            spec: {containers: [{name: main, image: none, resources: {limits: {%3$s}}}], %4$s}
        """
            .formatted(app, count, limits, String.join(", ", moreSpec)));
  }

  List<Pod> pods(String app) {
    return admin.pods().inNamespace("default").withLabel("app", app).list().getItems();
  }

  /** Waits until so many of the app's pods run, and returns their nodes. */
  List<String> awaitRunning(String app, int count) {
    return eventually()
        .until(
            () ->
                pods(app).stream()
                    .filter(
                        pod ->
                            pod.getStatus().getPhase().equals("Running")
                                && !pod.isMarkedForDeletion())
                    .map(pod -> pod.getSpec().getNodeName())
                    .toList(),
            nodes -> nodes.size() == count);
  }

  List<String> nodes() {
    return admin.nodes().list().getItems().stream()
        .map(node -> node.getMetadata().getName())
        .toList();
  }

  /** A cloud's running machine, as its kubelet would describe it. */
  record Machine(
      String name,
      String providerId,
      Map<String, String> labels,
      long cpus,
      long memoryMib,
      long gpus) {}

  /** Makes the Nodes follow the machines, and starts and ends the app's pods on them. */
  void playKubelets(List<Machine> machines, String app) {
    Set<String> registered = new HashSet<>(nodes());
    machines.stream().filter(machine -> !registered.remove(machine.name())).forEach(this::register);
    registered.forEach(gone -> admin.nodes().withName(gone).delete());
    for (Pod pod : pods(app)) {
      if (pod.isMarkedForDeletion()) {
        admin.resource(pod).withGracePeriod(0).delete();
      } else if (pod.getSpec().getNodeName() != null
          && pod.getStatus().getPhase().equals("Pending")) {
        pod.getStatus().setPhase("Running");
        admin.resource(pod).updateStatus();
      }
    }
  }

  private void register(Machine machine) {
    admin
        .resource(
            """
            apiVersion: v1
            kind: Node
            metadata: {name: %s, labels: %s}
            spec: {providerID: '%s'}
            status:
              capacity: {cpu: '%d', memory: %dMi, pods: '110', nvidia.com/gpu: '%d'}
              conditions: [{type: Ready, status: 'True'}]
            """
                .formatted(
                    machine.name(),
                    admin.getKubernetesSerialization().asJson(machine.labels()),
                    machine.providerId(),
                    machine.cpus(),
                    machine.memoryMib(),
                    machine.gpus()))
        .create();
  }

  List<String> taintKeys(String node) {
    return admin.nodes().withName(node).require().getSpec().getTaints().stream()
        .map(taint -> taint.getKey())
        .toList();
  }

  /** Our events, each as {@code KIND NAME REASON: MESSAGE}. */
  List<String> events() {
    return admin
        .v1()
        .events()
        .inAnyNamespace()
        .withField("reportingComponent", "nodekeel")
        .list()
        .getItems()
        .stream()
        .map(
            event ->
                event.getInvolvedObject().getKind()
                    + " "
                    + event.getInvolvedObject().getName()
                    + " "
                    + event.getReason()
                    + ": "
                    + event.getMessage())
        .toList();
  }

  void awaitEvent(String pattern) {
    eventually()
        .untilAsserted(() -> assertThat(events()).anyMatch(event -> event.matches(pattern)));
  }

  @Override
  public void close() {
    admin.close();
    plane.close();
  }
}
