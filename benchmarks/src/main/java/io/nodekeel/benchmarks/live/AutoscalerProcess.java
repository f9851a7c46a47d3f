package io.nodekeel.benchmarks.live;

import java.io.IOException;
import java.util.List;

/** A running autoscaler. */
interface AutoscalerProcess extends AutoCloseable {
  CloudProcessHandle cloud();

  /** The process that decides. */
  ChildProcess child();

  /** The passes that have ended. Call it often: an implementation may have to sample them. */
  List<LoopIteration> passes() throws IOException, InterruptedException;

  @Override
  void close();
}
