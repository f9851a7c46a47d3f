package io.nodekeel.engine.internal.policy.demand;

import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.config.ScheduledNodes;
import io.nodekeel.engine.internal.explain.Wording;
import io.nodekeel.engine.internal.placement.DeliveryRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Asks for each group's {@code scheduled-nodes}, one boot time before they are due. */
public final class ScheduledCapacity implements DemandSource {
  /** Allows for the order itself, and for a node that is a little slower than those before it. */
  private static final Duration MARGIN = Duration.ofMinutes(1);

  private final Instant now;
  private final Consumer<Instant> revisitAt;

  /**
   * @param revisitAt is told each later time at which the requests change
   */
  public ScheduledCapacity(Instant now, Consumer<Instant> revisitAt) {
    this.now = now;
    this.revisitAt = revisitAt;
  }

  @Override
  public List<DemandRequest> requests(ClusterSnapshot snapshot) {
    List<DemandRequest> requests = new ArrayList<>();
    for (GroupView group : snapshot.groups().values()) {
      ScheduledNodes.of(group).forEach(entry -> request(group, entry).ifPresent(requests::add));
    }
    return requests;
  }

  /**
   * Nodes are kept from earlier than they are bought. Otherwise one could be given back minutes
   * before it is bought again, above all when its own quick start has shortened the boot time.
   */
  private Optional<DemandRequest> request(GroupView group, ScheduledNodes entry) {
    Optional<Instant> change = entry.schedule().nextChange(now);
    boolean buys = true;
    if (!entry.schedule().isActive(now)) {
      if (change.isEmpty()) {
        return Optional.empty();
      }
      Duration timeout = group.options().provisionTimeout();
      Instant buyAt =
          change.get().minus(DeliveryRecord.of(group).bootTime().orElse(timeout)).minus(MARGIN);
      if (!hasCome(buyAt.minus(timeout))) {
        return Optional.empty();
      }
      buys = hasCome(buyAt);
    }
    change.ifPresent(revisitAt);
    return Optional.of(
        new DemandRequest.ReadyNodes(
            group,
            entry.nodes(),
            buys,
            Reason.of(
                Reason.Code.SCHEDULED_CAPACITY,
                "Group "
                    + group.id()
                    + " has "
                    + Wording.count(entry.nodes(), "node")
                    + " ready during "
                    + entry.schedule()
                    + ", as its scheduled-nodes says.")));
  }

  private boolean hasCome(Instant time) {
    if (time.isAfter(now)) {
      revisitAt.accept(time);
      return false;
    }
    return true;
  }
}
