package io.nodekeel.scheduling.constants;

import java.time.Duration;

/** The keys and default values of a shard's search budgets. */
public final class ScenarioSearch {
  /** The key that covers every action or generator without its own. */
  public static final String DEFAULT_KEY = "default";

  /** The action that takes resources back from other queues. */
  public static final String RECLAIM = "reclaim";

  /** The action that evicts lower priorities in the same queue. */
  public static final String PREEMPT = "preempt";

  /** The action that moves pods to make room. */
  public static final String CONSOLIDATION = "consolidation";

  /** The generator that looks for victims on one node. */
  public static final String NODE_LOCAL_GREEDY = "NodeLocalGreedy";

  /** The generator that looks for victims across nodes. */
  public static final String MULTI_NODE_GANG = "MultiNodeGang";

  /** The limit for an action. */
  public static final Duration ACTION_BUDGET = Duration.ofMinutes(5);

  /** The limit for a job. */
  public static final Duration MAX_JOB_BUDGET = Duration.ofMinutes(4);

  /** The time that each job gets in any case. */
  public static final Duration MIN_JOB_BUDGET = Duration.ZERO;

  /** The limit for a generator. */
  public static final Duration GENERATOR_BUDGET = Duration.ofMinutes(2);

  /** The limit for {@link #NODE_LOCAL_GREEDY}. */
  public static final Duration NODE_LOCAL_GREEDY_BUDGET = Duration.ofSeconds(30);

  /** The limit for {@link #MULTI_NODE_GANG}. */
  public static final Duration MULTI_NODE_GANG_BUDGET = Duration.ofMinutes(2);

  private ScenarioSearch() {}
}
