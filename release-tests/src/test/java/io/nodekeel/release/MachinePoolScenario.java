package io.nodekeel.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.gcp.emulator.ComputeEmulator;
import io.nodekeel.gcp.emulator.Delay;
import io.nodekeel.gcp.machinepool.GcpMachinePool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Follows docs/machine-pools.md against the Compute emulator, and plays Cluster API's part. */
final class MachinePoolScenario {
  private static final Path JAR =
      Library.ROOT.resolve("examples/machinepool/target/machinepool.jar");

  private MachinePoolScenario() {}

  static void run(TestCluster cluster, Path folder) throws Exception {
    Jdk jdk = Jdk.newest();
    cluster.apply(Program.run(jdk, folder, jdk.java(), "-jar", JAR, "crd"));
    addClusterApi(cluster);
    cluster.applyExample("machinepool/rbac.yaml");
    cluster.applyExample("machinepool/pool.yaml");
    var owner =
        cluster
            .admin
            .genericKubernetesResources("cluster.x-k8s.io/v1beta2", "MachinePool")
            .inNamespace("default")
            .withName("l4");
    var pool = cluster.admin.resources(GcpMachinePool.class).inNamespace("default").withName("l4");
    GcpMachinePool owned = pool.require();
    owned.addOwnerReference(owner.require());
    cluster.admin.resource(owned).update();

    String token =
        cluster
            .admin
            .serviceAccounts()
            .inNamespace("nodekeel")
            .withName("nodekeel-machinepool")
            .tokenRequest()
            .getStatus()
            .getToken();
    Path kubeconfig =
        Files.writeString(folder.resolve("kubeconfig"), cluster.plane.kubeconfigWithToken(token));
    try (ComputeEmulator compute = ComputeEmulator.start(Clock.systemUTC())) {
      Stream.of(Delay.values()).forEach(delay -> compute.setDelay(delay, Duration.ZERO));
      Map<String, String> environment =
          Map.of(
              "KUBECONFIG",
              kubeconfig.toString(),
              "NODEKEEL_ENDPOINT",
              compute.endpoint(),
              "NODEKEEL_RESOURCE_MANAGER_ENDPOINT",
              compute.endpoint(),
              "NODEKEEL_ACCESS_TOKEN",
              ComputeEmulator.TOKEN,
              "NODEKEEL_POLL_PAUSE",
              "0s",
              "NODEKEEL_BUSY_INTERVAL",
              "200ms");
      try (Program controller = new Program(jdk, folder, environment, jdk.java(), "-jar", JAR)) {
        controller.eventually(
            () ->
                assertThat(pool.require().getStatus().ready)
                    .as(cluster.admin.getKubernetesSerialization().asYaml(pool.get().getStatus()))
                    .isTrue());

        assertThat(compute.groupIds()).singleElement().asString().startsWith("lab-l4-");
        assertThat(compute.templates())
            .singleElement()
            .matches(
                template -> template.getProperties().getMachineType().equals("g2-standard-24"));
      }
    }
  }

  private static void addClusterApi(TestCluster cluster) {
    cluster.apply(schemalessCrd("cluster.x-k8s.io", "v1beta2", "Cluster"));
    cluster.apply(schemalessCrd("cluster.x-k8s.io", "v1beta2", "MachinePool"));
    cluster.apply(schemalessCrd("infrastructure.cluster.x-k8s.io", "v1beta1", "GCPCluster"));
    cluster.apply(
        """
        apiVersion: cluster.x-k8s.io/v1beta2
        kind: Cluster
        metadata: {name: lab, namespace: default}
        spec: {infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: GCPCluster, name: lab}}
        ---
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
        kind: GCPCluster
        metadata: {name: lab, namespace: default}
        spec: {project: %s, region: %s}
        ---
        apiVersion: v1
        kind: Secret
        metadata: {name: l4-bootstrap, namespace: default}
        stringData: {value: join}
        """
            .formatted(ComputeEmulator.PROJECT, ComputeEmulator.REGION));
  }

  private static String schemalessCrd(String group, String version, String kind) {
    return """
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: %4$s.%1$s, annotations: {api-approved.kubernetes.io: unapproved}}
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
        .formatted(group, version, kind, kind.toLowerCase(Locale.ROOT) + "s");
  }
}
