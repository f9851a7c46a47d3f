package io.nodekeel.engine.internal.group;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.InstanceCache;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.ProviderContext;
import io.nodekeel.engine.Cluster;
import io.nodekeel.engine.Decision;
import io.nodekeel.engine.internal.config.EngineSettings;
import io.nodekeel.engine.internal.config.GroupSettings;
import io.nodekeel.engine.internal.config.LimitSettings;
import io.nodekeel.engine.internal.group.change.StoreProbe;
import io.nodekeel.engine.internal.group.growth.GroupHistory;
import io.nodekeel.engine.internal.group.growth.RegisteredNodes;
import io.nodekeel.engine.internal.placement.GrowthLimits;
import io.nodekeel.engine.internal.runtime.Call;
import io.nodekeel.engine.internal.runtime.Calls;
import io.nodekeel.engine.internal.runtime.Pass;
import io.nodekeel.engine.internal.runtime.Problems;
import io.nodekeel.engine.internal.state.Journal;
import io.nodekeel.engine.internal.state.Row;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The provider's groups: finds them, and drives each one. */
public final class ManagedGroups implements Journal.Section, Problems.Source {
  private static final String SUBJECT = "provider";

  /** How long a provider that breaks its contract may go on showing the state before our change. */
  private static final Duration LISTING_LAG = Duration.ofSeconds(30);

  /**
   * With more calls than this still running for vanished groups, new groups are not managed. Each
   * could leak another thread.
   */
  private static final int MOST_STRAY_CALLS = 16;

  private static final Reason NEW_GROUPS_WAIT =
      Reason.of(
          Reason.Code.TIMED_OUT,
          "New groups are not managed until the calls to those that have gone come back.");
  private static final Problems.Topic NO_TEMPLATE =
      new Problems.Topic(Reason.Code.GROUP_UNAVAILABLE, "Group", "cannot grow for pods");

  /** An instance in a managed group. */
  public record Member(ManagedGroup group, Instance instance) {}

  private final CloudProvider provider;
  private final GroupEnvironment environment;
  private final LimitProblems limitProblems;
  private final Duration interval;
  private final Duration retryInterval;
  private final Map<String, GroupHistory> histories = new TreeMap<>();
  private final Map<String, ManagedGroup> groups = new LinkedHashMap<>();

  /** For each group that the last listing lacked, one of its instances and its id. */
  private final Map<String, String> formerGroups = new TreeMap<>();

  private boolean renamingReported;
  private boolean newGroupsWait;
  private @Nullable Call<ImmutableMap<String, NodeGroup>> discovery;
  private @Nullable Set<String> knownIds;
  private @Nullable CloudError discoveryError;
  private @Nullable Reason misnamedInSettings;
  private Collection<GroupView> lastViews = List.of();
  private Instant nextDiscovery = Instant.MIN;

  public ManagedGroups(
      CloudProvider provider,
      Settings settings,
      Calls calls,
      Cluster cluster,
      ClusterBlockers clusterBlockers,
      ProviderContext host) {
    this.provider = provider;
    environment =
        new GroupEnvironment(
            settings,
            calls,
            cluster,
            host.stateStore(),
            new StoreProbe(host.stateStore(), calls),
            clusterBlockers,
            new InstanceCache(host.clock(), LISTING_LAG),
            new LinkedHashSet<>());
    limitProblems = new LimitProblems(LimitSettings.of(settings));
    interval = settings.get(EngineSettings.REFRESH_INTERVAL);
    retryInterval = settings.get(EngineSettings.BUSY_REFRESH_INTERVAL);
  }

  /** Picks up finished calls and starts the reads that are due. */
  public void observe(Pass pass) {
    pass.addProblemSource(this);
    discover(pass);
    if (knownIds != null) {
      environment.clusterBlockers().updateBrake(knownIds, pass);
    }
    groups.values().forEach(group -> group.observe(pass));
  }

  public void setDaemons(List<PodShape> daemons) {
    groups.values().forEach(group -> group.setDaemons(daemons));
  }

  public void updateUpcomingNodes(RegisteredNodes nodes, Pass pass) {
    forEachRead(group -> group.updateUpcomingNodes(nodes, pass));
  }

