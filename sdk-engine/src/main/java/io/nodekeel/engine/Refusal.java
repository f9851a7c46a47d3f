package io.nodekeel.engine;

import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.Reason;

/** An action that the guard took out of a plan. */
public record Refusal(Action action, Reason reason) {}
