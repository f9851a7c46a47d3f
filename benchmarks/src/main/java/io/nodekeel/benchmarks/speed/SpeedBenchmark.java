package io.nodekeel.benchmarks.speed;

import io.nodekeel.engine.PassResult;

/** One case at one size, which can be run again and again. Only {@link #run} is timed. */
interface SpeedBenchmark extends AutoCloseable {
  void prepare();

  PassResult run();

  /**
   * Says in a few words what the run decided.
   *
   * @throws IllegalStateException if that is not what the case calls for
   */
  String check(PassResult result);

  @Override
  void close();
}
