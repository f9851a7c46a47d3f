package io.nodekeel.engine.internal.group.template;

import com.google.common.collect.Comparators;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;

/**
 * One way in which real nodes fall short of the declared template, and the nodes that show it. It
 * always expires, because applying it may stop the very purchases that would disprove it.
 *
 * @param shownBy the unbroken run of newest nodes that show it
 * @param voters how many nodes were considered
 */
record Shortfall(List<Evidence> shownBy, int voters, boolean isConfirmed) {
  static final Duration MIN_TTL = Duration.ofHours(3);
  static final Duration MAX_TTL = Duration.ofDays(1);

  /** Two nodes that were bought together may share one passing fault. */
  private static final Duration BETWEEN_PURCHASES = Duration.ofMinutes(5);

  /**
   * It is confirmed if the two newest nodes show it, and either most nodes do or new nodes keep
   * coming with it, as after a change of the image.
   */
  static Shortfall among(List<Evidence> newestFirst, Predicate<Evidence> shows) {
    List<Evidence> shownBy = newestFirst.stream().takeWhile(shows).toList();
    boolean byMost = 2 * newestFirst.stream().filter(shows).count() > newestFirst.size();
    return new Shortfall(
        shownBy,
        newestFirst.size(),
        (shownBy.size() >= 2 && (byMost || keepsComing(shownBy)))
            || shownBy.stream().anyMatch(node -> node.is(Evidence.Trait.CONCLUDED)));
  }

  /** Whether it is unconfirmed, and shown by the only node that was considered. */
  boolean isFromOnlyNode() {
    return !isConfirmed && shownBy.size() == 1 && voters == 1;
  }

  /** The node that showed it last. */
  Evidence newest() {
    return shownBy.get(0);
  }

  /** When a confirmed shortfall expires. The longer it has been observed, the later that is. */
  Instant expiresAt() {
    Duration held =
        Duration.between(shownBy.get(shownBy.size() - 1).createdAt(), newest().seenAt());
    return newest().seenAt().plus(Comparators.max(MIN_TTL, Comparators.min(held, MAX_TTL)));
  }

  private static boolean keepsComing(List<Evidence> nodes) {
    List<Evidence> seenNew = nodes.stream().takeWhile(Evidence::wasSeenNew).toList();
    return seenNew.size() >= 3
        || (seenNew.size() == 2
            && !seenNew
                .get(1)
                .createdAt()
                .plus(BETWEEN_PURCHASES)
                .isAfter(seenNew.get(0).createdAt()));
  }
}
