package io.nodekeel.kubernetes.internal.translate;

import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.objects.NodeInfo;
import java.util.Collection;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Protects the nodes whose state is uncertain while some kinds cannot be read.
 *
 * @param unreadable the cause for each such kind
 */
public record UnreadableKindRules(
    Map<Kind<?>, String> unreadable, Collection<PossibleBinding> possibleBindings) {
  /**
   * A pending pod that may be on its way to a node, since its scheduler's requests cannot be read.
   */
  public record PossibleBinding(String source, String cause, PodShape pod) {}

  private static final Pattern GPU_NAME = Pattern.compile("gpu|accelerator|/mig-");

  /** Protects the node if an unreadable object could make its removal a mistake. */
  public Node applyTo(Node node, NodeInfo info) {
    if (unreadable.isEmpty()) {
      return node;
    }
    Node.Builder result = node.toBuilder();
    String slices = unreadable.get(Kinds.RESOURCE_SLICE);
    if (slices != null && !hasDevicePlugin(info.shape())) {
      result.gpusUnknown(true);
      if (node.protection().isEmpty() && seemsToHaveGpus(node)) {
        result.protectedBecause("its GPUs may be offered in resourceslices, and " + slices);
      }
    }
    if (node.protection().isEmpty()) {
      possibleBindings.stream()
          .filter(binding -> couldTake(node.shape(), binding.pod()))
          .findFirst()
          .ifPresent(
              binding ->
                  result.protectedBecause(
                      binding.source() + " may be binding a pod to it, and " + binding.cause()));
    }
    return result.build();
  }

  /** Our own taint is no obstacle, since a binding may be older than it. */
  public static boolean couldTake(NodeShape node, PodShape pod) {
    return node.taints().stream()
            .allMatch(taint -> taint.key().equals(Taint.OWN_KEY) || pod.tolerates(taint))
        && pod.selector().matches(node.labels())
        && new FreeResources(node).fits(pod);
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
