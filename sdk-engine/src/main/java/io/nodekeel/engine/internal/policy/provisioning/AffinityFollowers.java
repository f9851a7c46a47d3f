package io.nodekeel.engine.internal.policy.provisioning;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import io.nodekeel.api.cluster.NeighborRule;
import io.nodekeel.api.cluster.Pod;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The pending pods that have a required affinity to other pending pods. The node that is bought for
 * the pod which they follow decides whether they can ever run.
 */
final class AffinityFollowers {
  /** More than a node holds, so that looking further would seldom change its choice. */
  private static final int MOST_CONSIDERED = 128;

  private final ListMultimap<String, Pod> byTag =
      MultimapBuilder.hashKeys().arrayListValues().build();

  AffinityFollowers(Iterable<Pod> pods) {
    for (Pod pod : pods) {
      for (NeighborRule rule : pod.shape().neighborRules()) {
        if (rule instanceof NeighborRule.Near) {
          byTag.put(rule.tag(), pod);
        }
      }
    }
  }

  boolean isEmpty() {
    return byTag.isEmpty();
  }

  /** The first of those that follow the pod, directly or through one another, and are wanted. */
  List<Pod> of(Pod leader, Predicate<Pod> wanted) {
    Set<Pod> found = new LinkedHashSet<>();
    Set<String> seen = new HashSet<>(leader.shape().tags());
    Deque<String> tags = new ArrayDeque<>(leader.shape().tags());
    while (!tags.isEmpty()) {
      for (Pod pod : byTag.get(tags.remove())) {
        if (found.size() == MOST_CONSIDERED) {
          return List.copyOf(found);
        } else if (!pod.equals(leader) && wanted.test(pod) && found.add(pod)) {
          pod.shape().tags().stream().filter(seen::add).forEach(tags::add);
        }
      }
    }
    return List.copyOf(found);
  }
}
