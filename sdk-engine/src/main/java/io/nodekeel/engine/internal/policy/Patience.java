package io.nodekeel.engine.internal.policy;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.policy.GroupView;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * How long an unneeded node is kept. While pods keep arriving, a few nodes of each group that suits
 * them stay beyond its unneeded-time as headroom: the longer, the more of such a node a typical pod
 * pays for. A large node that small pods would pin is no headroom.
 */
final class Patience {
  /** The extension for a node that one typical pod fills, in unneeded-times. */
  private static final double LONGEST_EXTENSION = 9;

  /** The share of a group's nodes that may be headroom; at least one. */
  private static final double HEADROOM = 0.01;

  /** An extension in which fewer suitable pods are expected is not worth its cost. */
  private static final int FEWEST_ARRIVALS = 1;

  private final Draft draft;
  private final Closures closures;
  private final Map<String, Duration> extensions = new HashMap<>();
  private final Multiset<String> granted = HashMultiset.create();

  Patience(Draft draft, Closures closures) {
    this.closures = closures;
    this.draft = draft;
  }

  /** For the group's next unneeded node. */
  Duration forNext(GroupView group) {
    Duration usual = group.options().unneededTime();
    return granted.add(group.id(), 1) < Math.ceil(HEADROOM * group.size())
        ? usual.plus(extensions.computeIfAbsent(group.id(), id -> extension(group)))
        : usual;
  }

  private Duration extension(GroupView group) {
    List<Pod> sample = draft.recent.sample();
    if (!draft.keepsHeadroom
        || sample.isEmpty()
        || group.template().isEmpty()
        || closures.isAtRisk(group)) {
      return Duration.ZERO;
    }
    List<PodShape> suited =
        sample.stream().map(Pod::shape).filter(shape -> draft.market.suits(group, shape)).toList();
    double worth = suited.stream().mapToDouble(draft.market::fairCost).sum() / sample.size();
    double share = Math.min(1, worth / draft.market.cost(group, group.template().get()));
    Duration extension =
        Duration.ofSeconds(
            (long)
                (group.options().unneededTime().toSeconds()
                    * LONGEST_EXTENSION
                    * Math.sqrt(share)));
    Duration sampled = Duration.between(sample.get(0).createdAt(), draft.context.now());
    return extension.multipliedBy(suited.size()).compareTo(sampled.multipliedBy(FEWEST_ARRIVALS))
            >= 0
        ? extension
        : Duration.ZERO;
  }
}
