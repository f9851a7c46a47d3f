package io.nodekeel.e2e.kai;

import static java.util.stream.Collectors.joining;

import com.google.common.util.concurrent.Uninterruptibles;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.engine.AutoscalerListener;
import io.nodekeel.engine.Decision;
import io.nodekeel.engine.PassResult;
import io.nodekeel.kubernetes.KubernetesAutoscaler;
import io.nodekeel.kubernetes.internal.fake.FakeNodes;
import io.nodekeel.scheduling.model.binding.BindRequest;
import io.nodekeel.scheduling.model.podgroup.PodGroup;
import io.nodekeel.scheduling.model.queue.Queue;
import io.nodekeel.scheduling.model.topology.Topology;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * One autoscaler with a simulated cloud, and the kubelets of its nodes. Closing it empties the
 * cluster for the next.
 */
final class Site implements AutoscalerListener, AutoCloseable {
  private static final AtomicInteger SERIAL = new AtomicInteger();
  private static final PatchContext MERGE = PatchContext.of(PatchType.STRATEGIC_MERGE);
  private static final String FAKE = "nodekeel.io/fake";

  /** While false, deleted pods go on shutting down. */
  volatile boolean podsEnd = true;

  /** While false, machines do not get as far as a Node. */
  volatile boolean nodesRegister = true;

  private final String name = "site-" + SERIAL.incrementAndGet();
  private final KubernetesClient client;
  private final SharedIndexInformer<Pod> pods;
  private final ScheduledExecutorService kubelets = Executors.newSingleThreadScheduledExecutor();
  private final Map<String, Node> registered = new HashMap<>();
  private final Set<String> reported = new HashSet<>();
  private final KubernetesAutoscaler autoscaler;
  private volatile PassResult last;

  /**
   * @param groups rows of {@code name,gpus,max,price_per_hour,labels}
   */
  @SuppressWarnings("FutureReturnValueIgnored") // The task reports its own failures.
  Site(RealKai kai, Path folder, List<String> groups, Map<String, Object> settings)
      throws IOException {
    client = kai.client;
    Path file =
        Files.writeString(
            folder.resolve("groups.csv"),
            "name,gpus,max,price_per_hour,labels,cpu_milli,memory_mib,gpu_model,max_pods,min,boot_s\n"
                + groups.stream()
                    .map(
                        row ->
                            row
                                + ",64000,262144,"
                                + (row.split(",", -1)[1].equals("0") ? "" : "H100")
                                + ",110,0,1\n")
                    .collect(joining()));
    pods = client.pods().inNamespace("default").inform();
    autoscaler =
        KubernetesAutoscaler.builder(client)
            .settings(
                Settings.of(
                    Map.of(
                        "provider.name", "simulated",
                        "provider.groups-file", file.toString(),
                        "kubernetes.namespace", "default",
                        "kubernetes.name", name,
                        "kubernetes.lease-duration", "60s",
                        "kubernetes.events", false,
                        "cloud.busy-refresh-interval", "1s",
                        "scale-down.settle-time", "1s",
                        "scale-down.headroom", false,
                        "group-defaults.unneeded-time", "2s")))
            .settings(Settings.of(settings))
            .engine(engine -> engine.listener(this))
            .start();
    kubelets.scheduleWithFixedDelay(this::playKubelets, 0, 200, TimeUnit.MILLISECONDS);
  }

  @Override
  public void onDecision(Decision decision) {}

  @Override
  public void onPass(PassResult result) {
    if (result.skipped().isEmpty()) {
      last = result;
    }
  }

  KubernetesAutoscaler autoscaler() {
    return autoscaler;
  }

  String status() {
    return client
        .configMaps()
        .inNamespace("default")
        .withName(name + "-status")
        .require()
        .getData()
        .toString();
  }

  ScalingPlan plan() {
    return last == null ? ScalingPlan.EMPTY : last.plan();
  }

  Optional<Reason> whyWaiting(Pod pod) {
    return Optional.ofNullable(plan().waitingPods().get("default/" + pod.getMetadata().getName()));
  }

  /** The cloud's machines, running or not, in the groups whose names start so. */
  int machines(String prefix) {
    return last == null
        ? 0
        : last.snapshot().groups().values().stream()
            .filter(group -> group.id().startsWith(prefix))
            .mapToInt(GroupView::size)
            .sum();
  }

  List<Pod> pods(String app) {
    return pods.getStore().list().stream()
        .filter(pod -> app.equals(pod.getMetadata().getLabels().get("app")))
        .toList();
  }

  List<Pod> running(String app) {
    return pods(app).stream()
        .filter(pod -> pod.getStatus().getPhase().equals("Running") && !pod.isMarkedForDeletion())
        .toList();
  }

  @Override
  public void close() {
    autoscaler.close();
    kubelets.shutdown();
    Uninterruptibles.awaitTerminationUninterruptibly(kubelets);
    pods.close();
    client.apps().deployments().inNamespace("default").delete();
    client.apps().replicaSets().inNamespace("default").delete();
    client.pods().inNamespace("default").withGracePeriod(0).delete();
    client.resources(PodGroup.class).inNamespace("default").delete();
    client.resources(BindRequest.class).inNamespace("default").delete();
    client.resources(Queue.class).delete();
    client.resources(Topology.class).delete();
    client.nodes().withLabel(FAKE).delete();
  }

  private void playKubelets() {
    try {
      if (last != null) {
        followMachines(last);
      }
      pods.getStore().list().forEach(this::tend);
    } catch (RuntimeException e) {
      System.err.println("The kubelets will try again: " + e);
    }
  }

  private void followMachines(PassResult pass) {
    Set<String> gone = new HashSet<>(registered.keySet());
    for (GroupView group : pass.snapshot().groups().values()) {
      for (Instance instance : group.state().instances()) {
        if (!gone.remove(instance.providerId())
            && nodesRegister
            && instance.state() == Instance.State.RUNNING) {
          registered.put(
              instance.providerId(),
              client
                  .resource(
                      FakeNodes.describe(
                          instance.providerId(),
                          group.id(),
                          group.state().template().orElseThrow()))
                  .create());
        }
      }
    }
    gone.forEach(id -> client.resource(registered.remove(id)).delete());
  }

  private void tend(Pod pod) {
    if (pod.isMarkedForDeletion()) {
      if (podsEnd) {
        client.resource(pod).withGracePeriod(0).delete();
      }
    } else if (pod.getSpec().getNodeName() != null
        && !reported.contains(pod.getMetadata().getUid())) {
      client
          .resource(pod)
          .subresource("status")
          .patch(MERGE, "{\"status\":{\"phase\":\"Running\"}}");
      reported.add(pod.getMetadata().getUid());
    }
  }
}
