package io.nodekeel.engine.internal.placement;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.MultimapBuilder;
import com.google.common.primitives.Ints;
import io.nodekeel.api.cluster.NeighborRule;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.policy.Assignment;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A scratch copy of the cluster's nodes, on which pods are placed and placements are undone. */
public final class Fleet {
  /** A pod put on a bin that had {@code before} free. */
  public record Placed(Pod pod, Bin bin, Room before) {
    public Assignment assignment() {
      return new Assignment(
          pod, bin.target(), ImmutableList.copyOf(Ints.asList(before.devicesFor(pod.shape()))));
    }
  }

  /** What putting one pod on a bin costs, with the counts for its rules and its undoing. */
  private static final int PLACEMENT_EFFORT = 200;

  private final List<Bin> bins;
  private final List<Bin> irregular = new ArrayList<>();
  private final Effort effort = new Effort();
  private final ImmutableList<Bin> existing;
  private final Map<String, List<Bin>> newBins = new HashMap<>();
  private final NewNodes newNodes;
  private final KnownRefusals refusals;
  private final BinSearch search;
  private final List<Placed> placements = new ArrayList<>();
  private final List<Runnable> undoLog = new ArrayList<>();
  private @Nullable Map<String, Bin> byName;
  private @Nullable Topology topology;

  /** Copies the snapshot's nodes, and adds an empty one for each that is on its way. */
  public Fleet(ClusterSnapshot snapshot) {
    this(
        snapshot.nodes(),
        snapshot.groups(),
        snapshot.cluster().daemons(),
        KnownRefusals.of(snapshot));
  }

  public Fleet(List<NodeView> nodes, Map<String, GroupView> groups) {
    this(nodes, groups, List.of(), KnownRefusals.NONE);
  }

  private Fleet(
      List<NodeView> nodes,
      Map<String, GroupView> groups,
      List<PodShape> daemons,
      KnownRefusals refusals) {
    this.refusals = refusals;
    newNodes = new NewNodes(daemons);

    bins = new ArrayList<>(nodes.size() + 16);
    search = new BinSearch(bins, nodes.size(), effort);
    for (NodeView view : nodes) {
      Optional<String> groupId = view.groupId();
      Bin bin = new Bin(view, groupId.isPresent() ? groups.get(groupId.get()) : null, bins.size());
      bins.add(bin);
      if (view.phase() != NodeView.Phase.READY
          || bin.summary().terminating()
          || !ReplacementNeed.of(view).isEmpty()) {
        irregular.add(bin);
      }
      if (view.phase() == NodeView.Phase.STARTING) {
        newNodes.addStarting(groupId.orElseThrow(), view.node());
      }
    }
    existing = ImmutableList.copyOf(bins);
    for (GroupView group : groups.values()) {
      for (int i = 0; i < group.upcoming() && group.template().isPresent(); i++) {
        addNode(group);
      }
    }
    undoLog.clear();
  }

  /**
   * Lets pods be placed on the managed nodes that a policy has closed, since it can reopen them.
   */
  public void countOnClosedNodes() {
    for (Bin bin : irregular) {
      if (bin.isClosed()
          && bin.view().groupId().isPresent()
          && bin.view().node().ready()
          && !bin.view().node().cordoned()) {
        search.update(bin, bin.room, true);
      }
    }
  }

  /** Every bin, closed ones included. */
  public List<Bin> bins() {
    return Collections.unmodifiableList(bins);
  }

  /** The nodes that have registered, in the snapshot's order. */
  public List<Bin> existing() {
    return existing;
  }

  /**
   * Those of them that are not ready and open, have pods that are ending, or may have to be
   * replaced.
   */
  public List<Bin> irregular() {
    return Collections.unmodifiableList(irregular);
  }

  public Effort effort() {
    return effort;
  }

  public Optional<Bin> named(String nodeName) {
    if (byName == null) {
      byName = Maps.uniqueIndex(existing(), Bin::name);
    }
    return Optional.ofNullable(byName.get(nodeName));
  }

  /** The group's nodes that are on their way, then those that were added. */
  public List<Bin> newNodes(String groupId) {
    return Collections.unmodifiableList(newBins.getOrDefault(groupId, List.of()));
  }

  /** What has been placed and not undone, in order. */
  public List<Placed> placements() {
    return Collections.unmodifiableList(placements);
  }

  /** What has been placed since {@link #placements} had this size. */
  public List<Placed> placementsSince(int start) {
    return Collections.unmodifiableList(placements.subList(start, placements.size()));
  }

  /** Adds an empty node of a group that has a template. */
  public Bin addNode(GroupView group) {
    List<Bin> siblings = newBins.computeIfAbsent(group.id(), id -> new ArrayList<>());
    Bin bin = newNodes.create(group, siblings.size());
    bin.previous = bins.isEmpty() ? null : bins.get(bins.size() - 1);
    bin.position = bins.size();
    bins.add(bin);
    siblings.add(bin);
    search.update(bin, bin.room, true);
    setPresent(bin, true);
    undoLog.add(
        () -> {
          setPresent(bin, false);
          search.update(bin, bin.room, false);
          bins.remove(bins.size() - 1);
          siblings.remove(siblings.size() - 1);
        });
    return bin;
  }

