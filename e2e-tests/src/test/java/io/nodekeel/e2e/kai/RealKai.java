package io.nodekeel.e2e.kai;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.nodekeel.testkit.controlplane.ControlPlane;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/**
 * A control plane with KAI's own scheduler, binder, pod-grouper and queue controller, which listen
 * on loopback or not at all. The podgroup controller is left out, since it always listens on every
 * address.
 */
final class RealKai implements AutoCloseable {
  private static final String BINARIES = "nodekeel.kai";
  private static final String CRDS = "nodekeel.kai.crds";

  /** In the order that KAI's operator gives them. */
  private static final List<String> PLUGINS =
      List.of(
          "predicates",
          "proportion",
          "priority",
          "nodeavailability",
          "resourcetype",
          "podaffinity",
          "elastic",
          "kubeflow",
          "ray",
          "subgrouporder",
          "taskorder",
          "nominatednode",
          "dynamicresources",
          "minruntime",
          "topology",
          "sg-nodelocalgreedy",
          "sg-multinodegang",
          "gpupack",
          "nodeplacement",
          "gpusharingorder");

  final KubernetesClient client;

  private final Path folder;
  private final ControlPlane plane;
  private final Map<String, Process> components = new ConcurrentHashMap<>();

  /** KAI outlives its API server, so an interrupted run has to end it. */
  private final Thread onExit = new Thread(this::killComponents);

  private RealKai(Path folder) {
    this.folder = folder;
    plane =
        ControlPlane.builder()
            .withControllerManager("deployment-controller", "replicaset-controller")
            .start();
    client =
        new KubernetesClientBuilder().withConfig(Config.fromKubeconfig(plane.kubeconfig())).build();
  }

  /** Skips the calling test, and says so, unless the folder of the binaries is given. */
  static RealKai start(Path folder) throws IOException {
    String missing = "no real KAI: give the folder of its binaries with -D" + BINARIES;
    if (System.getProperty(BINARIES) == null) {
      System.err.println("SKIPPED: " + missing);
    }
    assumeTrue(System.getProperty(BINARIES) != null, missing);
    RealKai kai = new RealKai(folder);
    Runtime.getRuntime().addShutdownHook(kai.onExit);
    try {
      kai.install();
      return kai;
    } catch (IOException | RuntimeException e) {
      kai.close();
      throw e;
    }
  }

  void apply(String yaml) {
    client
        .resourceList(yaml)
        .items()
        .forEach(object -> client.resource(object).forceConflicts().serverSideApply());
  }

  /** A wait that ends at once if a component of KAI does. */
  ConditionFactory eventually() {
    return Awaitility.await()
        .atMost(Duration.ofSeconds(Integer.getInteger("nodekeel.kai.seconds", 120)))
        .pollInterval(Duration.ofMillis(300))
        .failFast(this::requireRunning);
  }

  @Override
  public void close() {
    killComponents();
    Runtime.getRuntime().removeShutdownHook(onExit);
    client.close();
    plane.close();
  }

  private void killComponents() {
    components.values().forEach(process -> process.destroyForcibly().onExit().join());
  }

  private void install() throws IOException {
    Path crds =
        Path.of(System.getProperty(CRDS, System.getProperty("nodekeel.shared") + "/data/kai/crds"));
    for (String kind :
        List.of(
            "scheduling.run.ai_queues",
            "scheduling.run.ai_podgroups",
            "scheduling.run.ai_bindrequests",
            "kai.scheduler_topologies")) {
      apply(Files.readString(crds.resolve(kind + ".yaml")));
    }
    eventually()
        .until(
            () ->
                client.apiextensions().v1().customResourceDefinitions().list().getItems().stream()
                    .allMatch(
                        crd ->
                            crd.getStatus().getConditions().stream()
                                .anyMatch(
                                    each ->
                                        each.getType().equals("Established")
                                            && each.getStatus().equals("True"))));
    for (String namespace : List.of("kai-scheduler", "kai-resource-reservation")) {
      apply("apiVersion: v1\nkind: Namespace\nmetadata: {name: %s}".formatted(namespace));
    }
    Map.of("train", 50, "build", 100, "inference", 125)
        .forEach(
            (name, value) ->
                apply(
                    "apiVersion: scheduling.k8s.io/v1\nkind: PriorityClass\nmetadata: {name: %s}\nvalue: %d"
                        .formatted(name, value)));
    // The scheduler panics on a job with a topology while it has no node at all.
    client
        .resource(
            """
        apiVersion: v1
        kind: Node
        metadata: {name: system}
        spec: {taints: [{key: system, effect: NoSchedule}]}
        status:
          capacity: {cpu: '4', memory: 8Gi, pods: '110'}
          conditions: [{type: Ready, status: 'True'}]
        """)
        .create();
    Path conf =
        Files.writeString(
            folder.resolve("scheduler.yaml"),
            "actions: allocate, consolidation, reclaim, preempt, stalegangeviction\ntiers:\n- plugins: "
                + PLUGINS.stream().map("{name: %s}"::formatted).toList());
    run(
        "scheduler",
        "--listen-address=127.0.0.1:0",
        "--plugin-server-port=0",
        "--scheduler-conf=" + conf,
        "--qps=1000",
        "--burst=1000",
        "--v=1");
    run(
        "binder",
        "--metrics-bind-address=0",
        "--health-probe-bind-address=0",
        "--qps=1000",
        "--burst=1000");
    run("podgrouper", "--metrics-bind-address=0", "--health-probe-bind-address=0");
    run("queuecontroller", "--enable-webhook=false", "--metrics-listen-address=0");
  }

  private void run(String name, String... flags) throws IOException {
    List<String> command = new ArrayList<>(List.of(flags));
    command.add(0, Path.of(System.getProperty(BINARIES), name).toString());
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve(name + ".log").toFile());
    builder.environment().clear();
    builder.environment().put("KUBECONFIG", plane.kubeconfigFile().toString());
    components.put(name, builder.start());
  }

  private void requireRunning() throws IOException {
    for (Map.Entry<String, Process> component : components.entrySet()) {
      if (!component.getValue().isAlive()) {
        String log = Files.readString(folder.resolve(component.getKey() + ".log"));
        throw new AssertionError(
            "KAI's "
                + component.getKey()
                + " has ended: "
                + log.substring(Math.max(0, log.length() - 2000)));
      }
    }
  }
}
