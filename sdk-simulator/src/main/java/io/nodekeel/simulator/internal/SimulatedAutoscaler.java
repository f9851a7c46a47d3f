package io.nodekeel.simulator.internal;

import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.config.Spelling;
import io.nodekeel.engine.Autoscaler;
import io.nodekeel.engine.Decision;
import io.nodekeel.simulator.internal.cloud.CloudEvent;
import io.nodekeel.simulator.internal.cloud.Outage;
import io.nodekeel.simulator.internal.cloud.SimulatedCloud;
import io.nodekeel.simulator.internal.cloud.SimulatedGroup;
import io.nodekeel.simulator.internal.cloud.SimulatedProviderFactory;
import io.nodekeel.simulator.internal.workload.GroupSpec;
import io.nodekeel.simulator.internal.world.SimulatedCluster;
import io.nodekeel.simulator.internal.world.VirtualTime;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The real autoscaler on virtual time, with a simulated cloud in place of any other provider. */
public record SimulatedAutoscaler(Autoscaler autoscaler, SimulatedCloud cloud) {
  /** The only provider settings that a simulation reads, whichever provider the settings name. */
  private static final Setting<List<Outage>> OUTAGES =
      SimulatedProviderFactory.OUTAGES.under("provider.");

  private static final Setting<List<CloudEvent>> EVENTS =
      SimulatedProviderFactory.EVENTS.under("provider.");

  private static final Setting<String> ROTATION_DEADLINE =
      Setting.text("rotation.deadline", "When protections stop holding an outdated node.");

  /** Turns dry-run off: a simulation changes nothing real, and a dry one would show nothing. */
  private static final Settings ACTING = Settings.of(Map.of("dry-run", false));

  /**
   * Builds the autoscaler, and gives its cloud these groups.
   *
   * @throws ConfigException if the settings are bad, or name a group that is not among these
   */
  public static SimulatedAutoscaler assemble(
      Autoscaler.Builder builder, VirtualTime time, List<GroupSpec> groups, Settings settings) {
    SimulatedCloud cloud = new SimulatedCloud(time);
    Autoscaler autoscaler =
        builder
            .provider(cloud)
            .hostSettings(List.of(OUTAGES, EVENTS))
            .settings(timeoutsFor(groups))
            .settings(settings)
            .settings(ACTING)
            .clock(time)
            .scheduler(time.scheduler())
            .executor(Runnable::run)
            .build();
    List<String> names = groups.stream().map(GroupSpec::name).toList();
    for (Outage outage : settings.find(OUTAGES).orElse(List.of())) {
      if (!names.contains(outage.group())) {
        throw new ConfigException(
            "setting 'provider.outages': there is no node group '"
                + outage.group()
                + "'"
                + Spelling.suggestion(outage.group(), names));
      }
      cloud.addOutage(outage);
    }
    groups.forEach(cloud::addGroup);
    settings.find(EVENTS).ifPresent(events -> events.forEach(cloud::addEvent));
    return new SimulatedAutoscaler(autoscaler, cloud);
  }

  /** Makes the cloud's machines the cluster's nodes, and orders each group's minimum. */
  public void connect(SimulatedCluster cluster, VirtualTime time, Settings settings) {
    cloud.observe(cluster);
    for (SimulatedGroup group : cloud.groups()) {
      group.raiseTo(group.spec().min());
      if (hasDeadline(group.id(), settings)) {
        cluster.allowOverridesIn(group.id());
      }
    }
    time.at(VirtualTime.START, VirtualTime.Phase.ARRIVALS, () -> followEvents(time));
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

  /** Extends the provision timeout for slow-booting groups, whose nodes would all time out. */
  private static Settings timeoutsFor(List<GroupSpec> groups) {
    Duration slowest =
        groups.stream().map(GroupSpec::boot).max(Comparator.naturalOrder()).orElse(Duration.ZERO);
    return slowest.compareTo(Duration.ofMinutes(10)) <= 0
        ? Settings.EMPTY
        : Settings.of(Map.of("group-defaults.provision-timeout", slowest.plusMinutes(5)));
  }

  /** The cloud has no timers, but its events must reach the cluster when they happen. */
  private void followEvents(VirtualTime time) {
    cloud
        .catchUp()
        .ifPresent(next -> time.at(next, VirtualTime.Phase.NODES_READY, () -> followEvents(time)));
  }

  private static boolean hasDeadline(String group, Settings settings) {
    return Stream.of(settings.section("group-defaults"), settings.section("groups").section(group))
        .anyMatch(section -> section.find(ROTATION_DEADLINE).isPresent());
  }
}
