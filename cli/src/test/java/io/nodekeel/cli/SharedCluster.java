package io.nodekeel.cli;

import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.nodekeel.scheduling.client.KaiCrds;
import io.nodekeel.testkit.controlplane.ControlPlane;
import java.time.Duration;
import java.util.List;

/** One control plane for the tests of all commands. It ends with the JVM. */
public final class SharedCluster {
  public static final ControlPlane PLANE = ControlPlane.builder().start();
  public static final KubernetesClient CLIENT =
      new KubernetesClientBuilder().withConfig(Config.fromKubeconfig(PLANE.kubeconfig())).build();

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(PLANE::close));
    KaiCrds.all().forEach(crd -> CLIENT.resource(crd).create());
    // Another thread could not run this class's code before it is initialized.
    await()
        .pollInSameThread()
        .ignoreExceptions()
        .atMost(Duration.ofMinutes(1))
        .until(() -> KaiCrds.all().stream().allMatch(SharedCluster::isServed));
  }

  private SharedCluster() {}

  private static boolean isServed(CustomResourceDefinition crd) {
    return CLIENT.resource(crd).get().getStatus().getConditions().stream()
        .anyMatch(each -> each.getType().equals("Established") && each.getStatus().equals("True"));
  }

  public static void create(String yaml) {
    CLIENT.resourceList(yaml).items().forEach(object -> CLIENT.resource(object).create());
  }

  /** A ready node of 16 CPUs, without the taint that the API server gives to new ones. */
  public static void addNode(String name, String labels, int gpus) {
    create(
        """
        apiVersion: v1
        kind: Node
        metadata: {name: %s, labels: {%s}}
        spec: {providerID: "test://%s"}
        status:
          allocatable: {cpu: "16", memory: 64Gi, pods: "110", nvidia.com/gpu: "%d"}
          conditions: [{type: Ready, status: "True"}]
        """
            .formatted(name, labels, name, gpus));
    CLIENT
        .nodes()
        .withName(name)
        .edit(node -> node.edit().editSpec().withTaints(List.of()).endSpec().build());
  }

  /** Takes away what a test has made. */
  public static void clear() {
    CLIENT.pods().inNamespace("default").withGracePeriod(0).delete();
    CLIENT.configMaps().inNamespace("default").delete();
    CLIENT.nodes().delete();
  }
}
