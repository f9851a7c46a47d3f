package io.nodekeel.kubernetes.internal.volcano;

import io.fabric8.kubernetes.api.model.Quantity;
import io.nodekeel.api.cluster.Queue;
import io.nodekeel.api.cluster.Quota;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.kubernetes.internal.ObjectWarning;
import io.nodekeel.kubernetes.internal.constraints.ResourceAmounts;
import io.nodekeel.kubernetes.internal.kind.Fields;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import io.nodekeel.kubernetes.internal.source.QueueInfo;
import java.util.Optional;

/**
 * A Queue of Volcano. Its shares are left out, since they grow with the cluster.
 *
 * @param parent empty if it has none
 * @param state empty until Volcano's controller has seen it
 */
record VolcanoQueue(String name, String uid, String parent, Quota capability, String state)
    implements QueueInfo {
  /** The parent that admission gives every other queue. */
  private static final String ROOT = "root";

  static VolcanoQueue read(Fields queue, ParseContext context) {
    ResourceAmounts capability =
        ResourceAmounts.of(
            queue.get("spec").get("capability").entries(amount -> amount.convert(Quantity.class)));
    Resources resources = capability.resources();
    return new VolcanoQueue(
        context.key(),
        context.uid(),
        queue.get("spec").get("parent").text(),
        new Quota(
            unboundedIfZero(resources.cpuMillis()),
            unboundedIfZero(resources.memoryBytes()),
            capability.gpusOfAllKinds().orElse(Double.POSITIVE_INFINITY)),
        queue.get("status").get("state").text());
  }

  /** The planner's name for a queue. No name of a Kubernetes object has a colon. */
  static String idOf(String name) {
    return "volcano:" + name;
  }

  boolean isOpen() {
    return state.isEmpty() || state.equals("Open");
  }

  @Override
  public Queue toQueue() {
    Queue queue = Queue.named(idOf(name)).withLimit(capability);
    return parent.isEmpty() ? queue : queue.withParent(idOf(parent));
  }

  @Override
  public Optional<Queue> impliedParent() {
    return parent.equals(ROOT) ? Optional.of(Queue.named(idOf(ROOT))) : Optional.empty();
  }

  @Override
  public ObjectWarning cycleWarning() {
    return new ObjectWarning(
        VolcanoKinds.QUEUE.reference(name, uid),
        "Malformed",
        "Queue " + name + " is malformed: its parent leads back to it, in a cycle.");
  }

  private static double unboundedIfZero(long amount) {
    return amount == 0 ? Double.POSITIVE_INFINITY : (double) amount;
  }
}
