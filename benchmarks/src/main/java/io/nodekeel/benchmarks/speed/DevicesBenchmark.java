package io.nodekeel.benchmarks.speed;

import static com.google.common.base.Preconditions.checkState;

import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.config.Settings;
import io.nodekeel.engine.PassResult;
import io.nodekeel.kubernetes.ClusterDump;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Idle nodes of eight GPUs that NVIDIA's DRA driver publishes, and five pending pods for each.
 * Every pod has a claim of its own, of one of 24 kinds, and comes in one of three sizes.
 */
final class DevicesBenchmark extends PlanBenchmark {

  private static final String API = "resource.k8s.io/v1";
  private static final String DRIVER = "gpu.nvidia.com";
  private static final String ROOT = "resource.kubernetes.io/pcieRoot";
  private static final int GPUS = 8;
  private static final int PODS_PER_NODE = 5;
  private static final int SELECTORS = 8;

  private final ClusterState cluster;

  DevicesBenchmark(int nodes) {
    NodeShape template =
        NodeShape.builder(Resources.ofMib(96_000, 1 << 20))
            .gpus(GPUS)
            .gpuResource(GpuRequest.DRA)
            .build();
    ClusterDump.Builder dump = ClusterDump.builder(Settings.EMPTY, environment.clock());
    dump.add(
        object(
            API,
            "DeviceClass",
            DRIVER,
            Map.of(
                "selectors",
                selectors(
                    "device.driver == '%s' && device.attributes['%s'].type == 'gpu'"
                        .formatted(DRIVER, DRIVER))),
            Map.of()));
    List<String> machines = environment.addGroup("gpu", template, 30, nodes);
    for (int i = 0; i < nodes; i++) {
      addNode(dump, "node-" + i, machines.get(i));
    }
    Random random = new Random(1);
    for (int i = 0; i < nodes * PODS_PER_NODE; i++) {
      addPod(dump, "pod-" + i, random);
    }
    cluster = dump.build().observe().orElseThrow();
  }

  private static void addNode(ClusterDump.Builder dump, String name, String providerId) {
    dump.add(
        object(
            "v1",
            "Node",
            name,
            Map.of("providerID", providerId),
            Map.of(
                "allocatable",
                Map.of("cpu", "96", "memory", "1Ti", "pods", "110"),
                "conditions",
                List.of(Map.of("type", "Ready", "status", "True")))));
    List<?> devices =
        IntStream.range(0, GPUS)
            .mapToObj(
                i ->
                    Map.of(
                        "name",
                        "gpu-" + i,
                        "attributes",
                        Map.of(
                            "type",
                            Map.of("string", "gpu"),
                            "uuid",
                            Map.of("string", name + "-" + i),
                            ROOT,
                            Map.of("string", "pci" + i / 2)),
                        "capacity",
                        Map.of("memory", Map.of("value", "80Gi"))))
            .toList();
    dump.add(
        object(
            API,
            "ResourceSlice",
            name,
            Map.of(
                "driver",
                DRIVER,
                "nodeName",
                name,
                "pool",
                Map.of("name", name, "resourceSliceCount", 1),
                "devices",
                devices),
            Map.of()));
  }

  /** It claims one GPU, two on one PCIe root, or four if they are free and otherwise two. */
  private static void addPod(ClusterDump.Builder dump, String name, Random random) {
    List<?> selectors =
        selectors(
            "device.capacity['%s'].memory.isGreaterThan(quantity('%sGi'))"
                .formatted(DRIVER, 8 * (1 + random.nextInt(SELECTORS))));
    Map<String, ?> devices =
        switch (random.nextInt(3)) {
          case 0 ->
              Map.of("requests", List.of(Map.of("name", "r", "exactly", request(1, selectors))));
          case 1 ->
              Map.of(
                  "requests",
                  List.of(Map.of("name", "r", "exactly", request(2, selectors))),
                  "constraints",
                  List.of(Map.of("matchAttribute", ROOT)));
          default ->
              Map.of(
                  "requests",
                  List.of(
                      Map.of(
                          "name",
                          "r",
                          "firstAvailable",
                          List.of(request(4, selectors), request(2, selectors)))));
        };
    dump.add(object(API, "ResourceClaim", name, Map.of("devices", devices), Map.of()));
    dump.add(
        object(
            "v1",
            "Pod",
            name,
            Map.of(
                "containers",
                List.of(
                    Map.of(
                        "name",
                        "main",
                        "resources",
                        Map.of("requests", Map.of("cpu", 2 << random.nextInt(3))))),
                "resourceClaims",
                List.of(Map.of("name", "gpus", "resourceClaimName", name))),
            Map.of(
                "conditions",
                List.of(
                    Map.of(
                        "type", "PodScheduled", "status", "False", "reason", "Unschedulable")))));
  }

  private static Map<String, ?> request(int count, List<?> selectors) {
    return Map.of(
        "name", "of-" + count, "deviceClassName", DRIVER, "count", count, "selectors", selectors);
  }

  private static List<?> selectors(String expression) {
    return List.of(Map.of("cel", Map.of("expression", expression)));
  }

  private static Map<String, ?> object(
      String apiVersion, String kind, String name, Map<String, ?> spec, Map<String, ?> status) {
    return Map.of(
        "apiVersion",
        apiVersion,
        "kind",
        kind,
        "metadata",
        Map.of("name", name),
        "spec",
        spec,
        "status",
        status);
  }

  @Override
  ClusterState cluster() {
    return cluster;
  }

  @Override
  public String check(PassResult result) {
    int bought = SimulatedEnvironment.nodesBought(result);
    int placed = result.plan().assignments().size();
    String outcome =
        placed + " pods on " + cluster.nodes().size() + " nodes and " + bought + " new ones";
    // The claims need more GPUs than the nodes have.
    checkState(placed == cluster.pendingPods().size() && bought > 0, "wrong plan: %s", outcome);
    return outcome;
  }
}
