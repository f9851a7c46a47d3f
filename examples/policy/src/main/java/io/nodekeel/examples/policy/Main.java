package io.nodekeel.examples.policy;

import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.ScalingPolicy;
import io.nodekeel.engine.Policies;
import io.nodekeel.simulator.Replay;
import io.nodekeel.simulator.ReplayReport;
import io.nodekeel.simulator.Workload;
import java.nio.file.Path;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Locale;

/**
 * Shows what the schedule gains and costs on {@code ./jobs.csv}, a morning rush. A host would pass
 * the same policy to {@code engine(engine -> engine.policy(...))}.
 */
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    System.out.println("default:     " + summary(replay(usual()).run()));
    System.out.println("scale ahead: " + summary(replay(scheduled()).run()));
  }

  static ScalingPolicy usual() {
    return Policies.create(Policies.DEFAULT, Settings.EMPTY);
  }

  static ScalingPolicy scheduled() {
    DailyWindow morning = new DailyWindow(LocalTime.of(8, 30), LocalTime.NOON, ZoneOffset.UTC);
    return new ScaleAhead(usual(), "l4", 4, morning);
  }

  /** A replay starts at midnight, UTC. */
  static Replay replay(ScalingPolicy policy) {
    return Replay.of(Workload.read(Path.of("jobs.csv"), Path.of("groups.csv"))).policy(policy);
  }

  private static String summary(ReplayReport report) {
    return String.format(
        Locale.ROOT, "mean wait %d s, cost %.2f", report.meanWait().toSeconds(), report.cost());
  }
}
