package io.nodekeel.engine;

/**
 * Hears what an autoscaler decides. Later releases may add methods, each with a default.
 *
 * <p>Each listener is called one call at a time and in order, though not always on the same thread.
 * It needs no locking unless it serves several autoscalers, or others read its state.
 *
 * <p>Whatever it throws is reported and affects nothing else. One that is slow delays neither the
 * passes nor other listeners: it skips passes, misses decisions once thousands wait for it, and is
 * interrupted after {@code call-timeout}. With an {@linkplain Autoscaler.Builder#executor executor}
 * that runs calls on the thread of the pass, listeners run there too, and must not block.
 */
@FunctionalInterface
public interface AutoscalerListener {
  /** Hears one decision. */
  void onDecision(Decision decision);

  /** Hears of each pass but those of {@link Autoscaler#plan}, after its decisions. */
  default void onPass(PassResult result) {}
}
