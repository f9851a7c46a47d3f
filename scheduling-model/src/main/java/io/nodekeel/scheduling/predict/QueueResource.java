package io.nodekeel.scheduling.predict;

import io.nodekeel.scheduling.model.queue.Queue;
import io.nodekeel.scheduling.model.queue.QueueShare;
import java.util.Locale;
import java.util.Optional;

/**
 * A resource that queues bound, in the order in which the scheduler checks them. Later releases may
 * add constants.
 */
public enum QueueResource {
  /** Counted in millicores. */
  CPU("millicores"),
  /** Counted in bytes. A queue's spec states it in 10^6 bytes. */
  MEMORY("bytes"),
  /** Counted in devices. */
  GPU("GPUs");

  private final String unit;

  QueueResource(String unit) {
    this.unit = unit;
  }

  /** This resource's share in a queue's spec, with all numbers 0 if it is absent. */
  public QueueShare shareOf(Queue queue) {
    return Optional.ofNullable(queue.specOrEmpty().getResources())
        .map(
            resources ->
                switch (this) {
                  case CPU -> resources.getCpu();
                  case MEMORY -> resources.getMemory();
                  case GPU -> resources.getGpu();
                })
        .orElseGet(() -> QueueShare.builder().build());
  }

  /** The name of the field in a queue's {@code resources}. */
  public String fieldName() {
    return name().toLowerCase(Locale.ROOT);
  }

  String unit() {
    return unit;
  }
}
