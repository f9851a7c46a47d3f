package io.nodekeel.simulator.internal;

import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.config.Spelling;
import io.nodekeel.engine.Autoscaler;
import io.nodekeel.engine.Decision;
import io.nodekeel.simulator.internal.cloud.Outage;
import io.nodekeel.simulator.internal.cloud.SimulatedCloud;
import io.nodekeel.simulator.internal.cloud.SimulatedProviderFactory;
import io.nodekeel.simulator.internal.workload.GroupSpec;
import io.nodekeel.simulator.internal.world.VirtualTime;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The real autoscaler on virtual time, with the {@code simulated} provider that discovery finds.
 */
public record Rig(Autoscaler autoscaler, SimulatedCloud cloud) {
  /**
   * Builds the autoscaler, and gives its cloud these groups.
   *
   * @throws ConfigException if the settings are bad, or name a group that is not among these
   */
  public static Rig assemble(
      Autoscaler.Builder builder, VirtualTime time, List<GroupSpec> groups, Settings settings) {
    Autoscaler autoscaler =
        builder
            .settings(timeoutsFor(groups))
            .settings(settings)
            .settings(Settings.of(Map.of("provider.name", SimulatedProviderFactory.NAME)))
            .classLoader(Rig.class.getClassLoader())
            .clock(time)
            .scheduler(time.scheduler())
            .executor(Runnable::run)
            .build();
    SimulatedCloud cloud = (SimulatedCloud) autoscaler.provider();
    if (!cloud.groups().isEmpty()) {
      throw new ConfigException(
          "setting 'provider.groups-file' cannot be used here, since the workload has groups of its own");
    }
    List<String> names = groups.stream().map(GroupSpec::name).toList();

    for (Outage outage : cloud.outages()) {
      if (!names.contains(outage.group())) {
        throw new ConfigException(
            "setting 'provider.outages': there is no node group '"
                + outage.group()
                + "'"
                + Spelling.suggestion(outage.group(), names));
      }
    }
    groups.forEach(cloud::addGroup);
    return new Rig(autoscaler, cloud);
  }

  /**
   * What to throw if the decision shows a bad setting, a broken policy or a defect in the engine.
   */
  public static Optional<RuntimeException> defectIn(Decision decision) {
    if (decision.kind() != Decision.Kind.FAILURE) {
      return Optional.empty();
    }
    return switch (decision.reason().code()) {
      case MISCONFIGURED -> Optional.of(new ConfigException(decision.reason().message()));
      case POLICY_FAILED, OTHER ->
          Optional.of(new IllegalStateException(decision.reason().message()));
      default -> Optional.empty();
    };
  }

  /** An operator whose nodes boot slowly would allow for that; otherwise none would ever arrive. */
  private static Settings timeoutsFor(List<GroupSpec> groups) {
    Duration slowest =
        groups.stream().map(GroupSpec::boot).max(Comparator.naturalOrder()).orElse(Duration.ZERO);
    return slowest.compareTo(Duration.ofMinutes(10)) <= 0
        ? Settings.EMPTY
        : Settings.of(Map.of("group-defaults.provision-timeout", slowest.plusMinutes(5)));
  }
}
