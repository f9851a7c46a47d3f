package io.nodekeel.benchmarks.speed;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/**
 * Compares each case with a tenth of itself. Times are means: most small runs see no collection, so
 * their median would leave out the garbage that they make.
 */
@Command(
    name = "scaling",
    description = "Says how time and memory grow with ten times the pods and nodes.")
public final class ScalingCommand implements Runnable {
  @Mixin private final RunOptions options = new RunOptions();

  @Override
  public void run() {
    System.out.println("| Case | A tenth, ms | Whole, ms | Time | CPU | Allocated | Live |");
    System.out.println("|---|---|---|---|---|---|---|");
    for (SpeedCase speedCase : options.cases()) {
      // Run the full size first: a tenth that ran on colder code would make the ratio look better.
      Measurement whole = options.measure(speedCase, 1);
      Measurement tenth = options.measure(speedCase, 10);
      System.out.printf(
          "| %s | %.1f | %.1f | x%.1f | x%.1f | x%.1f | x%.1f |%n",
          speedCase,
          tenth.meanMillis(),
          whole.meanMillis(),
          whole.meanMillis() / tenth.meanMillis(),
          whole.cpuMillis() / tenth.cpuMillis(),
          whole.allocatedMib() / tenth.allocatedMib(),
          whole.liveMib() / tenth.liveMib());
    }
  }
}
