package io.nodekeel.kubernetes.internal.volcano;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.Ints;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.nodekeel.api.cluster.LabelRequirement;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.kubernetes.internal.constraints.Selectors;
import io.nodekeel.kubernetes.internal.kind.Fields;
import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import io.nodekeel.kubernetes.internal.objects.Annotations;
import io.nodekeel.kubernetes.internal.objects.GangAnnotations;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.objects.PriorityClassInfo;
import io.nodekeel.kubernetes.internal.source.PodGroupState;
import java.util.List;
import java.util.Optional;

/**
 * A PodGroup of Volcano.
 *
 * @param minTaskMember empty if Volcano ignores them, which it does if they exceed {@code
 *     minMember}
 * @param priorityClass empty if it names none
 * @param hardTopology whether it, or a subgroup, must stay within a tier of HyperNodes
 * @param admitted whether the {@code enqueue} action has let it pass
 * @param succeeded how many of its pods have finished, which count towards its minimum
 */
record VolcanoGroup(
    int minMember,
    ImmutableMap<String, Integer> minTaskMember,
    ImmutableList<SubGroupPolicy> subGroupPolicies,
    String queue,
    String priorityClass,
    boolean hardTopology,
    boolean admitted,
    int succeeded,
    GangAnnotations annotations) {
  /** Pods that match the selector, and agree on the keys, form a subgroup. */
  record SubGroupPolicy(
      ImmutableList<LabelRequirement> selector,
      ImmutableList<String> keys,
      int size,
      int minSubGroups) {
    static SubGroupPolicy read(Fields policy) {
      Fields selector = policy.get("labelSelector");
      return new SubGroupPolicy(
          selector.isPresent()
              ? Selectors.of(selector.convert(LabelSelector.class))
              : ImmutableList.of(),
          policy.get("matchLabelKeys").items().stream()
              .map(Fields::text)
              .collect(toImmutableList()),
          policy.get("subGroupSize").count(1),
          policy.get("minSubGroups").count(0));
    }

    boolean covers(PodInfo pod) {
      return pod.labels().keySet().containsAll(keys)
          && NodeSelector.allOf(selector).matches(pod.labels());
    }

    List<String> subGroupOf(PodInfo pod) {
      return keys.stream().map(key -> requireNonNull(pod.labels().get(key))).toList();
    }
  }

  static VolcanoGroup read(Fields group, ParseContext context) {
    Fields spec = group.get("spec");
    String phase = group.get("status").get("phase").text();
    List<Fields> policies = spec.get("subGroupPolicy").items();
    int minMember = spec.get("minMember").count(0);
    return new VolcanoGroup(
        minMember,
        honoured(spec.get("minTaskMember").entries(minimum -> minimum.count(0)), minMember),
        policies.stream().map(SubGroupPolicy::read).collect(toImmutableList()),
        queueOf(spec),
        spec.get("priorityClassName").text(),
        hasHardTopology(spec) || policies.stream().anyMatch(VolcanoGroup::hasHardTopology),
        !phase.isEmpty() && !phase.equals("Pending"),
        group.get("status").get("succeeded").count(0),
        GangAnnotations.read(context));
  }

  static String queueOf(Fields spec) {
    String queue = spec.get("queue").text();
    return queue.isEmpty() ? "default" : queue;
  }

  static boolean hasHardTopology(Fields owner) {
    Fields topology = owner.get("networkTopology");
    return topology.isPresent() && !topology.get("mode").isText("soft");
  }

  static ImmutableMap<String, Integer> honoured(
      ImmutableMap<String, Integer> minTaskMember, int minMember) {
    return minTaskMember.values().stream().mapToLong(Integer::longValue).sum() <= minMember
        ? minTaskMember
        : ImmutableMap.of();
  }

  /** The most pods that any of its minimums asks for. */
  int size() {
    return Ints.saturatedCast(
        Math.max(
            minMember,
            subGroupPolicies.stream()
                .mapToLong(policy -> (long) policy.size * policy.minSubGroups)
                .max()
                .orElse(0)));
  }

  /** Starts the state that its pods share, whether they exist or not. */
  PodGroupState.Builder configure(
      PodGroupState.Builder state, GangAnnotations effective, Lister lister) {
    state.queue(VolcanoQueue.idOf(queue)).spot(annotations.spot());
    if (!priorityClass.isEmpty()) {
      lister
          .find(Kinds.PRIORITY_CLASS, priorityClass)
          .map(PriorityClassInfo::value)
          .ifPresent(state::priority);
    }
    Optional<String> refusal = queueRefusal(lister);
    if (refusal.isPresent()) {
      return state
          .hindrance(refusal.get())
          .protection(refusal.get() + ", so its successor would not start");
    }
    if (hardTopology) {
      String cause =
          "its hard networkTopology names a tier of HyperNodes, which cannot be evaluated";
      state.protection(cause);
      if (effective.topologyKeys() == null) {
        state.hindrance(
            cause
                + "; name that tier's node labels in the annotation "
                + Annotations.GANG_TOPOLOGY);
      }
    }
    return state;
  }

  private Optional<String> queueRefusal(Lister lister) {
    VolcanoQueue found = lister.find(VolcanoKinds.QUEUE, queue).orElse(null);
    if (found == null) {
      return Optional.of("its Volcano queue " + queue + " was not found");
    }
    return found.isOpen()
        ? Optional.empty()
        : Optional.of("its Volcano queue " + queue + " is " + found.state());
  }
}