  /** Sends the changes that are waiting. */
  public void act(RegisteredNodes nodes, Supplier<GrowthLimits> limits, Pass pass) {
    forEachRead(group -> group.act(nodes, limits, pass));
    environment.storeProbe().advance(pass);
  }

  public ImmutableMap<String, GroupView> views(RegisteredNodes nodes, Pass pass) {
    ImmutableMap.Builder<String, GroupView> views =
        ImmutableMap.builderWithExpectedSize(groups.size());
    forEachRead(group -> views.put(group.id(), group.view(nodes, pass)));
    ImmutableMap<String, GroupView> built = views.buildOrThrow();
    lastViews = built.values();
    return built;
  }

  /** For each group that has not been read yet, the reason. */
  public ImmutableMap<String, Reason> unread(Instant now) {
    return groups.values().stream()
        .filter(group -> !group.isRead())
        .collect(toImmutableMap(ManagedGroup::id, group -> group.whyUnread(now)));
  }

  /** Why there are no groups to plan with, until the provider has listed them once. */
  public Optional<Reason> undiscovered() {
    return knownIds != null
        ? Optional.empty()
        : Optional.of(
            Reason.of(
                Reason.Code.GROUP_UNAVAILABLE,
                "The provider has not listed its groups yet"
                    + (discoveryError == null ? "." : " (" + discoveryError + ").")));
  }

  /** Whether a listing or refresh is in flight without which a plan would overlook a group. */
  public boolean isAwaited(Instant now) {
    return (knownIds == null && discoveryError == null)
        || groups.values().stream().anyMatch(group -> group.isAwaited(now));
  }

  public Optional<ManagedGroup> get(String groupId) {
    return Optional.ofNullable(groups.get(groupId));
  }

  public Optional<Member> memberOf(String providerId) {
    return environment
        .cache()
        .find(providerId)
        .flatMap(found -> get(found.groupId()).map(group -> new Member(group, found.instance())));
  }

  /**
   * Gives the instances of which {@link #memberOf} or the template may have changed since the last
   * call.
   */
  public void drainChangedInstances(Consumer<String> providerIds) {
    environment.changedInstances().forEach(providerIds);
    environment.changedInstances().clear();
  }

  /** Notes that the node of this instance has come or gone. */
  public void registrationChanged(String providerId) {
    memberOf(providerId).ifPresent(member -> member.group().invalidateUpcomingNodes());
  }

  @Override
  public void report(Problems problems, Pass pass) {
    CloudError error =
        discovery != null && discovery.hasTimedOut() ? discovery.error() : discoveryError;
    if (error != null) {
      problems.add(
          undiscovered().filter(reason -> discoveryError != null).orElseGet(() -> unlisted(error)));
    } else if (newGroupsWait) {
      problems.add(NEW_GROUPS_WAIT);
    } else if (knownIds != null && groups.isEmpty()) {
      problems.add(
          Reason.of(
              Reason.Code.MISCONFIGURED,
              knownIds.isEmpty()
                  ? "Nothing can be scaled, because the provider lists no node group."
                  : "Nothing can be scaled, because every node group has managed set to false."));
    }
    Optional.ofNullable(misnamedInSettings).ifPresent(problems::add);
    limitProblems.report(groups.keySet(), lastViews, problems);
    for (GroupView view : lastViews) {
      // A node that is on its way will serve as the template.
      if (view.template().isEmpty()
          && view.size() < view.state().maxSize()
          && view.upcoming() == 0) {
        problems.add(
            NO_TEMPLATE,
            view.id(),
            "there is no template, and no ready node to learn one from; give one in the settings");
      }
    }
  }

  @Override
  public void save(Consumer<Row> rows) {
    histories.values().forEach(history -> history.save(rows));
  }

  @Override
  public Runnable parse(Row row) {
    Optional<Consumer<GroupHistory>> restore = GroupHistory.parse(row);
    return () ->
        restore.ifPresent(
            step -> {
              step.accept(historyOf(row.text(0)));
              get(row.text(0)).ifPresent(ManagedGroup::invalidateUpcomingNodes);
            });
  }

  private void forEachRead(Consumer<ManagedGroup> step) {
    for (ManagedGroup group : groups.values()) {
      if (group.isRead()) {
        step.accept(group);
      }
    }
  }

