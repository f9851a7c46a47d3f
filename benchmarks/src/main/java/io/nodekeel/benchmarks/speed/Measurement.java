package io.nodekeel.benchmarks.speed;

import com.google.common.math.Quantiles;
import com.sun.management.ThreadMXBean;
import io.nodekeel.engine.PassResult;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.lang.ref.Reference;
import java.util.Arrays;

/**
 * What the runs of one benchmark took. Figures are medians unless named otherwise.
 *
 * @param firstMillis the very first run, before the JIT has seen the code
 * @param cpuMillis of the planning thread alone, which a busy machine disturbs least
 * @param liveMib what the benchmark keeps on the heap, its last result included
 */
record Measurement(
    double firstMillis,
    double millis,
    double meanMillis,
    double worstMillis,
    double cpuMillis,
    double allocatedMib,
    double liveMib,
    String outcome) {
  private static final double MIB = 1 << 20;

  /** Times {@code runs} runs after {@code warmUps} others, and checks them all. */
  static Measurement of(SpeedCase speedCase, int divisor, int warmUps, int runs) {
    ThreadMXBean thread = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    double[] wall = new double[warmUps + runs];
    double[] cpu = new double[wall.length];
    double[] allocated = new double[wall.length];
    double live = -usedHeapMib();
    String outcome = "";
    try (SpeedBenchmark benchmark = speedCase.benchmark(divisor)) {
      for (int i = 0; i < wall.length; i++) {
        benchmark.prepare();
        long bytesBefore = thread.getCurrentThreadAllocatedBytes();
        long cpuBefore = thread.getCurrentThreadCpuTime();
        long before = System.nanoTime();
        PassResult result = benchmark.run();
        wall[i] = (System.nanoTime() - before) / 1e6;
        cpu[i] = (thread.getCurrentThreadCpuTime() - cpuBefore) / 1e6;
        allocated[i] = (thread.getCurrentThreadAllocatedBytes() - bytesBefore) / MIB;
        if (result.skipped().isPresent() || !result.refusals().isEmpty()) {
          throw new IllegalStateException(
              "the plan was skipped or refused: " + result.skipped() + result.refusals());
        }
        outcome = benchmark.check(result);
        if (i == wall.length - 1) {
          try {
            live += usedHeapMib();
          } finally {
            Reference.reachabilityFence(result);
          }
        }
      }
    }
    return new Measurement(
        wall[0],
        median(wall, warmUps),
        Arrays.stream(wall).skip(warmUps).average().orElseThrow(),
        Arrays.stream(wall).skip(warmUps).max().orElseThrow(),
        median(cpu, warmUps),
        median(allocated, warmUps),
        live,
        outcome);
  }

  private static double median(double[] samples, int skipped) {
    return Quantiles.median().compute(Arrays.copyOfRange(samples, skipped, samples.length));
  }

  /** The serial collector leaves some garbage in place until its fourth full collection. */
  private static double usedHeapMib() {
    MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
    for (int i = 0; i < 4; i++) {
      memory.gc();
    }
    return memory.getHeapMemoryUsage().getUsed() / MIB;
  }
}
