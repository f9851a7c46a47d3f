package io.nodekeel.engine.internal.refusal;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Comparators;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.engine.internal.explain.Diagnosis;
import io.nodekeel.engine.internal.placement.NodeSummary;
import io.nodekeel.engine.internal.runtime.Pass;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The pods of one equivalence group that were pending when one of them first seemed to fit a ready
 * node. Any of them could have taken that room, so the scheduler has refused them all.
 */
final class StuckPods {
  /** How long a pod may seem to fit and stay pending before that counts as a refusal. */
  static final Duration REFUSED_AFTER = Duration.ofMinutes(3);

  /** A scheduler that accepts a pod binds it to a new node well within this time. */
  private static final Duration BOUND_WITHIN = Duration.ofSeconds(20);

  /** The names are stored. */
  enum Stage {
    /** The pods are still expected to be scheduled on existing nodes. */
    WATCHED,
    /** The existing nodes are excluded for these pods, so that a new node is tried. */
    ON_TRIAL,
    /** The new node was refused too, so nothing is bought for it. */
    GIVEN_UP
  }

  /** A member that every plan since this time has put on a ready node. */
  record Fit(String podId, Instant since) {}

  final EquivalenceGroup equivalenceGroup;

  /** When the youngest member was created. */
  final Instant createdBy;

  Stage stage = Stage.WATCHED;
  @Nullable Fit fit;

  /** How many members, from the last, wait for the outcome of the trial. */
  int heldBack;

  /** Whether a member has started on a node of this trial, which shows that new nodes help. */
  boolean trialHelped;

  /** When the youngest of {@link #refusedNodes} registered. */
  Instant refusedNodesUpTo = Instant.MIN;

  Set<String> refusedNodes = Set.of();

  /** The groups of which a node was refused although it was new and empty. */
  Set<String> refusedGroups = Set.of();

  /** Hashes of the groups, with their templates, that suited it when it was given up. */
  Set<Integer> knownGroupHashes = Set.of();

  SchedulerMessage schedulerMessage = new SchedulerMessage();

  /** Those that are pending, in the scheduler's order. */
  List<Pod> members = List.of();

  /** Where the last plan of this process put members on ready nodes; null before the first. */
  @Nullable List<NodeView> plannedOn;

  StuckPods(EquivalenceGroup equivalenceGroup, Instant createdBy) {
    this.equivalenceGroup = equivalenceGroup;
    this.createdBy = createdBy;
  }

  /** A copy for a preview. Its {@link #schedulerMessage} starts empty, since that is mutable. */
  StuckPods copy() {
    StuckPods copy = new StuckPods(equivalenceGroup, createdBy);
    copy.stage = stage;
    copy.fit = fit;
    copy.heldBack = heldBack;
    copy.trialHelped = trialHelped;
    copy.refusedNodesUpTo = refusedNodesUpTo;
    copy.refusedNodes = refusedNodes;
    copy.refusedGroups = refusedGroups;
    copy.knownGroupHashes = knownGroupHashes;
    copy.members = members;
    copy.plannedOn = plannedOn;
    return copy;
  }

  /** Whether nothing may be bought for the member at this place in {@link #members}. */
  boolean holdsBack(int index) {
    return stage == Stage.GIVEN_UP || index >= Math.max(1, members.size() - heldBack);
  }

  boolean isStillWatched(PlannedFits fits) {
    return stage == Stage.WATCHED
        && members.stream().anyMatch(pod -> fits.nodeOf(pod.id()).isPresent());
  }

  /**
   * Whether other pods took the new node after the scheduler had passed this one over. The trial's
   * timer then runs on, or each further node could be lost in the same way.
   */
  boolean lostItsTrialNode(Fit last, Instant now) {
    return stage == Stage.ON_TRIAL && !trialHelped && last.since().plus(BOUND_WITHIN).isBefore(now);
  }

  boolean wasRefusedOn(Node node) {
    return refusedNodes.contains(node.name());
  }

  /** Notes that a member has started on a newer node, so the others may have theirs. */
  void noteSuccess() {
    stage = Stage.ON_TRIAL;
    trialHelped = true;
    heldBack = 0;
    fit = null;
    refusedGroups = Set.of();
  }

  /** Moves on to the next stage if its time has come, and says whether it did. */
  boolean advance(ClusterSnapshot snapshot, Pass pass) {
    if (stage == Stage.GIVEN_UP) {
      boolean changed =
          !knownGroupHashes.containsAll(suitableGroupHashes(snapshot))
              || schedulerMessageHasChanged(snapshot, pass.now());
      if (changed) {
        beginTrial(snapshot, members.size());
      }
      return changed;
    }
    Fit current = fit;
    List<NodeView> nodes = plannedOn;
    if (current == null
        || nodes == null
        || members.stream().noneMatch(pod -> pod.id().equals(current.podId()))
        || !pass.isDue(current.since().plus(REFUSED_AFTER))) {
      return false;
    }
    noteRefusedGroups(nodes);
    if (stage == Stage.WATCHED || trialHelped) {
      beginTrial(snapshot, trialHelped ? 0 : nodes.size());
    } else {
      stage = Stage.GIVEN_UP;
      fit = null;
      knownGroupHashes = suitableGroupHashes(snapshot);
      schedulerMessage = new SchedulerMessage();
    }
    return true;
  }

  /** {@code refused} is the number of members that had room. */
  private void beginTrial(ClusterSnapshot snapshot, int refused) {
    stage = Stage.ON_TRIAL;
    fit = null;
    trialHelped = false;
    heldBack = equivalenceGroup instanceof EquivalenceGroup.OfShape ? Math.max(0, refused - 1) : 0;
    List<Node> started =
        snapshot.nodes().stream()
            .filter(view -> view.phase() != NodeView.Phase.STARTING)
            .map(NodeView::node)
            .toList();
    refusedNodes = started.stream().map(Node::name).collect(toImmutableSet());
    refusedNodesUpTo = started.stream().map(Node::createdAt).reduce(Instant.MIN, Comparators::max);
  }

  private void noteRefusedGroups(List<NodeView> nodes) {
    refusedGroups =
        Stream.concat(
                refusedGroups.stream(),
                nodes.stream()
                    .filter(
                        view ->
                            NodeSummary.of(view).drained()
                                && view.node().createdAt().isAfter(members.get(0).createdAt()))
                    .flatMap(view -> view.groupId().stream()))
            .collect(toImmutableSet());
  }

  private Set<Integer> suitableGroupHashes(ClusterSnapshot snapshot) {
    List<PodShape> shapes = members.stream().map(Pod::shape).distinct().toList();
    return snapshot.groups().values().stream()
        .filter(group -> shapes.stream().anyMatch(shape -> Diagnosis.suits(group, shape)))
        .map(group -> Objects.hash(group.id(), group.state().template()))
        .collect(toImmutableSet());
  }

  private boolean schedulerMessageHasChanged(ClusterSnapshot snapshot, Instant now) {
    Pod first = members.get(0);
    return first
        .schedulerMessage()
        .filter(
            message ->
                schedulerMessage.hasChanged(
                    message,
                    snapshot.nodes().stream()
                        .anyMatch(view -> NodeSummary.of(view).room().accepts(first.shape())),
                    now))
        .isPresent();
  }
}
