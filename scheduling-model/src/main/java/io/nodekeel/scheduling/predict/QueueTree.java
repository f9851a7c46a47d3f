package io.nodekeel.scheduling.predict;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Strings.emptyToNull;
import static com.google.common.base.Strings.nullToEmpty;
import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.collect.ImmutableList;
import io.nodekeel.scheduling.constants.KaiLabels;
import io.nodekeel.scheduling.constants.KaiResources;
import io.nodekeel.scheduling.internal.Fields;
import io.nodekeel.scheduling.internal.Forest;
import io.nodekeel.scheduling.internal.GoNumbers;
import io.nodekeel.scheduling.model.podgroup.Preemptibility;
import io.nodekeel.scheduling.model.queue.Queue;
import io.nodekeel.scheduling.model.queue.QueueShare;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.Function;

/**
 * The queues of one shard with what they hold, which answers whether the scheduler would admit
 * more.
 *
 * <p>Jobs that each fit alone may not fit together, so {@link #admit} them one by one:
 *
 * <pre>{@code
 * QueueTree tree = QueueTree.fromStatus(queues);
 * tree.admit("research", Charge.of(pod).times(8), Preemptibility.PREEMPTIBLE)
 *     .ifPresent(refusal -> log.info(refusal.message()));
 * }</pre>
 *
 * <p>Pass each step with its own preemptibility: the minimum of a semi-preemptible job as {@code
 * SEMI_PREEMPTIBLE} or {@code NON_PREEMPTIBLE}, its elastic steps as {@code PREEMPTIBLE}. An
 * unknown value gives an {@link IllegalArgumentException}; {@link Preemptibility#calculate} never
 * returns one.
 *
 * <p>Sums are exact, whereas KAI adds doubles and can refuse a fraction that fills a bound to the
 * last bit. A call costs time in proportion to the queue's depth. Not thread-safe.
 */
public final class QueueTree {
  private static final BigDecimal BYTES_PER_MEGABYTE = BigDecimal.valueOf(1_000_000);

  private final Map<String, Account> accounts = new HashMap<>();
  private final Forest forest;

  private QueueTree(Collection<Queue> queues) {
    Map<String, String> parents = new HashMap<>();
    for (Queue queue : queues) {
      String name = Fields.name(queue);
      checkArgument(!name.isEmpty(), "a queue has no name");
      checkArgument(
          accounts.put(name, new Account(queue)) == null, "two queues are named \"%s\"", name);
      parents.put(name, nullToEmpty(queue.specOrEmpty().getParentQueue()));
    }
    forest = new Forest(parents);
  }

  /**
   * A tree in which nothing is allocated yet. Orphans and cycles are allowed, and affect only the
   * queues in and below them.
   *
   * @throws IllegalArgumentException if a name is missing or repeated, or a bound is not finite
   */
  public static QueueTree of(Collection<Queue> queues) {
    return new QueueTree(queues);
  }

  /**
   * As {@link #of}, starting from the allocations in each queue's status, which may lag behind the
   * pods.
   *
   * @throws IllegalArgumentException also if a status has a malformed quantity
   */
  public static QueueTree fromStatus(Collection<Queue> queues) {
    QueueTree tree = new QueueTree(queues);
    for (Queue queue : queues) {
      Account account = tree.account(Fields.name(queue));
      try {
        account.allocated = Charge.of(queue.statusOrEmpty().getAllocated());
        account.nonPreemptible = Charge.of(queue.statusOrEmpty().getAllocatedNonPreemptible());
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException(
            "the status of queue \"" + account.name + "\": " + e.getMessage(), e);
      }
    }
    return tree;
  }

  /**
   * The queues that one shard sees.
   *
   * @param partition the shard's {@code partitionLabelValue}; empty selects the queues without a
   *     node-pool label
   */
  public static ImmutableList<Queue> inShard(Collection<Queue> queues, String partition) {
    return queues.stream()
        .filter(
            queue ->
                Objects.equals(
                    Fields.labels(queue).get(KaiLabels.NODE_POOL), emptyToNull(partition)))
        .collect(toImmutableList());
  }

  /**
   * What would stop a step, or empty if it would be admitted. It changes nothing.
   *
   * <p>As in KAI, all limits from the queue up to its root are checked before any quota, and a
   * resource that the step does not ask for is not checked.
   */
  public Optional<Refusal> check(String queue, Charge step, Preemptibility preemptibility) {
    boolean needsQuota = needsQuota(preemptibility);
    if (!forest.isRooted(queue)) {
      return Optional.of(notRooted(queue));
    }
    if (!forest.childrenOf(queue).isEmpty()) {
      return Optional.of(
          Refusal.of(
              Refusal.Reason.NOT_A_LEAF,
              queue,
              Optional.empty(),
              "queue \"" + queue + "\" has child queues, and only a leaf runs jobs"));
    }
    List<Account> lineage = lineage(queue);
    Optional<Refusal> overLimit = firstRefusal(lineage, account -> account.checkLimit(step));
    return overLimit.isEmpty() && needsQuota
        ? firstRefusal(lineage, account -> account.checkQuota(step))
        : overLimit;
  }

  /** As {@link #check}, and charges the step if it is admitted. */
  public Optional<Refusal> admit(String queue, Charge step, Preemptibility preemptibility) {
    Optional<Refusal> refusal = check(queue, step, preemptibility);
    if (refusal.isEmpty()) {
      charge(queue, step, preemptibility);
    }
    return refusal;
  }

  /**
   * Adds to a queue and its ancestors without a check, as for pods that already run. Like the
   * scheduler it ignores a queue that is missing or does not lead to a root.
   */
  public void charge(String queue, Charge amount, Preemptibility preemptibility) {
    book(queue, amount, preemptibility, BigDecimal::add);
  }

