package io.nodekeel.engine.internal.node;

import com.google.common.collect.Comparators;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.engine.internal.group.ManagedGroup;
import io.nodekeel.engine.internal.group.ManagedGroups;
import io.nodekeel.engine.internal.group.Registrations;
import io.nodekeel.engine.internal.placement.Evictions;
import io.nodekeel.engine.internal.runtime.Pass;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** The cluster's nodes, joined to their groups. An update redoes only the nodes that changed. */
public final class NodeIndex implements Registrations {
  private final ManagedGroups groups;
  private final Map<String, TrackedNode> byName = new HashMap<>();
  private final Multiset<String> providerIds = HashMultiset.create();
  private final List<TrackedNode> leftRemoving = new ArrayList<>();
  private List<TrackedNode> ordered = List.of();
  private Map<String, Counter> counters = Map.of();
  private ImmutableList<Node> observed = ImmutableList.of();
  private ImmutableList<NodeView> views = ImmutableList.of();
  private Instant validUntil = Instant.MIN;
  private long groupsVersion = -1;
  private long updates;
  private long version;

  private static final class Counter {
    int nodes;
    int starting;
    int removing;
    int draining;

    void count(NodeView view) {
      nodes++;
      if (view.phase() == NodeView.Phase.STARTING) {
        starting++;
      } else if (view.phase() == NodeView.Phase.REMOVING) {
        removing++;
        draining += Evictions.isDrained(view.node()) ? 0 : 1;
      }
    }
  }

  public NodeIndex(ManagedGroups groups) {
    this.groups = groups;
  }

  @SuppressWarnings("ReferenceEquality") // An unchanged list is the same object.
  public void update(ClusterState cluster, Pass pass) {
    boolean nodesChanged = cluster.nodes() != observed;
    boolean groupsChanged = groups.version() != groupsVersion;
    if (nodesChanged) {
      track(cluster.nodes());
    }
    if (groupsChanged) {
      groupsVersion = groups.version();
      ordered.forEach(tracked -> tracked.findGroup(groups));
    }
    if (pass.isDue(validUntil) || nodesChanged || groupsChanged) {
      refreshViews(pass);
    }
  }

  /** The same list for as long as no view changes. */
  public ImmutableList<NodeView> views() {
    return views;
  }

  @Override
  public boolean isRegistered(String providerId) {
    return providerIds.contains(providerId);
  }

  @Override
  public long version() {
    return version;
  }

  @Override
  public Tally tally(String groupId) {
    Counter counter = counters.get(groupId);
    return counter == null
        ? Tally.NONE
        : new Tally(counter.nodes, counter.starting, counter.removing, counter.draining);
  }

  Optional<TrackedNode> get(String nodeName) {
    return Optional.ofNullable(byName.get(nodeName));
  }

  boolean contains(TrackedNode tracked) {
    return tracked.seenIn == updates;
  }

  /** Managed nodes that bear the taint of a removal which this process is not carrying out. */
  List<TrackedNode> leftRemoving() {
    return leftRemoving;
  }

  /** Makes the next update look at every node again. */
  void invalidate() {
    validUntil = Instant.MIN;
  }

  @SuppressWarnings("ReferenceEquality") // A node that has not changed is the same object.
  private void track(ImmutableList<Node> nodes) {
    updates++;
    List<TrackedNode> latest = new ArrayList<>(nodes.size());
    int next = 0;
    for (Node node : nodes) {
      // Lists mostly keep their order, which saves looking most nodes up.
      TrackedNode tracked =
          next < ordered.size() && ordered.get(next).node() == node
              ? ordered.get(next)
              : lookUp(node);
      next = tracked.position < 0 ? next : tracked.position + 1;
      tracked.position = latest.size();
      tracked.seenIn = updates;
      latest.add(tracked);
    }
    ordered.stream().filter(tracked -> !contains(tracked)).forEach(this::forget);
    ordered = latest;
    observed = nodes;
  }

  private TrackedNode lookUp(Node node) {
    TrackedNode tracked = byName.get(node.name());
    // Another machine under a known name inherits nothing, least of all a removal.
    if (tracked == null || !tracked.node().providerId().equals(node.providerId())) {
      tracked = new TrackedNode(node);
      tracked.findGroup(groups);
      byName.put(node.name(), tracked);
      providerIds.add(node.providerId());
      version++;
    }
    tracked.observe(node);
    return tracked;
  }

  private void forget(TrackedNode tracked) {
    byName.remove(tracked.node().name(), tracked);
    providerIds.remove(tracked.node().providerId());
    version++;
  }

  @SuppressWarnings("ReferenceEquality") // A view that has not changed is the same object.
  private void refreshViews(Pass pass) {
    validUntil = Instant.MAX;
    Consumer<Instant> deadlines = deadline -> validUntil = Comparators.min(validUntil, deadline);
    counters = new HashMap<>();
    leftRemoving.clear();
    boolean changed = ordered.size() != views.size();
    for (int i = 0; i < ordered.size(); i++) {
      TrackedNode tracked = ordered.get(i);
      tracked.refreshView(pass, deadlines);
      changed = changed || tracked.view() != views.get(i);
      ManagedGroup group = tracked.countedIn();
      if (group != null) {
        counters.computeIfAbsent(group.id(), id -> new Counter()).count(tracked.view());
        if (tracked.task == null && tracked.view().phase() == NodeView.Phase.REMOVING) {
          leftRemoving.add(tracked);
        }
      }
    }
    if (changed) {
      views = ImmutableList.copyOf(Lists.transform(ordered, TrackedNode::view));
    }
  }
}
