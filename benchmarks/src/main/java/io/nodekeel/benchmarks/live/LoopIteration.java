package io.nodekeel.benchmarks.live;

/**
 * One turn of an autoscaler's loop.
 *
 * @param startedAt in milliseconds of the epoch
 */
record LoopIteration(long startedAt, double millis) {}
