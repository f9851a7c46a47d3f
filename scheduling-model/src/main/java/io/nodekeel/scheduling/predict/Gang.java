package io.nodekeel.scheduling.predict;

import static com.google.common.base.Strings.emptyToNull;
import static com.google.common.base.Strings.nullToEmpty;
import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import io.fabric8.kubernetes.api.model.Pod;
import io.nodekeel.scheduling.constants.KaiAnnotations;
import io.nodekeel.scheduling.constants.KaiLabels;
import io.nodekeel.scheduling.internal.Fields;
import io.nodekeel.scheduling.internal.Forest;
import io.nodekeel.scheduling.internal.SubGroupTree;
import io.nodekeel.scheduling.model.binding.BindRequest;
import io.nodekeel.scheduling.model.podgroup.PodGroup;
import io.nodekeel.scheduling.model.podgroup.PodGroupSpec;
import io.nodekeel.scheduling.model.podgroup.SubGroup;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * A pod group with its pods at one moment, judged as the scheduler would. Immutable. Subgroups may
 * be nested to any depth.
 */
public final class Gang {
  /** The name of the one leaf of a pod group without subgroups. */
  public static final String DEFAULT_LEAF = "default";

  /** Those below their minimum first, then the least beyond it, then by name. */
  private static final Comparator<Part> SCHEDULING_ORDER =
      comparing(Part::isSatisfied)
          .thenComparing(part -> part.isSatisfied() && part.minimum == 0)
          .thenComparingDouble(
              part -> part.isSatisfied() ? (double) part.placed / Math.max(1, part.minimum) : 0)
          .thenComparing(part -> part.name);

  private final Map<String, Part> parts = new HashMap<>();
  private final Map<String, Part> leaves = new TreeMap<>();
  private final Part root;
  private final Set<String> strayPods = new TreeSet<>();
  private boolean hasSucceededPod;

  private Gang(PodGroup group, Collection<Pod> pods, Collection<BindRequest> bindRequests) {
    PodGroupSpec spec = group.specOrEmpty();
    boolean isFlat = spec.getSubGroups().isEmpty();
    SubGroupTree tree =
        new SubGroupTree(
            isFlat
                ? List.of(SubGroup.leaf(DEFAULT_LEAF, requireNonNullElse(spec.getMinMember(), 1)))
                : spec.getSubGroups());
    Forest forest = tree.forest();
    root =
        new Part(
            Forest.ROOT,
            requireNonNullElse(spec.getMinSubGroup(), forest.childrenOf(Forest.ROOT).size()));
    List<Part> topDown = new ArrayList<>(List.of(root));
    for (String name : forest.topDown()) {
      topDown.add(addPart(tree.get(name), forest.childrenOf(name).size()));
    }
    countPods(group, pods, bindRequests);
    Lists.reverse(topDown).forEach(Part::summarize);
  }

  /** As {@link #of(PodGroup, Collection, Collection)}, with no binding under way. */
  public static Gang of(PodGroup group, Collection<Pod> pods) {
    return of(group, pods, List.of());
  }

  /**
   * Judges a pod group.
   *
   * @param pods any pods; those of the group's namespace that name it in {@code pod-group-name} are
   *     its members
   * @param bindRequests any bind requests; a member counts as placed while it has one that has not
   *     failed for good
   * @throws IllegalArgumentException if subgroups share a name, name an unknown parent or form a
   *     cycle
   */
  public static Gang of(
      PodGroup group, Collection<Pod> pods, Collection<BindRequest> bindRequests) {
    return new Gang(group, pods, bindRequests);
  }

  /**
   * Whether enough pods exist for the scheduler to try the group. A leaf needs {@code minMember}
   * pods that are not gated, finished or terminating; a parent needs {@code minSubGroup} ready
   * children.
   */
  public boolean isReady() {
    return root.isReady();
  }

  /**
   * Whether one subgroup is ready.
   *
   * @throws IllegalArgumentException if there is no such subgroup
   */
  public boolean isReady(String subGroup) {
    Part part = parts.get(subGroup);
    if (part == null) {
      throw new IllegalArgumentException("there is no subgroup \"" + subGroup + "\"");
    }
    return part.isReady();
  }

  /**
   * The leaves that are not ready, each with the number of pods that it lacks. A ready group may
   * have some.
   */
  public ImmutableMap<String, Integer> missingPods() {
    return leaves.values().stream()
        .filter(leaf -> !leaf.isReady())
        .collect(toImmutableMap(leaf -> leaf.name, leaf -> leaf.minimum - leaf.available));
  }

  /** Whether the minimum is placed, so that any further step is elastic. */
  public boolean isSatisfied() {
    return root.isSatisfied();
  }

