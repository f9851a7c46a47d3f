package io.nodekeel.benchmarks.live;

import com.google.common.util.concurrent.Futures;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.TopologySpreadConstraintBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Services of six replicas, each of a size of its own, of which a third must spread over hosts.
 * They use about 60% of their nodes, so the autoscaler has savings to look for in every pass.
 */
final class ChurningPods implements AutoCloseable {
  static final String GROUP = "general,32000,131072,0,,110,0,10000,1.024,0\n";
  static final int PER_NODE = 20;

  private static final int REPLICAS = 6;
  private static final int PARALLEL_CALLS = 16;
  private static final String PATH = "/api/v1/namespaces/default/pods";

  private final KubernetesClient client;
  private final int count;
  private final AtomicInteger replaced = new AtomicInteger();
  private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
  private @Nullable Future<?> churn;

  /** Creates the pods, already bound. */
  ChurningPods(KubernetesClient client, List<String> nodes) {
    this.client = client;
    count = nodes.size() * PER_NODE;
    ForkJoinPool callers = new ForkJoinPool(PARALLEL_CALLS);
    try {
      callers
          .submit(
              () ->
                  IntStream.range(0, count)
                      .parallel()
                      .forEach(i -> create(i, nodes.get(i % nodes.size()))))
          .join();
    } finally {
      callers.shutdownNow();
    }
  }

  /** Keeps replacing the oldest pod by one that the scheduler has to place. */
  void startChurn(int perSecond) {
    if (count > 0 && perSecond > 0) {
      churn =
          thread.scheduleAtFixedRate(
              this::replaceOldest, 0, 1_000_000 / perSecond, TimeUnit.MICROSECONDS);
    }
  }

  int replaced() {
    if (churn != null && churn.isDone()) {
      Futures.getUnchecked(churn);
    }
    return replaced.get();
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }

  private void replaceOldest() {
    int oldest = replaced.get();
    client.raw(PATH + "/pod-" + oldest, "DELETE", null);
    create(oldest + count, "");
    replaced.incrementAndGet();
  }

  /** The raw call spares decoding the answer, which would take CPU from the API server. */
  private void create(int serial, String node) {
    int service = serial % count / REPLICAS;
    String app = "service-" + service;
    SplittableRandom sizes = new SplittableRandom(service);
    Pod pod =
        Workloads.pod(
            "pod-" + serial,
            app,
            PodShape.of(
                Resources.ofMib(sizes.nextInt(250, 1_650), sizes.nextInt(256, 6_000)),
                GpuRequest.NONE));
    pod.getMetadata()
        .setOwnerReferences(
            List.of(
                new OwnerReferenceBuilder()
                    .withApiVersion("apps/v1")
                    .withKind("ReplicaSet")
                    .withName(app)
                    .withUid(app)
                    .withController(true)
                    .build()));
    pod.getSpec().setNodeName(node);
    if (service % 3 == 0) {
      pod.getSpec()
          .setTopologySpreadConstraints(
              List.of(
                  new TopologySpreadConstraintBuilder()
                      .withMaxSkew(1)
                      .withTopologyKey(NodeLabels.HOSTNAME)
                      .withWhenUnsatisfiable("DoNotSchedule")
                      .withNewLabelSelector()
                      .addToMatchLabels("app", app)
                      .endLabelSelector()
                      .build()));
    }
    client.raw(PATH, "POST", pod);
  }
}