  private void discover(Pass pass) {
    if (discovery == null
        && (pass.isDue(nextDiscovery)
            || nextDiscovery.isAfter(pass.now().plus(interval).plus(retryInterval)))) {
      nextDiscovery = pass.nextOnGrid(interval);
      discovery =
          environment
              .calls()
              .start(pass.now(), () -> "listing node groups", () -> ProviderAnswers.list(provider));
    }
    Call<ImmutableMap<String, NodeGroup>> call = discovery;
    if (call == null || !call.poll(pass)) {
      return;
    }
    discovery = null;
    if (call.result().isPresent()) {
      discoveryError = null;
      adopt(call.result().orElseThrow(), pass);
      return;
    }
    if (discoveryError == null) {
      pass.announce(Decision.Kind.FAILURE, SUBJECT, 0, unlisted(call.error()));
    }
    discoveryError = call.error();
    nextDiscovery = pass.nextOnGrid(retryInterval);
    pass.wakeAt(nextDiscovery);
  }

  private static Reason unlisted(CloudError error) {
    return Reason.of(Reason.Code.CLOUD_ERROR, "The node groups cannot be listed (" + error + ").");
  }

  private void adopt(ImmutableMap<String, NodeGroup> found, Pass pass) {
    reportRenaming(pass);
    if (newGroupsWait || !found.keySet().equals(knownIds)) {
      knownIds = found.keySet();
      histories.keySet().retainAll(knownIds);
      List.copyOf(Sets.difference(groups.keySet(), knownIds)).forEach(this::retire);
      manageNew(found, pass);
      misnamedInSettings = null;
      try {
        GroupSettings.validateIds(environment.settings(), found.keySet());
      } catch (ConfigException e) {
        misnamedInSettings = Reason.of(Reason.Code.MISCONFIGURED, String.valueOf(e.getMessage()));
        pass.announce(Decision.Kind.FAILURE, "settings", 0, misnamedInSettings);
      }
    }
    groups.forEach((id, group) -> group.replaceHandle(requireNonNull(found.get(id))));
  }

  private void manageNew(Map<String, NodeGroup> found, Pass pass) {
    boolean waited = newGroupsWait;
    newGroupsWait = environment.calls().runningCount() - groups.size() > MOST_STRAY_CALLS;
    if (!newGroupsWait) {
      found.forEach(this::manageIfOptedIn);
    } else if (!waited) {
      pass.announce(Decision.Kind.FAILURE, SUBJECT, 0, NEW_GROUPS_WAIT);
    }
  }

  /** Reports a group whose id has changed, since it loses its settings, timeouts and backoff. */
  private void reportRenaming(Pass pass) {
    renamingReported &= !formerGroups.isEmpty();
    formerGroups.forEach(
        (providerId, formerId) -> {
          String id = memberOf(providerId).map(member -> member.group().id()).orElse(formerId);
          if (!id.equals(formerId) && !renamingReported) {
            renamingReported = true;
            pass.announceFailure(
                SUBJECT,
                Reason.Code.CLOUD_ERROR,
                "Group " + formerId + " came back as " + id + "; a group's id must not change.");
          }
        });
    formerGroups.clear();
  }

  private void manageIfOptedIn(String groupId, NodeGroup handle) {
    GroupSettings options = GroupSettings.of(groupId, environment.settings());
    if (options.managed()) {
      groups.computeIfAbsent(
          groupId,
          id ->
              new ManagedGroup(id, handle, options, historyOf(id), environment, this::backOffPool));
    }
  }

  private void retire(String groupId) {
    ManagedGroup group = requireNonNull(groups.remove(groupId));
    group.retire();
    environment.storeProbe().forget(groupId);
    environment.cache().group(groupId).stream()
        .flatMap(contents -> contents.instances().stream().limit(1))
        .forEach(instance -> formerGroups.put(instance.providerId(), groupId));
    environment.cache().forget(groupId);
  }

  private void backOffPool(String pool, Reason reason, Pass pass) {
    groups.values().stream()
        .filter(group -> group.quotaPool().equals(Optional.of(pool)))
        .forEach(group -> group.backOff(reason, pass));
  }

  private GroupHistory historyOf(String groupId) {
    return histories.computeIfAbsent(groupId, id -> new GroupHistory(id, environment.settings()));
  }
}
