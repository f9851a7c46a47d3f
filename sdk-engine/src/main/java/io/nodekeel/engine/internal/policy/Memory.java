package io.nodekeel.engine.internal.policy;

/** What the default policy hands from one pass to the next. */
record Memory(Nominations nominations, Replacements.Search search, RecentDemand recent) {
  static final Memory NONE =
      new Memory(Nominations.NONE, Replacements.Search.NONE, RecentDemand.NONE);
}
