package io.nodekeel.simulator.internal.cloud;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.CloudProviderFactory;
import io.nodekeel.api.provider.ProviderContext;
import io.nodekeel.simulator.InputException;
import io.nodekeel.simulator.internal.workload.GroupsFile;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Makes the {@code simulated} provider. */
public final class SimulatedProviderFactory implements CloudProviderFactory {
  /** The value of {@code provider.name} that selects it. */
  public static final String NAME = "simulated";

  private static final Setting<Path> GROUPS_FILE =
      Setting.of(
          "groups-file",
          "A groups.csv that describes its node groups.",
          "a path",
          text -> Path.of(text));

  public static final Setting<List<Outage>> OUTAGES =
      Setting.of(
          "outages",
          "Times at which a group fails to deliver, each written GROUP KIND FROM_S UNTIL_S.",
          "a list of GROUP KIND FROM_S UNTIL_S, where KIND is stockout, quota, silent-stockout or never-registers",
          text -> items(text).map(Outage::parse).toList());

  public static final Setting<List<CloudEvent>> EVENTS =
      Setting.of(
          "events",
          "Image changes, Spot preemptions and maintenance.",
          CloudEvent.EXPECTED,
          text -> items(text).map(CloudEvent::parse).toList());

  private static final Setting<List<RunningMachine>> MACHINES =
      Setting.of(
          "machines",
          "Machines that are running at the start.",
          "a list of GROUP-NUMBER, each with an optional @ and the instant at which its node registered",
          text -> items(text).map(RunningMachine::parse).toList());

  private record RunningMachine(String name, Optional<Instant> registeredAt) {
    private static final Pattern TEXT =
        Pattern.compile("(.+?-\\d{1,9})(?:@(\\d{4}-\\d\\d-\\d\\dT\\S+))?");

    static RunningMachine parse(String text) {
      Matcher parts = TEXT.matcher(text);
      checkArgument(parts.matches());
      // Kubernetes rounds the time down, which could make a new machine pass for an outdated one.
      return new RunningMachine(
          parts.group(1),
          Optional.ofNullable(parts.group(2))
              .map(time -> CloudEvent.parseInstant(time).plusSeconds(1)));
    }
  }

  /** For {@link ServiceLoader}. */
  public SimulatedProviderFactory() {}

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public List<Setting<?>> settings() {
    return List.of(GROUPS_FILE, OUTAGES, EVENTS, MACHINES);
  }

  @Override
  public CloudProvider create(ProviderContext context) {
    SimulatedCloud cloud = new SimulatedCloud(context.clock());
    try {
      context
          .settings()
          .find(GROUPS_FILE)
          .ifPresent(file -> GroupsFile.read(file).forEach(cloud::addGroup));
    } catch (InputException e) {
      throw new ConfigException(String.valueOf(e.getMessage()), e);
    }
    context.settings().find(OUTAGES).ifPresent(outages -> outages.forEach(cloud::addOutage));
    context
        .settings()
        .find(MACHINES)
        .orElse(List.of())
        .forEach(
            machine ->
                cloud.addRunning(machine.name(), machine.registeredAt().orElse(cloud.now())));
    context.settings().find(EVENTS).ifPresent(events -> events.forEach(cloud::addEvent));
    return cloud;
  }

  private static Stream<String> items(String text) {
    return Splitter.on(',').trimResults().omitEmptyStrings().splitToStream(text);
  }
}
