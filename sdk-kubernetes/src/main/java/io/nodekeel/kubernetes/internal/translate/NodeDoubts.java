package io.nodekeel.kubernetes.internal.translate;

import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.kubernetes.internal.facts.Kind;
import io.nodekeel.kubernetes.internal.facts.NodeFacts;
import java.util.Collection;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * What cannot be known of nodes while some kinds cannot be read.
 *
 * @param unreadable the cause for each such kind
 * @param awaitingKai the pods that KAI has yet to bind; needed only if BindRequests are among them
 */
record NodeDoubts(Map<Kind<?>, String> unreadable, Collection<PodShape> awaitingKai) {
  private static final Pattern GPU_NAME = Pattern.compile("gpu|accelerator|/mig-");

  /** Keeps the node if what is not seen could make its removal a mistake. */
  Node applyTo(Node node, NodeFacts facts) {
    if (unreadable.isEmpty()) {
      return node;
    }
    Node.Builder doubted = node.toBuilder();
    String slices = unreadable.get(Kind.RESOURCE_SLICE);
    if (slices != null && !hasDevicePlugin(facts.shape())) {
      doubted.gpusUnknown(true);
      if (node.protection().isEmpty() && seemsToHaveGpus(node)) {
        doubted.protectedBecause("its GPUs may be offered in resourceslices, and " + slices);
      }
    }
    String bindings = unreadable.get(Kind.BIND_REQUEST);
    if (bindings != null
        && node.protection().isEmpty()
        && awaitingKai.stream().anyMatch(pod -> couldTake(node.shape(), pod))) {
      doubted.protectedBecause("KAI may be binding a pod to it, and " + bindings);
    }
    return doubted.build();
  }

  /** Our own taint is no obstacle, since a binding may be older than it. */
  static boolean couldTake(NodeShape node, PodShape pod) {
    return node.taints().stream()
            .allMatch(taint -> taint.key().equals(Taint.OWN_KEY) || pod.tolerates(taint))
        && pod.selector().matches(node.labels())
        && new Room(node).fits(pod);
  }

  private static boolean hasDevicePlugin(NodeShape node) {
    return node.gpus() > 0
        || node.allocatable().extended().keySet().stream().anyMatch(GPU_NAME.asPredicate());
  }

  private static boolean seemsToHaveGpus(Node node) {
    return node.shape().gpus() > 0
        || node.shape().taints().stream().map(Taint::key).anyMatch(GPU_NAME.asPredicate())
        || node.shape().labels().entrySet().stream()
            .anyMatch(
                label ->
                    !label.getValue().equals("false") && GPU_NAME.matcher(label.getKey()).find());
  }
}
