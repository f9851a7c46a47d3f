package io.nodekeel.kubernetes.internal.report;

import io.nodekeel.engine.Decision;
import io.nodekeel.engine.PassResult;
import java.util.Optional;

/**
 * What the autoscaler tells a metrics library. It keeps that library's types out of all other
 * classes.
 */
public interface Gauges {
  Gauges NONE = new Gauges() {};

  default void count(Decision decision) {}

  /** Shows the latest pass; empty on a replica that does not lead. */
  default void show(Optional<PassResult> pass, int problems, long droppedEvents) {}

  default void close() {}
}
