package io.nodekeel.kubernetes.internal.report;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.engine.Decision;
import io.nodekeel.kubernetes.internal.ObjectWarning;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * Chooses the events to write, a few at a time. Decisions come before the reasons why pods wait or
 * nodes stay, and a repeat within minutes is dropped. Thread-safe.
 */
public final class EventQueue {
  static final int MOST_PER_BATCH = 10;
  static final int MOST_QUEUED = 1000;
  private static final Duration QUIET_TIME = Duration.ofMinutes(5);
  private static final int MOST_REMEMBERED = 4096;

  private final EventCatalog happenings;
  private final ReportedReasons pods;
  private final ReportedReasons nodes;
  private final Deque<PendingEvent> queued = new ArrayDeque<>();
  private final Cache<PendingEvent, Instant> recent =
      CacheBuilder.newBuilder().maximumSize(MOST_REMEMBERED).build();
  private long dropped;

  public EventQueue(InvolvedObjects subjects) {
    happenings = new EventCatalog(subjects);
    pods = new ReportedReasons(happenings::ofWaitingPod);
    nodes = new ReportedReasons(happenings::ofKeptNode);
  }

  public void add(Decision decision) {
    happenings.of(decision).ifPresent(this::enqueue);
  }

  public void add(ObjectWarning warning) {
    enqueue(PendingEvent.warning(warning.subject(), warning.reason(), warning.message()));
  }

  /** How many were lost because they came faster than they are written. */
  public synchronized long dropped() {
    return dropped;
  }

  /** For one thread at a time. */
  List<PendingEvent> nextBatch(ScalingPlan plan, Instant now) {
    List<PendingEvent> batch = new ArrayList<>();
    synchronized (this) {
      while (batch.size() < MOST_PER_BATCH && !queued.isEmpty()) {
        batch.add(queued.remove());
      }
    }
    batch.addAll(pods.takeDue(plan.waitingPods(), now, MOST_PER_BATCH - batch.size()));
    batch.addAll(nodes.takeDue(plan.keptNodes(), now, MOST_PER_BATCH - batch.size()));
    recent.asMap().values().removeIf(told -> !now.isBefore(told.plus(QUIET_TIME)));
    batch.removeIf(happening -> recent.asMap().putIfAbsent(happening, now) != null);
    return batch;
  }

  private synchronized void enqueue(PendingEvent happening) {
    if (queued.size() == MOST_QUEUED) {
      queued.remove();
      dropped++;
    }
    queued.add(happening);
  }
}
