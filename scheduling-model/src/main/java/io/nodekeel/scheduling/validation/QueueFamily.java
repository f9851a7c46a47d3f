package io.nodekeel.scheduling.validation;

import static com.google.common.base.Strings.nullToEmpty;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import io.nodekeel.scheduling.internal.Fields;
import io.nodekeel.scheduling.internal.Forest;
import io.nodekeel.scheduling.model.queue.Queue;
import io.nodekeel.scheduling.model.queue.QueueStatus;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The queues of a set of manifests, with the child lists that the queue controller would write. */
final class QueueFamily {
  private final Map<String, Queue> byName = new HashMap<>();
  private final Forest forest;
  private final ImmutableSet<String> onCycles;

  /** Of two queues with one name the later counts, as when they are applied. */
  QueueFamily(List<Queue> queues) {
    queues.forEach(queue -> byName.put(Fields.name(queue), queue));
    byName.remove("");
    forest =
        new Forest(
            Maps.transformValues(
                byName, queue -> nullToEmpty(queue.specOrEmpty().getParentQueue())));
    onCycles = forest.onCycles();
    byName.replaceAll((name, queue) -> withChildren(queue));
  }

  Optional<Queue> find(String name) {
    return Optional.ofNullable(byName.get(name));
  }

  boolean isOnCycle(Queue queue) {
    return onCycles.contains(Fields.name(queue));
  }

  Queue withChildren(Queue queue) {
    String name = Fields.name(queue);
    Queue copy = new Queue(name, queue.specOrEmpty());
    copy.setStatus(
        QueueStatus.builder()
            .setChildQueues(name.isEmpty() ? List.of() : forest.childrenOf(name))
            .build());
    return copy;
  }
}
