package io.nodekeel.engine.internal.placement;

/** A policy's context that can tell whether timers of a kind run, without asking for each name. */
public interface TimerNames {
  boolean hasTimerStartingWith(String prefix);
}
