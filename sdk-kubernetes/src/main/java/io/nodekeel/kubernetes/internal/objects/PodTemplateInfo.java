package io.nodekeel.kubernetes.internal.objects;

import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import java.util.Optional;

/**
 * A pod template, read as the pod that would be made from it.
 *
 * @param priorityClass empty if it names none. Only admission turns it into a priority.
 * @param nodeName empty unless it names the node of its pods
 */
public record PodTemplateInfo(
    PodInfo pod, String priorityClass, String nodeName, GangAnnotations gang)
    implements ObjectInfo {
  /** The priority that admission would give its pods. */
  public int priority(Lister lister) {
    Optional<PriorityClassInfo> named =
        priorityClass.isEmpty()
            ? lister.byIndex(Kinds.PRIORITY_CLASS, PriorityClassInfo.DEFAULT).stream().findFirst()
            : lister.find(Kinds.PRIORITY_CLASS, priorityClass);
    return named.map(PriorityClassInfo::value).orElse(pod.priority());
  }
}
