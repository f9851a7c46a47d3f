package io.nodekeel.engine.internal.policy.disruption;

import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.config.DisruptionCause;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.NodeSummary;
import io.nodekeel.engine.internal.placement.RemovalTerms;
import io.nodekeel.engine.internal.placement.ReplacementNeed;
import java.util.Comparator;
import java.util.Optional;

/** A node that is due for replacement, and what this plan does with its room meanwhile. */
final class DueNode {
  /** The order in which a group's nodes take their turns. It is the same from pass to pass. */
  static final Comparator<DueNode> ORDER =
      Comparator.<DueNode, ReplacementNeed>comparing(due -> due.need, ReplacementNeed.ORDER)
          .thenComparing(due -> !NodeSummary.of(due.bin.view()).drained())
          .thenComparing(due -> due.need.dueAt())
          .thenComparing(due -> due.bin.name());

  /** Who may use the node's free room. */
  enum Use {
    /** Anyone, since it cannot be replaced for now. */
    ORDINARY,
    /** Pending pods, before any node is bought for them. */
    BEFORE_BUYING,
    /** Only pending pods that can get no other node. */
    LAST_RESORT,
    NONE
  }

  final Bin bin;
  final ReplacementNeed need;
  final RemovalTerms terms;

  /** What puts its replacement off altogether, such as a schedule or the brake. */
  final Optional<Reason> suspension;

  Use use = Use.ORDINARY;

  DueNode(Bin bin, ReplacementNeed need, RemovalTerms terms, Optional<Reason> suspension) {
    this.bin = bin;
    this.need = need;
    this.terms = terms;
    this.suspension = suspension;
  }

  /** Whether it is due only for being outdated or old, rather than singled out. */
  static boolean isRoutine(ReplacementNeed need) {
    return need.cause() == DisruptionCause.DRIFT || need.cause() == DisruptionCause.EXPIRY;
  }

  /** Why it stays, together with why it should go. */
  Reason explain(Reason stays) {
    Reason due = need.reason();
    return Reason.lazy(stays.code(), () -> due.message() + " " + stays.message());
  }
}