  /** Sets the bin aside, and takes it and its pods out of their topology domains. */
  public void retire(Bin bin) {
    setAside(bin);
    if (bin.present) {
      setPresent(bin, false);
      undoLog.add(() -> setPresent(bin, true));
    }
  }

  /** Takes the bin out of use for further pods. */
  public void setAside(Bin bin) {
    if (bin.open) {
      search.update(bin, bin.room, false);
      undoLog.add(() -> search.update(bin, bin.room, true));
    }
  }

  /**
   * Counts the room of exactly these running pods as free on each of these nodes. The pods still
   * count for neighbour rules.
   */
  public void setGone(Map<Bin, Set<Pod>> podsByBin) {
    if (podsByBin.isEmpty()) {
      return;
    }
    ListMultimap<Bin, Pod> placedOn = MultimapBuilder.hashKeys().arrayListValues().build();
    placements.stream()
        .filter(placed -> podsByBin.containsKey(placed.bin()))
        .forEach(placed -> placedOn.put(placed.bin(), placed.pod()));
    podsByBin.forEach((bin, gone) -> setGone(bin, gone, placedOn.get(bin)));
    search.forgetCandidates();
    undoLog.add(search::forgetCandidates);
  }

  private void setGone(Bin bin, Set<Pod> gone, List<Pod> placed) {
    Set<Pod> goneBefore = bin.gone;
    Room largestBefore = bin.largestRoom;
    Room before = bin.room;
    Node node = bin.view().node();
    bin.gone = gone;
    bin.largestRoom =
        Room.of(
            node.toBuilder()
                .pods(node.pods().stream().filter(pod -> !gone.contains(pod)).toList())
                .build());
    Room room = bin.largestRoom;
    for (Pod pod : placed) {
      room = room.take(pod.shape());
    }
    search.update(bin, room, bin.open);
    undoLog.add(
        () -> {
          bin.gone = goneBefore;
          bin.largestRoom = largestBefore;
          search.update(bin, before, bin.open);
        });
  }

  /** Puts the pod on this bin, if it fits. */
  public boolean place(Pod pod, Bin bin) {
    if (!bin.open || !bin.room.accepts(pod.shape()) || !rulesPermit(pod.shape(), bin)) {
      return false;
    }
    fill(bin, List.of(pod));
    if (Topology.concerns(pod.shape())) {
      bin.neighbors().add(pod);
      topology().countPod(pod, bin, 1);
      undoLog.add(
          () -> {
            topology().countPod(pod, bin, -1);
            bin.neighbors().remove(bin.neighbors().size() - 1);
          });
    }
    return true;
  }

  /** Puts pods of a shape that the bin admits on it while there is room, and says how many. */
  private int fill(Bin bin, List<Pod> alike) {
    Room before = bin.room;
    Room room = before;
    int start = placements.size();
    for (int i = 0; i < alike.size() && room.hasRoomFor(alike.get(i).shape()); i++) {
      placements.add(new Placed(alike.get(i), bin, room));
      room = room.take(alike.get(i).shape());
    }
    int count = placements.size() - start;
    effort.add(PLACEMENT_EFFORT + count);
    search.update(bin, room, true);
    bin.added += count;
    undoLog.add(
        () -> {
          search.update(bin, before, true);
          bin.added -= count;
          placements.subList(start, start + count).clear();
        });
    return count;
  }

  /** Whether where such a pod may go depends on other pods. */
  public boolean isUnderRules(PodShape shape) {
    return Topology.concerns(shape)
        && (topology().constrains(shape) || newNodes.hasAntiAffinityTo(shape));
  }

  /** The rule, if any, that would keep such a pod off one more node of the group. */
  public Optional<NeighborRule> ruleAgainstNewNode(PodShape shape, GroupView group, Room empty) {
    if (!isUnderRules(shape)) {
      return Optional.empty();
    } else if (!newNodes.bringsNeighbors(group)) {
      return Optional.ofNullable(
          topology().violatedRule(shape, new Bin(group, 0, empty, List.of())));
    }
    int mark = mark();
    NeighborRule violatedRule = topology().violatedRule(shape, addNode(group));
    rollBack(mark);
    return Optional.ofNullable(violatedRule);
  }

  /** About how many of {@code wanted} such pods their rules would let onto one new node. */
  public int mostOnOneNode(PodShape shape, int wanted) {
    return topology().mostOnOneNode(shape, wanted);
  }

  /** Puts the pod where a bin-packing scheduler would, preferring nodes that exist. */
  public boolean placeTightest(Pod pod, Predicate<Bin> allowed) {
    Bin best = tightest(pod.shape(), allowed, /* existingFirst= */ true);
    return best != null && place(pod, best);
  }

