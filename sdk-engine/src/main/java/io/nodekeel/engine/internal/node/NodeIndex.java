package io.nodekeel.engine.internal.node;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.engine.internal.group.ManagedGroup;
import io.nodekeel.engine.internal.group.ManagedGroups;
import io.nodekeel.engine.internal.group.growth.RegisteredNodes;
import io.nodekeel.engine.internal.placement.DeletionCandidates;
import io.nodekeel.engine.internal.placement.Evictions;
import io.nodekeel.engine.internal.placement.KubeletLabels;
import io.nodekeel.engine.internal.placement.NodeSummary;
import io.nodekeel.engine.internal.runtime.Pass;
import io.nodekeel.engine.internal.state.Journal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The cluster's nodes, joined to their groups. An update redoes only the nodes that changed. */
public final class NodeIndex implements RegisteredNodes {
  private final ManagedGroups groups;
  private final Map<String, TrackedNode> byName = new HashMap<>();
  private final ListMultimap<String, TrackedNode> byProviderId =
      MultimapBuilder.hashKeys().arrayListValues(1).build();
  private final Map<String, NodeCounts> countsByGroup = new HashMap<>();

  /** Nodes to look at in the next update: those that changed, and those that change with time. */
  private final Set<TrackedNode> dirty = new LinkedHashSet<>();

  private final Set<TrackedNode> orphanedRemovals = new LinkedHashSet<>();
  private final Set<TrackedNode> strayExclusions = new LinkedHashSet<>();
  private final Set<TrackedNode> markedCandidates = new LinkedHashSet<>();
  private final LateRequirements lateRequirements = new LateRequirements();
  private final NeedTracker needs = new NeedTracker();
  private List<TrackedNode> ordered = List.of();
  private ImmutableList<Node> observed = ImmutableList.of();
  private NodeView[] views = {};
  private ImmutableList<NodeView> published = ImmutableList.of();
  private long updates;
  private int unexpectedlyUnready;
  private boolean anIdHasMatched;
  private Optional<String> unusualArchitecture = Optional.empty();

  public NodeIndex(ManagedGroups groups) {
    this.groups = groups;
  }

  @SuppressWarnings("ReferenceEquality") // What has not changed is the same object.
  public void update(ClusterState cluster, List<Pod> toBeEvicted, Pass pass) {
    boolean changed = cluster.nodes() != observed;
    if (changed) {
      track(cluster.nodes());
    }
    if (lateRequirements.update(cluster, toBeEvicted)) {
      ordered.stream().filter(TrackedNode::isYoung).forEach(dirty::add);
    }
    takeChangedInstances();
    needs.takeOutdated(pass, dirty::add);
    refresh(changed, pass);
  }

  /** Keeps the times from which nodes' deadlines count. */
  public Journal.Section journalSection() {
    return needs
        .firstSeen()
        .section(this::isRegistered, providerId -> dirty.addAll(byProviderId.get(providerId)));
  }

  /**
   * Re-evaluates the nodes of groups whose template has changed, and says whether there were any.
   */
  public boolean followTemplates(Pass pass) {
    boolean any = takeChangedInstances();
    if (any) {
      refresh(/* listChanged= */ false, pass);
    }
    return any;
  }

  private boolean takeChangedInstances() {
    List<TrackedNode> changed = new ArrayList<>();
    groups.drainChangedInstances(providerId -> changed.addAll(byProviderId.get(providerId)));
    dirty.addAll(changed);
    return !changed.isEmpty();
  }

  @SuppressWarnings("ReferenceEquality") // What has not changed is the same object.
  private void refresh(boolean listChanged, Pass pass) {
    boolean changed = listChanged;
    for (Iterator<TrackedNode> nodes = dirty.iterator(); nodes.hasNext(); ) {
      TrackedNode tracked = nodes.next();
      count(tracked, -1);
      if (tracked.refresh(groups, lateRequirements, needs, pass)) {
        nodes.remove();
      }
      count(tracked, 1);
      changed |= views[tracked.position] != tracked.view();
      views[tracked.position] = tracked.view();
    }
    if (changed) {
      published = ImmutableList.copyOf(views);
    }
  }

  /** The same list for as long as no view changes. */
  public ImmutableList<NodeView> views() {
    return published;
  }

  /** The nodes, managed or not, that became unready with no explanation from the cloud. */
  public int unreadyCount() {
    return unexpectedlyUnready;
  }

  @Override
  public boolean isRegistered(String providerId) {
    return byProviderId.containsKey(providerId);
  }

  @Override
  public NodeCounts counts(String groupId) {
    return countsByGroup.getOrDefault(groupId, NodeCounts.NONE);
  }

  @Override
  public Stream<Node> unidentifiedSince(Instant time) {
    return observed.stream()
        .filter(
            node ->
                (!anIdHasMatched || node.providerId().isEmpty())
                    && !node.createdAt().isBefore(time));
  }

