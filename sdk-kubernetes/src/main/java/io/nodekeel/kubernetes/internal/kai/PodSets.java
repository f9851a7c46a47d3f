package io.nodekeel.kubernetes.internal.kai;

import static com.google.common.base.Strings.nullToEmpty;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.scheduling.constants.KaiAnnotations;
import io.nodekeel.scheduling.constants.KaiLabels;
import io.nodekeel.scheduling.model.podgroup.PodGroup;
import io.nodekeel.scheduling.model.podgroup.PodGroupSpec;
import io.nodekeel.scheduling.model.podgroup.SubGroup;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The leaves of a PodGroup, and which of them KAI has placed or will try to place next. */
final class PodSets {
  private final Map<String, SubGroup> subGroups = new HashMap<>();
  private final Map<String, Integer> minimums = new TreeMap<>();
  private final Map<String, Set<String>> leavesUnder = new HashMap<>();
  private final Set<String> required = new HashSet<>();
  private final List<PodInfo> members;
  private final Predicate<PodInfo> placed;
  private @Nullable String shortfall;

  PodSets(PodGroupSpec spec, List<PodInfo> members, Predicate<PodInfo> placed) {
    this.members = members;
    this.placed = placed;
    if (spec.getSubGroups().isEmpty()) {
      minimums.put(Gang.DEFAULT_POD_SET, Math.max(0, requireNonNullElse(spec.getMinMember(), 1)));
    }
    for (SubGroup subGroup : spec.getSubGroups()) {
      subGroups.put(subGroup.getName(), subGroup);
      minimums.put(subGroup.getName(), Math.max(0, requireNonNullElse(subGroup.getMinMember(), 0)));
    }
    spec.getSubGroups().forEach(subGroup -> minimums.remove(nullToEmpty(subGroup.getParent())));
    for (String leaf : minimums.keySet()) {
      lineage(leaf)
          .forEach(
              above ->
                  leavesUnder.computeIfAbsent(above.getName(), name -> new TreeSet<>()).add(leaf));
    }
    boolean hasChoice =
        !subGroups.isEmpty()
            && (spec.getMinSubGroup() != null
                || spec.getSubGroups().stream().anyMatch(each -> each.getMinSubGroup() != null));
    if (hasChoice) {
      choose(spec);
    } else {
      required.addAll(minimums.keySet());
    }
  }

  Set<String> leaves() {
    return minimums.keySet();
  }

  int minimumOf(String leaf) {
    return minimums.getOrDefault(leaf, 0);
  }

  Set<String> leavesUnder(SubGroup subGroup) {
    return leavesUnder.getOrDefault(subGroup.getName(), Set.of());
  }

  /** A subgroup and its ancestors, from the top down. */
  List<SubGroup> lineage(String name) {
    List<SubGroup> upwards = new ArrayList<>();
    for (SubGroup at = subGroups.get(name); at != null; at = subGroups.get(at.getParent())) {
      upwards.add(at);
    }
    return Lists.reverse(upwards);
  }

  void addTo(Gang.Builder gang) {
    minimums.forEach(
        (leaf, minimum) -> {
          if (required.contains(leaf)) {
            gang.requiredSet(leaf, minimum);
          } else {
            gang.optionalSet(leaf, minimum);
          }
        });
  }

  /** Why KAI will not try the group at all, in cases that the pod sets' minimums do not show. */
  Optional<String> shortfall() {
    return Optional.ofNullable(shortfall);
  }

  /**
   * The planner takes each optional set as a step of its own. Leaves that can only start together
   * therefore wait until they are KAI's next step, and so required.
   */
  Optional<String> waitOf(String leaf) {
    return lineage(leaf).stream()
        .filter(
            above ->
                leavesUnder(above).size() > 1 && Collections.disjoint(leavesUnder(above), required))
        .findFirst()
        .map(above -> "KAI places other subgroups before its subgroup " + above.getName());
  }

  /** The pods that make up the minimums: those that are placed, then the oldest. */
  ImmutableSet<String> podsOfMinimum() {
    Map<String, Integer> open = new HashMap<>(Maps.filterKeys(minimums, required::contains));
    ImmutableSet.Builder<String> ids = ImmutableSet.builder();
    for (PodInfo pod :
        members.stream()
            .sorted(comparing(placed.negate()::test).thenComparing(PodInfo::createdAt))
            .toList()) {
      if (open.merge(leafOf(pod), -1, Integer::sum) >= 0) {
        ids.add(pod.id());
      }
    }
    return ids.build();
  }

  /** With {@code minSubGroup}, KAI picks the subgroups by a fixed order and tries no others. */
  private void choose(PodGroupSpec spec) {
    var judged =
        io.nodekeel.scheduling.predict.Gang.of(
            new PodGroup("", "group", spec), members.stream().map(this::outline).toList());
    if (!judged.isReady()) {
      shortfall =
          "too few subgroups of its PodGroup have their pods; these lack some: "
              + String.join(", ", judged.missingPods().keySet());
    }
    Multiset<String> running =
        HashMultiset.create(members.stream().filter(placed).map(PodSets::leafOf).toList());
    required.addAll(
        Maps.filterEntries(minimums, leaf -> running.count(leaf.getKey()) >= leaf.getValue())
            .keySet());
    Set<String> next = judged.nextStep().keySet();
    if (!judged.isSatisfied() || next.size() > 1) {
      required.addAll(next);
    }
  }

  /** A pod with only the fields that the scheduling model's gang logic reads. */
  private io.fabric8.kubernetes.api.model.Pod outline(PodInfo pod) {
    return new PodBuilder()
        .withNewMetadata()
        .withNamespace("")
        .withName(pod.id())
        .addToAnnotations(KaiAnnotations.POD_GROUP_NAME, "group")
        .addToLabels(KaiLabels.SUBGROUP_NAME, leafOf(pod))
        .endMetadata()
        .withNewStatus()
        .withPhase(placed.test(pod) ? "Running" : "Pending")
        .endStatus()
        .build();
  }

  private static String leafOf(PodInfo pod) {
    return KaiMembership.of(pod).podSet();
  }
}
