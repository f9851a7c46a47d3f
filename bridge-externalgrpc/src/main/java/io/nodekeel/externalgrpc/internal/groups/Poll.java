package io.nodekeel.externalgrpc.internal.groups;

import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A recurring read. At most one is under way, and a run of failures is logged once. */
final class Poll {
  private static final Logger LOG = LoggerFactory.getLogger(Poll.class);

  private final String subject;
  private final Host host;
  private final Lane lane;
  private final Lane.Work read;
  private Future<?> latest = CompletableFuture.completedFuture(true);
  private Instant startedAt = Instant.MIN;
  private volatile @Nullable CloudError failure;

  Poll(String subject, Host host, Lane lane, Lane.Work read) {
    this.subject = subject;
    this.host = host;
    this.lane = lane;
    this.read = read;
  }

  /** Returns the read if one was started. It never fails. */
  synchronized Optional<Future<?>> startIfDue(Duration interval) {
    lane.interruptIfOverdue();
    if (!latest.isDone() || !host.hasPassed(interval, startedAt)) {
      return Optional.empty();
    }
    startedAt = host.now();
    latest = lane.submit(this::runInLane);
    return Optional.of(latest);
  }

  void runInLane() {
    try {
      Lane.contain(read);
      if (failure != null) {
        LOG.info("{} can be read again", subject);
      }
      failure = null;
    } catch (CloudException e) {
      if (failure == null) {
        LOG.warn("{} cannot be read, and will be tried again: {}", subject, e.error());
      }
      failure = e.error();
    }
  }

  Optional<CloudError> failure() {
    return Optional.ofNullable(failure);
  }
}