  /** Undoes a {@link #charge}. No allocation falls below zero. */
  public void release(String queue, Charge amount, Preemptibility preemptibility) {
    book(
        queue,
        amount,
        preemptibility,
        (held, released) -> held.subtract(released).max(BigDecimal.ZERO));
  }

  /**
   * What a queue and its descendants hold.
   *
   * @throws IllegalArgumentException if the queue is not in the tree
   */
  public Charge allocated(String queue) {
    return account(queue).allocated;
  }

  /** The non-preemptible part of {@link #allocated}. */
  public Charge allocatedNonPreemptible(String queue) {
    return account(queue).nonPreemptible;
  }

  private void book(
      String queue,
      Charge amount,
      Preemptibility preemptibility,
      BinaryOperator<BigDecimal> operator) {
    boolean needsQuota = needsQuota(preemptibility);
    for (Account account : lineage(queue)) {
      account.allocated = account.allocated.combine(amount, operator);
      if (needsQuota) {
        account.nonPreemptible = account.nonPreemptible.combine(amount, operator);
      }
    }
  }

  /** The queue and its ancestors, or nothing if they do not lead to a root. */
  private List<Account> lineage(String queue) {
    List<Account> lineage = new ArrayList<>();
    for (String name = queue; forest.isRooted(name); name = forest.parentOf(name)) {
      lineage.add(account(name));
    }
    return lineage;
  }

  private Refusal notRooted(String queue) {
    String culprit = forest.deadEnd(queue);
    String subject =
        "queue \""
            + culprit
            + "\""
            + (culprit.equals(queue) ? "" : ", an ancestor of \"" + queue + "\",");
    return accounts.containsKey(culprit)
        ? Refusal.of(
            Refusal.Reason.CYCLE, culprit, Optional.empty(), subject + " is its own ancestor")
        : Refusal.of(
            Refusal.Reason.QUEUE_DOES_NOT_EXIST,
            culprit,
            Optional.empty(),
            subject + " does not exist");
  }

  private Account account(String queue) {
    Account account = accounts.get(queue);
    if (account == null) {
      throw new IllegalArgumentException("queue \"" + queue + "\" does not exist");
    }
    return account;
  }

  private static Optional<Refusal> firstRefusal(
      List<Account> lineage, Function<Account, Optional<Refusal>> check) {
    return lineage.stream().map(check).flatMap(Optional::stream).findFirst();
  }

  private static boolean needsQuota(Preemptibility preemptibility) {
    checkArgument(preemptibility.isKnown(), "the preemptibility \"%s\" is unknown", preemptibility);
    return !preemptibility.equals(Preemptibility.PREEMPTIBLE);
  }

  /** One queue's bounds and allocation. An unlimited resource has no entry in a map of bounds. */
  private static final class Account {
    final String name;
    final Map<QueueResource, BigDecimal> limits = new EnumMap<>(QueueResource.class);
    final Map<QueueResource, BigDecimal> quotas = new EnumMap<>(QueueResource.class);
    Charge allocated = Charge.ZERO;
    Charge nonPreemptible = Charge.ZERO;

    Account(Queue queue) {
      name = Fields.name(queue);
      for (QueueResource resource : QueueResource.values()) {
        QueueShare share = resource.shareOf(queue);
        putBound(limits, resource, share.getLimit());
        putBound(quotas, resource, share.getQuota());
      }
    }

    Optional<Refusal> checkLimit(Charge step) {
      return check(limits, allocated, step, Refusal.Reason.OVER_LIMIT, "limit", "allocated");
    }

    Optional<Refusal> checkQuota(Charge step) {
      return check(
          quotas,
          nonPreemptible,
          step,
          Refusal.Reason.NON_PREEMPTIBLE_OVER_QUOTA,
          "quota",
          "allocated to non-preemptible work");
    }

    private Optional<Refusal> check(
        Map<QueueResource, BigDecimal> bounds,
        Charge held,
        Charge step,
        Refusal.Reason reason,
        String boundName,
        String heldName) {
      for (Map.Entry<QueueResource, BigDecimal> bound : bounds.entrySet()) {
        QueueResource resource = bound.getKey();
        BigDecimal asked = step.get(resource);
        if (asked.signum() > 0 && held.get(resource).add(asked).compareTo(bound.getValue()) > 0) {
          String message =
              "queue \"%s\" has a %s %s of %s %s, with %s %s and %s more requested"
                  .formatted(
                      name,
                      resource.fieldName(),
                      boundName,
                      GoNumbers.format(bound.getValue()),
                      resource.unit(),
                      GoNumbers.format(held.get(resource)),
                      heldName,
                      GoNumbers.format(asked));
          return Optional.of(Refusal.of(reason, name, Optional.of(resource), message));
        }
      }
      return Optional.empty();
    }

    private void putBound(
        Map<QueueResource, BigDecimal> bounds, QueueResource resource, double stated) {
      checkArgument(
          Double.isFinite(stated),
          "queue \"%s\" bounds %s by %s",
          name,
          resource.fieldName(),
          stated);
      // KAI raises any negative memory bound to -1. For the others, -2 admits nothing.
      if (resource == QueueResource.MEMORY && stated >= 0) {
        bounds.put(resource, BigDecimal.valueOf(stated).multiply(BYTES_PER_MEGABYTE));
      } else if (resource != QueueResource.MEMORY && stated != KaiResources.UNLIMITED) {
        bounds.put(resource, BigDecimal.valueOf(stated));
      }
    }
  }
}
