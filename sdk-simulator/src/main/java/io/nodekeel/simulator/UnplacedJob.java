package io.nodekeel.simulator;

import io.nodekeel.api.policy.Reason;

/** A job that got no nodes, and the policy's reason. */
public record UnplacedJob(String job, Reason reason) {}
