package io.nodekeel.kubernetes.internal.api;

import static java.net.HttpURLConnection.HTTP_CONFLICT;
import static java.net.HttpURLConnection.HTTP_NOT_FOUND;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Sets;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeSpec;
import io.fabric8.kubernetes.api.model.Taint;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Changes a node's taints and labels without undoing what other writers do meanwhile. */
final class NodePatches {
  private static final int ATTEMPTS = 20;

  /** Changes the lists in place. It runs again whenever the node has changed meanwhile. */
  interface Edit {
    void apply(List<Taint> taints, Map<String, String> labels);
  }

  private final KubernetesClient client;

  NodePatches(ApiServer server) {
    client = server.client();
  }

  /** Writes nothing if the node is gone or the edit changes nothing. */
  void edit(String nodeName, String action, Edit edit) throws IOException {
    for (int attempt = 1; ; attempt++) {
      try {
        Node node = client.nodes().withName(nodeName).get();
        if (node != null) {
          patch(node, edit);
        }
        return;
      } catch (KubernetesClientException e) {
        if (e.getCode() == HTTP_NOT_FOUND) {
          return;
        }
        if (e.getCode() != HTTP_CONFLICT || attempt == ATTEMPTS) {
          throw ApiServer.failure(action, e);
        }
      }
    }
  }

  private void patch(Node node, Edit edit) {
    List<Taint> oldTaints = requireNonNullElse(node.getSpec(), new NodeSpec()).getTaints();
    Map<String, String> oldLabels = node.getMetadata().getLabels();
    List<Taint> taints = new ArrayList<>(oldTaints);
    Map<String, String> labels = new HashMap<>(oldLabels);
    edit.apply(taints, labels);
    if (taints.equals(oldTaints) && labels.equals(oldLabels)) {
      return;
    }
    Map<String, @Nullable String> changed = new HashMap<>();
    Sets.union(labels.keySet(), oldLabels.keySet()).stream()
        .filter(key -> !Objects.equals(labels.get(key), oldLabels.get(key)))
        .forEach(key -> changed.put(key, labels.get(key)));
    // The taints can only be replaced whole, so the patch is tied to the version that was read.
    Map<String, ?> patch =
        Map.of(
            "metadata",
                Map.of(
                    "resourceVersion", node.getMetadata().getResourceVersion(), "labels", changed),
            "spec", Map.of("taints", taints));
    client
        .nodes()
        .resource(node)
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            client.getKubernetesSerialization().asJson(patch));
  }
}
