package io.nodekeel.benchmarks.speed;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Times the cases at full size. */
@Command(name = "speed", description = "Times the planner and the engine's pass.")
public final class SpeedCommand implements Runnable {
  @Mixin private final RunOptions options = new RunOptions();

  @Override
  public void run() {
    System.out.println(
        "| Case | Median, ms | Worst | First | CPU | Allocated, MiB | Live, MiB | Result |");
    System.out.println("|---|---|---|---|---|---|---|---|");
    for (SpeedCase speedCase : options.cases()) {
      Measurement took = options.measure(speedCase, 1);
      System.out.printf(
          "| %s | %.0f | %.0f | %.0f | %.0f | %.0f | %.0f | %s |%n",
          speedCase,
          took.millis(),
          took.worstMillis(),
          took.firstMillis(),
          took.cpuMillis(),
          took.allocatedMib(),
          took.liveMib(),
          took.outcome());
    }
  }
}