  /**
   * Whether the scheduler will evict the whole group once its grace period is over: some pod is
   * placed, none has succeeded, and any leaf is below its minimum. Terminating pods still count.
   */
  public boolean isStale() {
    return !hasSucceededPod
        && leaves.values().stream().anyMatch(leaf -> leaf.placed + leaf.terminating > 0)
        && leaves.values().stream().anyMatch(leaf -> leaf.placed + leaf.terminating < leaf.minimum);
  }

  /**
   * How many pods of which leaves the scheduler will next try to place, all or nothing; empty if
   * the group is not ready or has nothing to place.
   *
   * <p>Until the group {@linkplain #isSatisfied is satisfied} that is the rest of its minimum. With
   * {@code minSubGroup} k the scheduler takes the first k children, those below their minimum first
   * and then by name, and tries no other choice. After that a step is one pod or one further
   * subgroup. Only waiting pods are counted, so a chosen leaf that is not ready gives what it has.
   */
  public ImmutableMap<String, Integer> nextStep() {
    Map<String, Integer> step = new TreeMap<>();
    Deque<Part> open = new ArrayDeque<>(isReady() && root.hasWork ? List.of(root) : List.of());
    while (!open.isEmpty()) {
      Part part = open.pop();
      if (part.children.isEmpty()) {
        int waiting = part.available - part.placed;
        step.put(part.name, Math.min(waiting, Math.max(1, part.minimum - part.placed)));
      } else {
        part.nextChildren().stream().filter(child -> child.hasWork).forEach(open::add);
      }
    }
    return ImmutableMap.copyOf(step);
  }

  /** The names of the members that name no leaf of the group, and so will never be scheduled. */
  public ImmutableList<String> strayPods() {
    return ImmutableList.copyOf(strayPods);
  }

  private Part addPart(SubGroup subGroup, int childCount) {
    int minimum =
        childCount == 0
            ? requireNonNullElse(subGroup.getMinMember(), 0)
            : requireNonNullElse(subGroup.getMinSubGroup(), childCount);
    Part part = new Part(subGroup.getName(), minimum);
    parts.getOrDefault(nullToEmpty(subGroup.getParent()), root).children.add(part);
    parts.put(part.name, part);
    if (childCount == 0) {
      leaves.put(part.name, part);
    }
    return part;
  }

  private void countPods(
      PodGroup group, Collection<Pod> pods, Collection<BindRequest> bindRequests) {
    String namespace = Fields.namespace(group);
    Set<String> binding =
        bindRequests.stream()
            .filter(
                request ->
                    Fields.namespace(request).equals(namespace) && !request.hasFailedForGood())
            .map(request -> nullToEmpty(request.specOrEmpty().getPodName()))
            .collect(toImmutableSet());
    for (Pod pod : pods) {
      if (!Fields.namespace(pod).equals(namespace)
          || !Fields.name(group)
              .equals(Fields.annotations(pod).get(KaiAnnotations.POD_GROUP_NAME))) {
        continue;
      }
      Part leaf =
          leaves.get(
              requireNonNullElse(
                  emptyToNull(Fields.labels(pod).get(KaiLabels.SUBGROUP_NAME)), DEFAULT_LEAF));
      if (leaf == null) {
        strayPods.add(Fields.name(pod));
      } else {
        PodState state = PodState.of(pod, binding.contains(Fields.name(pod)));
        hasSucceededPod |= state == PodState.SUCCEEDED;
        leaf.count(state);
      }
    }
  }

  /** The root or a subgroup. A leaf counts pods, and any other part counts its children. */
  private static final class Part {
    final String name;
    final int minimum;
    final List<Part> children = new ArrayList<>();
    int available;
    int placed;
    int terminating;
    boolean hasWork;

    Part(String name, int minimum) {
      this.name = name;
      this.minimum = Math.max(0, minimum);
    }

    boolean isReady() {
      return available >= minimum;
    }

    boolean isSatisfied() {
      return placed >= minimum;
    }

    void count(PodState state) {
      available += state == PodState.WAITING || state == PodState.PLACED ? 1 : 0;
      placed += state == PodState.PLACED ? 1 : 0;
      terminating += state == PodState.TERMINATING ? 1 : 0;
      hasWork |= state == PodState.WAITING;
    }

    /** Call it on the children first. */
    void summarize() {
      if (!children.isEmpty()) {
        children.sort(SCHEDULING_ORDER);
        available = (int) children.stream().filter(Part::isReady).count();
        placed = (int) children.stream().filter(Part::isSatisfied).count();
        hasWork = nextChildren().stream().anyMatch(child -> child.hasWork);
      }
    }

    List<Part> nextChildren() {
      return isSatisfied()
          ? children.stream().filter(child -> child.hasWork).limit(1).toList()
          : children.stream().limit(minimum).filter(child -> !child.isSatisfied()).toList();
    }
  }
}
