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
        "| Case | Limit, ms | Median | Worst | First | CPU | Allocated, MiB | Live, MiB | Result |");
    System.out.println("|---|---|---|---|---|---|---|---|---|");
    for (SpeedCase speedCase : options.cases()) {
      Measurement took = options.measure(speedCase, 1);
      System.out.printf(
          "| %s | %d | %.0f | %.0f | %.0f | %.0f | %.0f | %.0f | %s |%n",
          speedCase,
          speedCase.limitMillis(),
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
