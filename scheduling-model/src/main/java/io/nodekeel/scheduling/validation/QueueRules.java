package io.nodekeel.scheduling.validation;

import static com.google.common.base.Strings.nullToEmpty;

import io.nodekeel.scheduling.internal.Fields;
import io.nodekeel.scheduling.internal.GoNumbers;
import io.nodekeel.scheduling.model.queue.Queue;
import io.nodekeel.scheduling.model.queue.QueueSpec;
import io.nodekeel.scheduling.predict.QueueResource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The rules for a Queue. As in KAI, quotas are compared as plain numbers, -1 included. */
final class QueueRules {
  private static final FieldPath RESOURCES = FieldPath.SPEC.field("resources");
  private static final FieldPath PARENT = FieldPath.SPEC.field("parentQueue");

  private final ValidationResult.Collector found;
  private final Function<String, Optional<Queue>> queues;

  private QueueRules(ValidationResult.Collector found, Function<String, Optional<Queue>> queues) {
    this.found = found;
    this.queues = queues;
  }

  /** Checks quotas too if {@code queues} can find other queues. {@code old} is null on creation. */
  static void check(
      ValidationResult.Collector found,
      @Nullable Queue old,
      Queue queue,
      @Nullable Function<String, Optional<Queue>> queues) {
    QueueSpec spec = queue.specOrEmpty();
    found.checkDuration(FieldPath.SPEC.field("preemptMinRuntime"), spec.getPreemptMinRuntime());
    found.checkDuration(FieldPath.SPEC.field("reclaimMinRuntime"), spec.getReclaimMinRuntime());
    if (spec.getResources() == null) {
      found.error(RESOURCES, "resources must be specified");
    } else if (queues != null) {
      QueueRules rules = new QueueRules(found, queues);
      if (rules.checkAgainstParent(queue) && old != null) {
        rules.checkAgainstChildren(queue, rules.childrenOf(old));
      }
    }
  }

  static void checkDelete(ValidationResult.Collector found, Queue queue) {
    List<String> children = queue.statusOrEmpty().getChildQueues();
    if (!children.isEmpty()) {
      found.error(
          FieldPath.ROOT.field("status", "childQueues"),
          "the queue cannot be deleted while it has the child queues "
              + String.join(", ", children));
    }
  }

  /** False if the parent is unusable. */
  private boolean checkAgainstParent(Queue queue) {
    String parentName = nullToEmpty(queue.specOrEmpty().getParentQueue());
    if (parentName.isEmpty()) {
      return true;
    }
    Queue parent = queues.apply(parentName).orElse(null);
    String subject = "the parent queue \"" + parentName + "\"";
    if (parent == null || parent.specOrEmpty().getResources() == null) {
      found.error(PARENT, subject + (parent == null ? " does not exist" : " has no resources"));
      return false;
    }
    for (QueueResource resource : QueueResource.values()) {
      compare(resource, "this queue's", List.of(queue), parent, subject);
    }
    List<Queue> family = new ArrayList<>(childrenOf(parent));
    family.removeIf(sibling -> Fields.name(sibling).equals(Fields.name(queue)));
    family.add(queue);
    compare(QueueResource.CPU, "this queue's and its siblings' total", family, parent, subject);
    return true;
  }

  private void checkAgainstChildren(Queue queue, List<Queue> children) {
    if (children.isEmpty()) {
      return;
    }
    for (Queue child : children) {
      compare(
          QueueResource.CPU,
          "the child queue \"" + Fields.name(child) + "\"'s",
          List.of(child),
          queue,
          "this queue");
    }
    for (QueueResource resource : QueueResource.values()) {
      compare(resource, "the child queues' total", children, queue, "this queue");
    }
  }

  private void compare(
      QueueResource resource, String whose, List<Queue> children, Queue parent, String parentName) {
    double total = children.stream().mapToDouble(child -> resource.shareOf(child).getQuota()).sum();
    double available = resource.shareOf(parent).getQuota();
    if (total > available) {
      found.warning(
          RESOURCES.field(resource.fieldName(), "quota"),
          "%s %s quota (%s) exceeds that of %s (%s)"
              .formatted(
                  whose,
                  resource.fieldName(),
                  GoNumbers.format(total),
                  parentName,
                  GoNumbers.format(available)));
    }
  }

  private List<Queue> childrenOf(Queue parent) {
    return parent.statusOrEmpty().getChildQueues().stream()
        .map(queues)
        .flatMap(Optional::stream)
        .filter(child -> child.specOrEmpty().getResources() != null)
        .toList();
  }
}
