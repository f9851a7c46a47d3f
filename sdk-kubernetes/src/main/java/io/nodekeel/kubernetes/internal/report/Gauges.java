package io.nodekeel.kubernetes.internal.report;

import io.nodekeel.api.provider.CloudError;
import io.nodekeel.engine.Decision;
import io.nodekeel.engine.PassResult;
import io.nodekeel.engine.internal.runtime.TimingListener;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * What the autoscaler tells a metrics library. It keeps that library's types out of all other
 * classes.
 */
public interface Gauges extends TimingListener {
  Gauges NONE = new Gauges() {};

  default void count(Decision decision) {}

  /** Hears of each pass as it ends. */
  default void follow(PassResult pass, Instant now) {}

  /** Shows the latest pass; empty on a replica that does not lead. */
  default void show(Optional<PassResult> pass, int problems, long droppedEvents, Instant now) {}

  @Override
  default void onPassTimed(Duration length) {}

  @Override
  default void onCloudCall(String operation, Duration length, Optional<CloudError.Kind> failure) {}

  default void close() {}
}
