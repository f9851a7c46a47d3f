package io.nodekeel.engine.internal.policy;

/** What the default policy hands from one pass to the next. */
record Memory(
    Nominations nominations,
    ConsolidationProgress search,
    RecentDemand recent,
    ReplacementGrowth replacementGrowth) {
  static final Memory NONE =
      new Memory(
          Nominations.NONE, ConsolidationProgress.NONE, RecentDemand.NONE, ReplacementGrowth.NONE);
}