  @Override
  public Optional<String> unusualArchitecture() {
    return unusualArchitecture;
  }

  Optional<TrackedNode> get(String nodeName) {
    return Optional.ofNullable(byName.get(nodeName));
  }

  boolean contains(TrackedNode tracked) {
    return tracked.seenIn == updates;
  }

  /** Managed nodes that bear the taint of a removal which this process is not carrying out. */
  List<TrackedNode> orphanedRemovals() {
    return List.copyOf(orphanedRemovals);
  }

  /** Managed nodes that we have taken out of load balancers, and that are not being removed. */
  List<TrackedNode> strayExclusions() {
    return List.copyOf(strayExclusions);
  }

  /** Nodes that have the taint of a deletion candidate. */
  List<TrackedNode> markedCandidates() {
    return List.copyOf(markedCandidates);
  }

  /** Makes the next update look at the node again. */
  void markDirty(TrackedNode tracked) {
    if (contains(tracked)) {
      dirty.add(tracked);
    }
  }

  @SuppressWarnings("ReferenceEquality") // A node that has not changed is the same object.
  private void track(ImmutableList<Node> nodes) {
    updates++;
    List<TrackedNode> latest = new ArrayList<>(nodes.size());
    views = new NodeView[nodes.size()];
    int next = 0;
    int known = 0;
    for (Node node : nodes) {
      // Lists mostly keep their order, which saves looking most nodes up.
      TrackedNode tracked =
          next < ordered.size() && ordered.get(next).node() == node
              ? ordered.get(next)
              : lookUp(node);
      checkState(!contains(tracked), "the cluster lists node %s twice", node);
      if (tracked.position >= 0) {
        next = tracked.position + 1;
        known++;
      }
      tracked.position = latest.size();
      tracked.seenIn = updates;
      views[tracked.position] = tracked.view();
      latest.add(tracked);
    }
    if (known < ordered.size()) {
      ordered.stream().filter(tracked -> !contains(tracked)).forEach(this::forget);
    }
    ordered = latest;
    observed = nodes;
    unusualArchitecture =
        nodes.stream()
            .limit(1)
            .flatMap(node -> architectureOf(node).stream())
            .filter(
                first ->
                    !first.equals(KubeletLabels.USUAL_ARCH)
                        && nodes.stream()
                            .allMatch(node -> architectureOf(node).equals(Optional.of(first))))
            .findFirst();
  }

  private static Optional<String> architectureOf(Node node) {
    return Optional.ofNullable(node.shape().labels().get(KubeletLabels.ARCH));
  }

  private TrackedNode lookUp(Node node) {
    TrackedNode tracked = byName.get(node.name());
    // A new machine that reuses a name must not inherit the old node's state, above all its
    // removal.
    if (tracked == null || !tracked.node().providerId().equals(node.providerId())) {
      tracked = new TrackedNode(node);
      byName.put(node.name(), tracked);
      byProviderId.put(node.providerId(), tracked);
      groups.registrationChanged(node.providerId());
    }
    tracked.observe(node);
    dirty.add(tracked);
    return tracked;
  }

  private void forget(TrackedNode tracked) {
    byName.remove(tracked.node().name(), tracked);
    byProviderId.remove(tracked.node().providerId(), tracked);
    groups.registrationChanged(tracked.node().providerId());
    dirty.remove(tracked);
    needs.forget(tracked);
    count(tracked, -1);
  }

  /** Adds the node, as its view stands, to its group's counts, or takes it out. */
  private void count(TrackedNode tracked, int sign) {
    unexpectedlyUnready += tracked.isUnexpectedlyUnready() ? sign : 0;
    if (sign > 0 && DeletionCandidates.isMarked(tracked.node())) {
      markedCandidates.add(tracked);
    } else if (!markedCandidates.isEmpty()) {
      markedCandidates.remove(tracked);
    }
    ManagedGroup group = tracked.countedIn();
    if (group == null) {
      return;
    }
    NodeView view = tracked.view();
    boolean removing = view.phase() == NodeView.Phase.REMOVING;
    NodeCounts change =
        new NodeCounts(
            sign,
            view.phase() == NodeView.Phase.STARTING ? sign : 0,
            removing ? sign : 0,
            removing && !Evictions.isDrained(view.node()) ? sign : 0,
            NodeSummary.of(view).held() ? sign : 0);
    NodeCounts after = counts(group.id()).plus(change);
    if (after.nodes() == 0) {
      countsByGroup.remove(group.id());
    } else {
      countsByGroup.put(group.id(), after);
    }
    anIdHasMatched = true;
    if (sign > 0 && removing && tracked.task == null) {
      orphanedRemovals.add(tracked);
    } else {
      orphanedRemovals.remove(tracked);
    }
    if (sign > 0 && !removing && tracked.task == null && view.node().excludedFromLoadBalancers()) {
      strayExclusions.add(tracked);
    } else if (!strayExclusions.isEmpty()) {
      strayExclusions.remove(tracked);
    }
  }
}
