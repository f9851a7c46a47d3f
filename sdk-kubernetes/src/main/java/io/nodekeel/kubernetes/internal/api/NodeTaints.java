package io.nodekeel.kubernetes.internal.api;

import static com.google.common.base.Strings.emptyToNull;

import io.fabric8.kubernetes.api.model.TaintBuilder;
import io.nodekeel.api.cluster.Taint;
import java.io.IOException;
import java.util.List;

/** Changes one taint of a node. */
public final class NodeTaints {
  private final NodePatches patches;

  public NodeTaints(ApiServer server) {
    patches = new NodePatches(server);
  }

  public void set(String nodeName, Taint taint) throws IOException {
    replace(nodeName, taint.key(), List.of(toKubernetes(taint)));
  }

  public void remove(String nodeName, String key) throws IOException {
    replace(nodeName, key, List.of());
  }

  static io.fabric8.kubernetes.api.model.Taint toKubernetes(Taint taint) {
    return new TaintBuilder()
        .withKey(taint.key())
        .withValue(emptyToNull(taint.value()))
        .withEffect(taint.effect().toString())
        .build();
  }

  private void replace(
      String nodeName, String key, List<io.fabric8.kubernetes.api.model.Taint> wanted)
      throws IOException {
    patches.edit(
        nodeName,
        "change the taints of node " + nodeName,
        (taints, labels) -> {
          if (!taints.stream()
              .filter(taint -> key.equals(taint.getKey()))
              .toList()
              .equals(wanted)) {
            taints.removeIf(taint -> key.equals(taint.getKey()));
            taints.addAll(wanted);
          }
        });
  }
}
