package io.nodekeel.gcp.internal.group;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Strings.nullToEmpty;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.Finding;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.ProviderContext;
import io.nodekeel.gcp.internal.api.ComputeApi;
import io.nodekeel.gcp.internal.api.Connection;
import io.nodekeel.gcp.internal.api.Endpoints;
import io.nodekeel.gcp.internal.api.GroupName;
import io.nodekeel.gcp.internal.api.Location;
import io.nodekeel.gcp.internal.lookup.Lookup;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the groups that are opted in. */
public final class GcpProvider implements CloudProvider {
  private static final Logger log = LoggerFactory.getLogger(GcpProvider.class);

  private static final Setting<Boolean> PRICES =
      Setting.of(
              "prices",
              "Which prices to look up for groups without a price-per-hour.",
              "list or none",
              text -> {
                checkArgument(text.equals("list") || text.equals("none"));
                return text.equals("list");
              })
          .withDefault("list");

  public static final ImmutableList<Setting<?>> SETTINGS =
      ImmutableList.<Setting<?>>builder().add(PRICES).addAll(Endpoints.SETTINGS).build();

  private final ComputeApi api;
  private final Services services;
  private final List<Location> locations;
  private final Settings settings;

  private final Map<GroupName, GcpGroup> groups = new LinkedHashMap<>();
  private String lastWarning = "";

  public GcpProvider(Connection connection, List<Location> locations, ProviderContext context) {
    this.locations = locations;
    settings = context.settings();
    Endpoints endpoints = Endpoints.read(settings, connection.endpoint());
    boolean looksUpPrices = settings.get(PRICES);
    api = new ComputeApi(connection);
    services =
        Services.create(
            api,
            endpoints,
            locations,
            looksUpPrices,
            new Lookup.Context(context.clock(), context.executor(), connection.timeout()));
  }

  @Override
  public List<NodeGroup> nodeGroups() throws CloudException {
    List<GroupName> found = new ArrayList<>();
    for (Location location : locations) {
      api.groups()
          .list(location)
          .forEach(group -> found.add(new GroupName(location, group.getName())));
    }
    return enrol(found);
  }

  private synchronized List<NodeGroup> enrol(List<GroupName> found) {
    groups.keySet().retainAll(new HashSet<>(found));
    for (GroupName name : found) {
      if (!groups.containsKey(name)) {
        GroupSettings.of(name, settings)
            .ifPresent(own -> groups.put(name, new GcpGroup(services, name, own)));
      }
    }
    try {
      GroupSettings.validateNames(settings, found);
    } catch (ConfigException e) {
      // Not an error: a machine pool's group may be yet to come.
      String warning = nullToEmpty(e.getMessage());
      if (!warning.equals(lastWarning)) {
        log.warn("{} (looked in {})", warning, Lists.transform(locations, Location::name));
      }
      lastWarning = warning;
    }
    return List.copyOf(groups.values());
  }

  @Override
  public List<Finding> diagnose() {
    return new Diagnosis(services, settings).of(locations);
  }

  @Override
  public void close() {
    api.close();
  }
}
