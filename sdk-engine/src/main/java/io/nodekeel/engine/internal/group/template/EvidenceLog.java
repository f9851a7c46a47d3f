package io.nodekeel.engine.internal.group.template;

import com.google.common.collect.Maps;
import io.nodekeel.api.cluster.Node;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The few nodes of a group whose evidence counts, whether or not they still exist. */
final class EvidenceLog {
  /** Enough for a majority against two odd nodes. */
  private static final int MOST_MATURE = 5;

  /**
   * Young nodes have their own limit, so that a burst of half-started nodes cannot displace the
   * evidence of mature ones.
   */
  private static final int MOST_YOUNG = 3;

  /** The clocks of two leaders may differ by this much without either being wrong. */
  private static final Duration CLOCK_SKEW = Duration.ofMinutes(1);

  /** The newest first. */
  private final List<Evidence> nodes = new ArrayList<>();

  /** The keys of labels, such as a rack's, on which the group's nodes have disagreed. */
  private final Set<String> varyingLabels = new HashSet<>();

  List<Evidence> all() {
    return nodes;
  }

  /** The evidence on the template with this fingerprint, the newest first. */
  List<Evidence> on(String fingerprint) {
    return nodes.stream().filter(node -> node.fingerprint().equals(fingerprint)).toList();
  }

  Set<String> varyingLabels() {
    return varyingLabels;
  }

  /**
   * Whether observing the node could change the log. It cannot if a node at least as new was seen
   * under another template, since this one then predates the current template.
   *
   * @param youngAfter nodes that registered later are still within their provision-timeout
   */
  boolean wants(Node node, String fingerprint, Instant youngAfter) {
    boolean young = node.createdAt().isAfter(youngAfter);
    int ahead = 0;
    for (Evidence other : nodes) {
      int age = other.createdAt().compareTo(node.createdAt());
      if (!other.fingerprint().equals(fingerprint)) {
        if (age >= 0) {
          return false;
        }
      } else if (age == 0 && other.node().equals(node.name())) {
        return true;
      } else if (young == other.createdAt().isAfter(youngAfter) && (young ? age <= 0 : age >= 0)) {
        ahead++;
      }
    }
    return ahead < (young ? MOST_YOUNG : MOST_MATURE);
  }

  /** Adds evidence that it {@link #wants}, and says whether that changed anything. */
  boolean add(Evidence seen, Map<String, String> declaredLabels, Instant youngAfter) {
    for (int i = 0; i < nodes.size(); i++) {
      Evidence known = nodes.get(i);
      if (known.node().equals(seen.node()) && known.createdAt().equals(seen.createdAt())) {
        nodes.set(
            i, known.is(Evidence.Trait.CONCLUDED) ? known : known.updatedBy(seen, declaredLabels));
        return !nodes.get(i).equals(known);
      }
    }
    List<Evidence> alike = on(seen.fingerprint());
    if (alike.isEmpty()) {
      varyingLabels.clear();
    } else {
      varyingLabels.addAll(
          Maps.difference(alike.get(0).shape().labels(), seen.shape().labels())
              .entriesDiffering()
              .keySet());
    }
    nodes.add(seen);
    nodes.sort(Evidence.NEWEST_FIRST);
    List<Evidence> young =
        nodes.stream()
            .filter(
                node ->
                    node.createdAt().isAfter(youngAfter)
                        && node.fingerprint().equals(seen.fingerprint()))
            .toList();
    List<Evidence> mature = nodes.stream().filter(node -> !young.contains(node)).toList();
    nodes.removeAll(young.subList(0, Math.max(0, young.size() - MOST_YOUNG)));
    nodes.removeAll(mature.subList(Math.min(MOST_MATURE, mature.size()), mature.size()));
    return true;
  }

  /** Adds stored evidence, in place of what has been seen of the same node since. */
  void restore(Evidence stored) {
    nodes.removeIf(
        node -> node.node().equals(stored.node()) && node.createdAt().equals(stored.createdAt()));
    nodes.add(stored);
    nodes.sort(Evidence.NEWEST_FIRST);
  }

  /**
   * Clamps future timestamps, which occur if the clock went back or the time was not stored. A
   * clock that was ahead may have made nodes seem to be past their provision-timeout, so those that
   * are still there have to show it again.
   */
  void dateNoLaterThan(Instant now) {
    if (clockWasAhead(now)) {
      nodes.replaceAll(node -> node.is(Evidence.Trait.CONCLUDED) ? node : node.unsettled());
    }
    nodes.replaceAll(node -> node.seenAt().isAfter(now) ? node.withSeenAt(now) : node);
  }

  boolean clockWasAhead(Instant now) {
    for (Evidence node : nodes) {
      if (!node.is(Evidence.Trait.CONCLUDED) && node.seenAt().isAfter(now.plus(CLOCK_SKEW))) {
        return true;
      }
    }
    return false;
  }
}
