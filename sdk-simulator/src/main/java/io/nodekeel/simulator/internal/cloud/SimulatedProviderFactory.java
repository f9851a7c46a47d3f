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
import java.util.List;
import java.util.ServiceLoader;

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
          text ->
              Splitter.on(',')
                  .trimResults()
                  .omitEmptyStrings()
                  .splitToStream(text)
                  .map(Outage::parse)
                  .toList());

  private static final Setting<List<String>> MACHINES =
      Setting.of(
          "machines",
          "Machines that are running at the start.",
          "a list of GROUP-NUMBER",
          text -> {
            List<String> names =
                Splitter.on(',').trimResults().omitEmptyStrings().splitToList(text);
            checkArgument(names.stream().allMatch(name -> name.matches(".+-\\d{1,9}")));
            return names;
          });

  /** For {@link ServiceLoader}. */
  public SimulatedProviderFactory() {}

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public List<Setting<?>> settings() {
    return List.of(GROUPS_FILE, OUTAGES, MACHINES);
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
    context.settings().find(MACHINES).ifPresent(names -> names.forEach(cloud::addRunning));
    return cloud;
  }
}
