package io.nodekeel.kubernetes.internal.api;

import static com.google.common.base.Strings.emptyToNull;
import static java.net.HttpURLConnection.HTTP_CONFLICT;
import static java.net.HttpURLConnection.HTTP_NOT_FOUND;
import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeSpec;
import io.fabric8.kubernetes.api.model.TaintBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.nodekeel.api.cluster.Taint;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Changes one taint of a node without undoing what other writers do meanwhile. */
public final class NodeTaints {
  private static final int ATTEMPTS = 20;

  private final KubernetesClient client;

  public NodeTaints(ApiServer server) {
    client = server.client();
  }

  public void set(String nodeName, Taint taint) throws IOException {
    replace(
        nodeName,
        taint.key(),
        List.of(
            new TaintBuilder()
                .withKey(taint.key())
                .withValue(emptyToNull(taint.value()))
                .withEffect(taint.effect().toString())
                .build()));
  }

  public void remove(String nodeName, String key) throws IOException {
    replace(nodeName, key, List.of());
  }

  private void replace(
      String nodeName, String key, List<io.fabric8.kubernetes.api.model.Taint> wanted)
      throws IOException {
    for (int attempt = 1; ; attempt++) {
      try {
        Node node = client.nodes().withName(nodeName).get();
        if (node == null) {
          return;
        }
        var taints =
            new ArrayList<>(requireNonNullElse(node.getSpec(), new NodeSpec()).getTaints());
        if (taints.stream().filter(taint -> key.equals(taint.getKey())).toList().equals(wanted)) {
          return;
        }
        taints.removeIf(taint -> key.equals(taint.getKey()));
        taints.addAll(wanted);
        // The list can only be replaced whole, so the patch is tied to the version that was read.
        Map<String, ?> patch =
            Map.of(
                "metadata",
                Map.of("resourceVersion", node.getMetadata().getResourceVersion()),
                "spec",
                Map.of("taints", taints));
        client
            .nodes()
            .resource(node)
            .patch(
                PatchContext.of(PatchType.JSON_MERGE),
                client.getKubernetesSerialization().asJson(patch));
        return;
      } catch (KubernetesClientException e) {
        if (e.getCode() == HTTP_NOT_FOUND) {
          return;
        }
        if (e.getCode() != HTTP_CONFLICT || attempt == ATTEMPTS) {
          throw ApiServer.failure("change the taints of node " + nodeName, e);
        }
      }
    }
  }
}
