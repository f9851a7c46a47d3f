package io.nodekeel.kubernetes.internal.fake;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Keeps fake nodes ready, reports the pods that are bound to them as running, and ends those that
 * are deleted.
 */
final class FakeKubelet {
  /** The node controller gives a silent node 40 seconds or more. */
  private static final Duration HEARTBEAT = Duration.ofSeconds(20);

  private static final String RUNNING =
      "{\"status\":{\"phase\":\"Running\",\"conditions\":[{\"type\":\"Ready\",\"status\":\"True\"}]}}";
  private static final PatchContext MERGE = PatchContext.of(PatchType.STRATEGIC_MERGE);

  private final KubernetesClient client;
  private Instant nextHeartbeat = Instant.MIN;

  FakeKubelet(KubernetesClient client) {
    this.client = client;
  }

  void tend(List<Node> nodes) {
    if (Instant.now().isAfter(nextHeartbeat)) {
      nextHeartbeat = Instant.now().plus(HEARTBEAT);
      String ready =
          client
              .getKubernetesSerialization()
              .asJson(Map.of("status", Map.of("conditions", List.of(FakeNodes.readyNow()))));
      nodes.forEach(node -> client.resource(node).subresource("status").patch(MERGE, ready));
    }
    Set<String> names =
        nodes.stream().map(node -> node.getMetadata().getName()).collect(toImmutableSet());
    if (!names.isEmpty()) {
      client.pods().inAnyNamespace().withoutField("spec.nodeName", "").list().getItems().stream()
          .filter(pod -> names.contains(pod.getSpec().getNodeName()))
          .forEach(this::tend);
    }
  }

  private void tend(Pod pod) {
    if (pod.isMarkedForDeletion()) {
      client.resource(pod).withGracePeriod(0).delete();
    } else if ("Pending".equals(pod.getStatus().getPhase())) {
      client.resource(pod).subresource("status").patch(MERGE, RUNNING);
    }
  }
}
