package io.nodekeel.nebius.internal.group;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Sets;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.Finding;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.ProviderContext;
import io.nodekeel.nebius.internal.offer.Offers;
import io.nodekeel.nebius.internal.offer.Prices;
import io.nodekeel.nebius.internal.rpc.NebiusApi;
import io.nodekeel.nebius.internal.rpc.Project;
import java.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The node groups of one Managed Kubernetes cluster. */
public final class NebiusProvider implements CloudProvider {
  private static final Logger LOG = LoggerFactory.getLogger(NebiusProvider.class);

  private static final Setting<Prices.Kind> PRICES =
      Setting.of(
              "prices",
              "Which prices to ask the calculator for.",
              "list, contract or none",
              text -> Prices.Kind.valueOf(Ascii.toUpperCase(text)))
          .withDefault("list");
  private static final Setting<Boolean> CAPACITY_HINTS =
      Setting.flag(
              "capacity-hints", "Whether to read capacity advice and quotas, to order groups by.")
          .withDefault("true");
  private static final Setting<String> REGION =
      Setting.text("region", "The cluster's region, for pods that select it.");
  private static final Setting<Duration> CACHE_TIME =
      Setting.duration(
              "cache-time", "How long one reading of the cluster serves all groups.", Duration.ZERO)
          .withDefault("5s");
  private static final Setting<Duration> LIST_INTERVAL =
      Setting.duration(
              "list-interval",
              "How often the project's instances are listed while none is awaited.",
              Duration.ZERO)
          .withDefault("1m");

  public static final ImmutableList<Setting<?>> SETTINGS =
      ImmutableList.of(PRICES, CAPACITY_HINTS, REGION, CACHE_TIME, LIST_INTERVAL);

  private final String clusterId;
  private final Settings settings;
  private final Services services;
  private final Runnable disconnect;
  private final Map<String, NebiusGroup> groups = new HashMap<>();
  private Set<String> lastWarnings = Set.of();

  public NebiusProvider(
      NebiusApi api,
      String clusterId,
      Optional<String> projectId,
      ProviderContext context,
      Runnable disconnect) {
    this.clusterId = clusterId;
    this.disconnect = disconnect;
    settings = context.settings();
    Clock clock = context.clock();
    Project project = new Project(api, clusterId, projectId);
    services =
        new Services(
            api,
            new ClusterCache(
                api,
                clusterId,
                project,
                this::isOptedIn,
                clock,
                settings.get(CACHE_TIME),
                settings.get(LIST_INTERVAL)),
            new Offers(
                api,
                project,
                settings.find(REGION),
                settings.get(PRICES),
                settings.get(CAPACITY_HINTS),
                clock),
            new MaintenanceEvents(api.optional(), project, clock),
            context);
  }

  @Override
  public List<NodeGroup> nodeGroups() throws CloudException {
    return handlesOf(services.cache().current().groups());
  }

  @Override
  public List<Finding> diagnose() throws CloudException {
    return Diagnosis.of(clusterId, services);
  }

  @Override
  public void close() {
    disconnect.run();
    services.cache().invalidate();
  }

  @Override
  public String toString() {
    return "Nebius cluster " + clusterId;
  }

  private synchronized List<NodeGroup> handlesOf(Map<String, GroupResource> listed) {
    warnOnce(listed.values());
    groups.keySet().retainAll(listed.keySet());
    return listed.values().stream()
        .filter(this::isOptedIn)
        .<NodeGroup>map(
            group -> groups.computeIfAbsent(group.id(), id -> new NebiusGroup(id, services)))
        .toList();
  }

  private boolean isOptedIn(GroupResource group) {
    return GroupOptIn.of(group, GroupSettings.of(group, settings)).role()
        != GroupOptIn.Role.IGNORED;
  }

  /**
   * These are only warnings, since one group that was deleted or forgotten must not stop the rest.
   */
  private void warnOnce(Collection<GroupResource> listed) {
    Set<String> warnings = new LinkedHashSet<>();
    try {
      GroupSettings.validateNames(settings, listed);
    } catch (ConfigException e) {
      warnings.add(String.valueOf(e.getMessage()));
    }
    for (GroupResource group : listed) {
      if (group.label(GroupResource.BOUNDS_LABEL).isPresent()
          && group.autoscaling().isEmpty()
          && !isOptedIn(group)) {
        warnings.add(
            "Node group %s was adopted, but these settings leave it out, so it may have no autoscaler. Set 'adopt' or 'hand-back' for it."
                .formatted(group));
      }
    }
    Sets.difference(warnings, lastWarnings).forEach(LOG::warn);
    lastWarnings = warnings;
  }
}
