package io.nodekeel.kubernetes.internal.report;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.engine.Decision;
import io.nodekeel.kubernetes.internal.Notice;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * Chooses the events to write, a few at a time. What happened goes before why things stand as they
 * do, and a repeat within minutes is left out. Thread-safe.
 */
public final class EventFeed {
  static final int MOST_PER_BATCH = 10;
  static final int MOST_QUEUED = 1000;
  private static final Duration QUIET_TIME = Duration.ofMinutes(5);
  private static final int MOST_REMEMBERED = 4096;

  private final Happenings happenings;
  private final StandingReasons pods;
  private final StandingReasons nodes;
  private final Deque<Happening> queued = new ArrayDeque<>();
  private final Cache<Happening, Instant> recent =
      CacheBuilder.newBuilder().maximumSize(MOST_REMEMBERED).build();
  private long dropped;

  public EventFeed(Subjects subjects) {
    happenings = new Happenings(subjects);
    pods = new StandingReasons(happenings::ofWaitingPod);
    nodes = new StandingReasons(happenings::ofKeptNode);
  }

  public void add(Decision decision) {
    happenings.of(decision).ifPresent(this::enqueue);
  }

  public void add(Notice notice) {
    enqueue(Happening.warning(notice.subject(), notice.reason(), notice.message()));
  }

  /** How many were lost because they came faster than they are written. */
  public synchronized long dropped() {
    return dropped;
  }

  /** For one thread at a time. */
  List<Happening> nextBatch(ScalingPlan plan, Instant now) {
    List<Happening> batch = new ArrayList<>();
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

  private synchronized void enqueue(Happening happening) {
    if (queued.size() == MOST_QUEUED) {
      queued.remove();
      dropped++;
    }
    queued.add(happening);
  }
}