  /** Puts the pod where its own scheduler would once all nodes have arrived. */
  public boolean placeAsScheduler(Pod pod) {
    return placeAsScheduler(pod, bin -> true);
  }

  /** The same among some nodes. */
  public boolean placeAsScheduler(Pod pod, Predicate<Bin> allowed) {
    PodShape shape = pod.shape();
    Bin best =
        pod.scoring() == Pod.Scoring.SPREAD
            ? search.emptiest(shape, underRules(shape, allowed))
            : tightest(shape, allowed, /* existingFirst= */ false);
    return best != null && place(pod, best);
  }

  /**
   * Places pods of one shape as {@link #placeTightest} would, with one search for each node used.
   *
   * @return how many of them, from the first, found room
   */
  public int placeAlike(List<Pod> pods, Predicate<Bin> allowed) {
    int placed = 0;
    while (placed < pods.size()) {
      PodShape shape = pods.get(placed).shape();
      Bin best = tightest(shape, allowed, /* existingFirst= */ true);
      if (best == null) {
        break;
      }
      if (Topology.concerns(shape)) {
        while (placed < pods.size() && place(pods.get(placed), best)) {
          placed++;
        }
      } else {
        placed += fill(best, pods.subList(placed, pods.size()));
      }
    }
    return placed;
  }

  /**
   * The bins that had room for the shape before anything was placed, in the order of {@link #bins}.
   */
  public List<Bin> candidates(PodShape shape) {
    return search.candidates(shape);
  }

  /**
   * The open bins whose room, labels and taints let such a pod on now, in the same order. A caller
   * that changes the fleet must roll that back before it asks for the next.
   */
  public Iterable<Bin> accepting(PodShape shape) {
    return search.accepting(shape);
  }

  /**
   * Sets an existing node aside and finds room for its movable pods, in the order in which the
   * scheduler would take them.
   *
   * @return the first pod without room, in which case nothing has changed
   */
  public Optional<Pod> vacate(Bin bin, Predicate<Bin> allowed) {
    int mark = mark();
    retire(bin);
    List<Pod> pods = bin.podsToHouse();
    for (int from = 0; from < pods.size(); ) {
      List<Pod> run = pods.subList(from, endOfRun(pods, from));
      int placed = placeAlike(run, allowed);
      if (placed < run.size()) {
        rollBack(mark);
        return Optional.of(run.get(placed));
      }
      from += placed;
    }
    return Optional.empty();
  }

  /**
   * Present if the claims of a pod of this working node fail on some node, which would end its
   * successor's scheduling on all.
   */
  public Optional<Reason> failingClaim(Bin bin) {
    Node node = bin.view().node();
    if (!node.ready() || node.shape().devices().isEmpty()) {
      return Optional.empty();
    }
    return Evictions.podsToHouse(node).stream()
        .flatMap(
            pod ->
                search
                    .claimError(pod.shape())
                    .map(
                        error ->
                            Reason.of(
                                Reason.Code.UNEVALUATED_CONSTRAINT,
                                "Pod "
                                    + pod
                                    + " is not moved, since its claims cannot be evaluated "
                                    + error
                                    + "."))
                    .stream())
        .findFirst();
  }

  /** A run is of pods for which the tightest node stays the tightest until it is full. */
  private static int endOfRun(List<Pod> pods, int from) {
    PodShape shape = pods.get(from).shape();
    int end = from + 1;
    if (TightnessIndex.serves(shape) && !Topology.concerns(shape)) {
      while (end < pods.size() && pods.get(end).shape().equals(shape)) {
        end++;
      }
    }
    return end;
  }

  /** A point to which {@link #rollBack} can return. */
  public int mark() {
    return undoLog.size();
  }

  /** Adds a step of the caller's own to what a roll-back undoes. */
  public void onRollBack(Runnable undo) {
    undoLog.add(undo);
  }

  public void rollBack(int mark) {
    while (undoLog.size() > mark) {
      undoLog.remove(undoLog.size() - 1).run();
    }
  }

  private @Nullable Bin tightest(PodShape shape, Predicate<Bin> allowed, boolean existingFirst) {
    return search.tightest(shape, underRules(shape, allowed), existingFirst);
  }

  private Predicate<Bin> underRules(PodShape shape, Predicate<Bin> allowed) {
    return Topology.concerns(shape) || !refusals.shapesByNode().isEmpty()
        ? allowed.and(bin -> rulesPermit(shape, bin))
        : allowed;
  }

  private boolean rulesPermit(PodShape shape, Bin bin) {
    return !refusals.keepOff(shape, bin)
        && (!Topology.concerns(shape) || topology().violatedRule(shape, bin) == null);
  }

  private void setPresent(Bin bin, boolean present) {
    bin.present = present;
    if (topology != null) {
      topology.countNode(bin, present ? 1 : -1);
    }
  }

  private Topology topology() {
    if (topology == null) {
      topology = new Topology(bins);
    }
    return topology;
  }
}
