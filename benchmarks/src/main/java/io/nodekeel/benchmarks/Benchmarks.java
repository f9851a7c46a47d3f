package io.nodekeel.benchmarks;

import io.nodekeel.benchmarks.live.LatencyCommand;
import io.nodekeel.benchmarks.live.RaceCommand;
import io.nodekeel.benchmarks.speed.ScalingCommand;
import io.nodekeel.benchmarks.speed.SpeedCommand;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/**
 * The entry point of {@code bin/benchmark}. Each case checks its own result, and fails rather than
 * time a wrong one.
 *
 * <pre>
 * bin/benchmark speed scale-up      50,000 pending pods onto 1,000 new nodes
 * bin/benchmark speed scale-down    the removal of 1,200 of 2,000 nodes
 * bin/benchmark speed constraints   5,000 pods with spread and affinity, over 400 groups
 * bin/benchmark speed pass          5,000 nodes and 150,000 pods after 100 changes
 * bin/benchmark scaling [CASE]      each of those against a tenth of its size
 * bin/benchmark latency             from a new pod to the cloud call, on a real API server
 * bin/benchmark latency --nodes N   the same in a large and busy cluster
 * bin/benchmark race SCENARIO       against a Cluster Autoscaler binary; see its --help
 * </pre>
 *
 * <p>To profile, set {@code JAVA_OPTS=-XX:StartFlightRecording=filename=x.jfr,settings=profile}.
 */
@Command(
    name = "benchmark",
    mixinStandardHelpOptions = true,
    scope = CommandLine.ScopeType.INHERIT,
    subcommands = {
      SpeedCommand.class,
      ScalingCommand.class,
      LatencyCommand.class,
      RaceCommand.class
    })
public final class Benchmarks {
  private Benchmarks() {}

  public static void main(String[] args) {
    System.exit(new CommandLine(new Benchmarks()).execute(args));
  }
}
