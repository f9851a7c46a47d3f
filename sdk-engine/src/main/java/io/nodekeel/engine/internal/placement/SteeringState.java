package io.nodekeel.engine.internal.placement;

/** A policy's context that knows whether steerable pods are nominated for their planned nodes. */
public interface SteeringState {
  boolean isSteered();
}
