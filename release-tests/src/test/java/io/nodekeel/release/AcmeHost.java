package io.nodekeel.release;

import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.fabric8.kubernetes.client.dsl.PodResource;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/**
 * A host process with one pool of the example provider. Registers a Node for each of its machines.
 */
final class AcmeHost implements AutoCloseable {
  final Program program;
  private final TestCluster cluster;
  private final Path folder;
  private final String pool;

  AcmeHost(TestCluster cluster, Path folder, String pool, Jdk jdk, Object... command)
      throws IOException {
    this.cluster = cluster;
    this.folder = folder;
    this.pool = pool;
    Files.writeString(
        Files.createDirectory(folder.resolve("pools")).resolve(pool + ".pool"), "max=4\n");
    Path settings =
        Files.copy(
            Library.ROOT.resolve("examples/embedding/nodekeel.yaml"),
            folder.resolve("nodekeel.yaml"));
    String quick =
        """
        kubernetes.namespace: default
        kubernetes.name: %s
        scale-up.batch-delay: 0s
        scale-down.settle-time: 0s
        group-defaults.unneeded-time: 2s
        cloud.busy-refresh-interval: 1s
        """
            .formatted(pool);
    Files.writeString(settings, quick, APPEND);
    Files.writeString(folder.resolve("application.yaml"), "nodekeel:\n" + quick.indent(2));
    program =
        new Program(
            jdk, folder, Map.of("KUBECONFIG", cluster.plane.kubeconfigFile().toString()), command);
  }

  /** Adds a pod, for which the host must buy a machine on which the scheduler then places it. */
  void assertBuysForAPod() throws IOException, InterruptedException {
    cluster.apply(
        """
        apiVersion: v1
        kind: Pod
        metadata: {name: %1$s, namespace: default}
        spec:
          nodeSelector: {acme.example/pool: %1$s}
          containers: [{name: main, image: none, resources: {limits: {nvidia.com/gpu: 1}}}]
        """
            .formatted(pool));
    awaitMachines(1);
    program.eventually(
        () -> assertThat(pod().require().getSpec().getNodeName()).isEqualTo(pool + "-0"));
  }

  void deletePod() {
    pod().withGracePeriod(0).delete();
  }

  /** Waits until the pool has so many, and registers their nodes. */
  void awaitMachines(int count) throws IOException, InterruptedException {
    program.eventually(() -> assertThat(machines()).hasSize(count));
    List<String> machines = machines();
    for (int i = 0; i < machines.size(); i++) {
      cluster
          .admin
          .resource(
              """
              apiVersion: v1
              kind: Node
              metadata: {name: %1$s-%2$d, labels: {acme.example/pool: %1$s}}
              spec: {providerID: '%3$s'}
              status:
                capacity: {cpu: 16, memory: 64Gi, pods: 110, nvidia.com/gpu: 1}
                conditions: [{type: Ready, status: 'True'}]
              """
                  .formatted(pool, i, machines.get(i)))
          .create();
    }
  }

  /** On SIGTERM the host must give up the lease that it holds. */
  void assertStopsCleanly() throws IOException, InterruptedException {
    assertThat(leaseHolder()).isNotEmpty();
    program.stop();
    assertThat(leaseHolder()).as("the holder after:%n%s", program.output()).isNullOrEmpty();
    assertThat(program.output())
        .doesNotContain(
            "ERROR io.nodekeel", "IllegalAccessError", "NoSuchMethodError", "NoClassDefFoundError");
  }

  private String leaseHolder() {
    return cluster
        .admin
        .leases()
        .inNamespace("default")
        .withName(pool)
        .require()
        .getSpec()
        .getHolderIdentity();
  }

  private PodResource pod() {
    return cluster.admin.pods().inNamespace("default").withName(pool);
  }

  private List<String> machines() throws IOException {
    Properties file = new Properties();
    file.load(new StringReader(Files.readString(folder.resolve("pools/" + pool + ".pool"))));
    return Splitter.on(',').omitEmptyStrings().splitToList(file.getProperty("machines", ""));
  }

  @Override
  public void close() {
    program.close();
  }
}
