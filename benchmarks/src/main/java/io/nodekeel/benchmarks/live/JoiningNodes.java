package io.nodekeel.benchmarks.live;

import com.google.common.base.Stopwatch;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.TaintBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Has nodes join one at a time, in a random order, as kubelets do: each registers while it is not
 * ready, under the taint that says so, and turns ready a little later.
 */
final class JoiningNodes {
  private static final Duration STARTING_TIME = Duration.ofSeconds(10);

  private final KubernetesClient client;
  private final Duration interval;

  JoiningNodes(KubernetesClient client, Duration interval) {
    this.client = client;
    this.interval = interval;
  }

  /**
   * Returns once all are ready. Those that are no longer wanted when their turn comes never join.
   */
  void join(List<Node> nodes, Predicate<Node> wanted) throws InterruptedException {
    List<Node> order = new ArrayList<>(nodes);
    Collections.shuffle(order);
    long lead = Math.max(1, STARTING_TIME.dividedBy(interval));
    Map<Long, Node> readyAt = new HashMap<>();
    for (long turn = 0; turn < order.size() || !readyAt.isEmpty(); turn++) {
      Stopwatch spent = Stopwatch.createStarted();
      if (turn < order.size() && wanted.test(order.get((int) turn))) {
        client.resource(starting(order.get((int) turn))).create();
        readyAt.put(turn + lead, order.get((int) turn));
      }
      Optional.ofNullable(readyAt.remove(turn)).ifPresent(this::turnReady);
      Thread.sleep(Math.max(0, interval.minus(spent.elapsed()).toMillis()));
    }
  }

  private static Node starting(Node ready) {
    return new NodeBuilder(ready)
        .editSpec()
        .addToTaints(
            new TaintBuilder()
                .withKey("node.kubernetes.io/not-ready")
                .withEffect("NoSchedule")
                .build())
        .endSpec()
        .editStatus()
        .editFirstCondition()
        .withStatus("False")
        .endCondition()
        .endStatus()
        .build();
  }

  private void turnReady(Node ready) {
    PatchContext merge = PatchContext.of(PatchType.JSON_MERGE);
    client.resource(ready).subresource("status").patch(merge, json("status", ready.getStatus()));
    client
        .resource(ready)
        .patch(merge, json("spec", Map.of("taints", ready.getSpec().getTaints())));
  }

  private String json(String field, Object value) {
    return client.getKubernetesSerialization().asJson(Map.of(field, value));
  }
}
