package io.nodekeel.benchmarks.live;

import java.io.IOException;
import java.util.List;

/** A running autoscaler. */
interface Contender extends AutoCloseable {
  Cloud cloud();

  /** The process that decides. */
  Child child();

  /** The passes that have ended. Call it often: a contender may have to sample them. */
  List<Pass> passes() throws IOException, InterruptedException;

  @Override
  void close();
}
