package io.nodekeel.nebius.internal.group;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds one group's outdated instances. Not thread-safe.
 *
 * <p>Only a Node shows its version, in a label, and the group's status only counts the nodes that
 * are behind. They are its oldest, since new nodes get the current version. A new image that starts
 * no rollout shows once an instance has booted from it.
 */
final class DriftDetector {
  /**
   * Oldest first. The count may lag, so an instance made since it last rose is never among them.
   */
  private List<String> behind = List.of();

  private long lastCount;

  /** Why each outdated instance is so, by its id. */
  Map<String, String> causes(GroupResource group, List<Vm> vms) {
    List<Vm> oldestFirst = ImmutableList.sortedCopyOf(Vm.OLDEST_FIRST, vms);
    List<String> ids = Lists.transform(oldestFirst, Vm::id);
    long count = Math.max(0, group.status().getOutdatedNodeCount());
    behind =
        (count > lastCount ? ids : behind).stream().filter(ids::contains).limit(count).toList();
    lastCount = count;

    Map<String, String> causes = new HashMap<>();
    String image = oldestFirst.isEmpty() ? "" : oldestFirst.get(oldestFirst.size() - 1).image();
    for (Vm vm : oldestFirst) {
      if (behind.contains(vm.id())) {
        causes.put(
            vm.id(),
            "its group has a newer template or node version, and is at "
                + group.status().getVersion());
      } else if (!image.isEmpty() && !vm.image().isEmpty() && !vm.image().equals(image)) {
        causes.put(
            vm.id(),
            "it booted from " + vm.image() + ", and its group's newest node from " + image);
      }
    }
    return causes;
  }
}
