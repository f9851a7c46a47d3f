package io.nodekeel.simulator.internal.faults;

import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Lists;
import io.nodekeel.simulator.internal.faults.check.Breach;
import io.nodekeel.simulator.internal.faults.check.Check;
import io.nodekeel.simulator.internal.faults.world.Fault;
import java.util.List;
import java.util.Optional;

/**
 * How one seed ended.
 *
 * @param setting the groups and limits, a line each
 * @param trace what happened, a line each
 */
public record Outcome(
    long seed,
    Optional<Breach> breach,
    ImmutableMultiset<Fault> faults,
    ImmutableMultiset<Check> checks,
    List<String> setting,
    List<String> trace) {
  /** The verdict, the setting, and at most so many of the trace's last lines. */
  public String describe(int lines) {
    List<String> text =
        Lists.newArrayList(
            "Seed " + seed + ": " + breach.map(Breach::toString).orElse("every promise is kept."));
    setting.forEach(line -> text.add("  " + line));
    int skipped = Math.max(0, trace.size() - lines);
    if (skipped > 0) {
      text.add("  (" + skipped + " earlier lines)");
    }
    trace.subList(skipped, trace.size()).forEach(line -> text.add("  " + line));
    return String.join("\n", text);
  }
}
