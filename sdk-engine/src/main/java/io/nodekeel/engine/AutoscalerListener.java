package io.nodekeel.engine;

/**
 * Hears every decision, one at a time and in order, on the thread that runs the pass. It must not
 * block. An exception that it throws is logged and affects nothing else.
 */
@FunctionalInterface
public interface AutoscalerListener {
  void onDecision(Decision decision);

  /** Hears of each pass but those of {@link Autoscaler#plan}, after its decisions. */
  default void onPass(PassResult result) {}
}
