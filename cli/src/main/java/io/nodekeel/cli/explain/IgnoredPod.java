package io.nodekeel.cli.explain;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A pod that the planner ignores, such as a finished or gated one, as the API server has it. */
record IgnoredPod(JsonNode pod) {
  private static final JsonMapper JSON = new JsonMapper();

  /** Empty unless the object is a pod of that name. */
  static Optional<IgnoredPod> of(Map<?, ?> object, String name) {
    return "Pod".equals(object.get("kind"))
            && object.get("metadata") instanceof Map<?, ?> metadata
            && name.equals(metadata.get("name"))
        ? Optional.of(new IgnoredPod(JSON.valueToTree(object)))
        : Optional.empty();
  }

  String id() {
    return requireNonNullElse(pod.at("/metadata/namespace").textValue(), "default")
        + "/"
        + pod.at("/metadata/name").asText();
  }

  Explanation explain() {
    String phase = pod.at("/status/phase").asText("");
    String node = pod.at("/spec/nodeName").asText("");
    List<String> gates = pod.at("/spec/schedulingGates").findValuesAsText("name");
    if (phase.equals("Succeeded") || phase.equals("Failed")) {
      return say("has finished", "Its phase is " + phase + ", so it holds no room and no node.");
    } else if (!node.isEmpty()) {
      return say("is bound to node " + node, "That node was not found, so the pod plays no part.");
    } else if (pod.path("metadata").hasNonNull("deletionTimestamp")) {
      return say("is being deleted", "It never got a node, and needs none now.");
    } else if (!gates.isEmpty()) {
      return say(
          "waits",
          "No node is bought for it until its scheduling gates are removed: "
              + String.join(", ", gates)
              + ".");
    }
    return say(
        "waits",
        "No node is bought for it: it is a DaemonSet's or another pod that belongs to one node, or a scaling pod of KAI.");
  }

  private Explanation say(String state, String why) {
    return new Explanation("Pod", id(), state).line("Why", why);
  }
}
