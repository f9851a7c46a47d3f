package io.nodekeel.gcp.internal;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.CloudProviderFactory;
import io.nodekeel.api.provider.ProviderContext;
import io.nodekeel.gcp.internal.api.ConnectionSettings;
import io.nodekeel.gcp.internal.api.Location;
import io.nodekeel.gcp.internal.group.GcpProvider;
import io.nodekeel.gcp.internal.group.GroupSettings;
import java.util.List;
import java.util.ServiceLoader;
import java.util.regex.Pattern;

/** Makes the {@code gcp} provider. */
public final class GcpProviderFactory implements CloudProviderFactory {
  private static final Pattern PROJECT_ID =
      Pattern.compile("([a-z0-9.-]+:)?[a-z][a-z0-9-]{4,28}[a-z0-9]");

  private static final Setting<String> PROJECT =
      Setting.of(
          "project",
          "The ID of the project that has the groups.",
          "a project's ID, not its name or number",
          text -> {
            checkArgument(PROJECT_ID.matcher(text).matches());
            return text;
          });
  private static final Setting<List<String>> LOCATIONS =
      Setting.of(
          "locations",
          "The zones of zonal groups and the regions of regional ones.",
          "a list of zones and regions, such as us-central1-a or us-central1",
          text -> GroupSettings.listOf(text, Location::isValid));

  /** For {@link ServiceLoader}. */
  public GcpProviderFactory() {}

  @Override
  public String name() {
    return "gcp";
  }

  @Override
  public List<Setting<?>> settings() {
    return ImmutableList.<Setting<?>>builder()
        .add(PROJECT, LOCATIONS)
        .addAll(ConnectionSettings.ALL)
        .addAll(GcpProvider.SETTINGS)
        .addAll(GroupSettings.ALL)
        .build();
  }

  @Override
  public CloudProvider create(ProviderContext context) {
    Settings settings = context.settings();
    String project = settings.get(PROJECT);
    List<Location> locations =
        settings.get(LOCATIONS).stream().map(name -> new Location(project, name)).toList();
    GroupSettings.validateDefaults(settings);
    return new GcpProvider(ConnectionSettings.read(settings), locations, context);
  }
}
