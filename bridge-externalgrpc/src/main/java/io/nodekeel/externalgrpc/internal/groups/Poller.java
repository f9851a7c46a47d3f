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
final class Poller {
  private static final Logger LOG = LoggerFactory.getLogger(Poller.class);

  private final String subject;
  private final BridgeContext context;
  private final SerialExecutor serial;
  private final SerialExecutor.Work read;
  private Future<?> latest = CompletableFuture.completedFuture(true);
  private Instant startedAt = Instant.MIN;
  private volatile @Nullable CloudError failure;

  Poller(String subject, BridgeContext context, SerialExecutor serial, SerialExecutor.Work read) {
    this.subject = subject;
    this.context = context;
    this.serial = serial;
    this.read = read;
  }

  /** Returns the read if one was started. It never fails. */
  synchronized Optional<Future<?>> startIfDue(Duration interval) {
    serial.interruptIfOverdue();
    if (!latest.isDone() || !context.hasPassed(interval, startedAt)) {
      return Optional.empty();
    }
    startedAt = context.now();
    latest = serial.submit(this::runInLane);
    return Optional.of(latest);
  }

  void runInLane() {
    try {
      SerialExecutor.contain(read);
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
