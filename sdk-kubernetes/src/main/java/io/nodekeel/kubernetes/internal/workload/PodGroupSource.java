package io.nodekeel.kubernetes.internal.workload;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.kubernetes.internal.constraints.Selectors;
import io.nodekeel.kubernetes.internal.kind.Fields;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.kind.KindParser;
import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import io.nodekeel.kubernetes.internal.objects.GangAnnotations;
import io.nodekeel.kubernetes.internal.objects.GroupMembership;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.source.GangSource;
import io.nodekeel.kubernetes.internal.source.GroupObject;
import io.nodekeel.kubernetes.internal.source.Member;
import io.nodekeel.kubernetes.internal.source.Members;
import io.nodekeel.kubernetes.internal.source.PodGroupState;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;

/** The gangs of Kubernetes from 1.36 on: a pod names a PodGroup. */
public final class PodGroupSource implements GangSource {
  public static final Factory FACTORY =
      new Factory(ImmutableList.of(), settings -> new PodGroupSource());

  private static final PodSpecField LINK = new PodSpecField("schedulingGroup");
  private static final Kind<GroupObject<Spec>> POD_GROUP =
      Kind.optional(
          PodGroup.class,
          List.of("v1beta1", "v1alpha3", "v1alpha2"),
          "the pods that name a schedulingGroup are neither bought for nor moved");

  @Group("scheduling.k8s.io")
  @Version("v1alpha2")
  @SuppressWarnings("serial") // It only names the kind.
  private static final class PodGroup extends CustomResource<Void, Void> implements Namespaced {}

  /**
   * @param topologyKeys the node labels that the scheduler keeps its pods within
   * @param disruptedWhole whether no pod may be disrupted alone
   * @param parent the CompositePodGroup that it is a part of; empty for none
   * @param marked whether it says that it is unschedulable
   */
  private record Spec(
      int minimum,
      ImmutableList<String> topologyKeys,
      boolean disruptedWhole,
      OptionalInt priority,
      String parent,
      boolean marked,
      GangAnnotations annotations) {
    static Spec read(Fields group, ParseContext context) {
      Fields spec = group.get("spec");
      Fields mode = spec.get("disruptionMode");
      ImmutableList<String> keys =
          spec.get("schedulingConstraints").get("topology").items().stream()
              .map(level -> level.get("key").text())
              .collect(toImmutableList());
      checkArgument(!keys.contains(""), "a topology constraint has no key");
      return new Spec(
          SchedulingPolicies.minimumOf(spec.get("schedulingPolicy")),
          keys,
          mode.isText("PodGroup") || (!mode.isText("Pod") && mode.get("all").isPresent()),
          spec.get("priority").optionalInteger(Integer.MIN_VALUE),
          spec.get("parentCompositePodGroupName").text(),
          group.get("status").get("conditions").items().stream()
              .anyMatch(
                  condition ->
                      condition.get("status").isText("False")
                          && condition.get("reason").isText("Unschedulable")),
          GangAnnotations.read(context));
    }
  }

  private PodGroupSource() {}

  @Override
  public String name() {
    return "PodGroup";
  }

  @Override
  public boolean claims(PodSpec spec, ParseContext pod) {
    return LINK.of(spec).isPresent();
  }

  @Override
  public GroupMembership membershipOf(Pod pod, GangAnnotations annotations, ParseContext context) {
    String group = LINK.of(pod.getSpec()).get("podGroupName").text();
    checkArgument(!group.isEmpty(), "spec.schedulingGroup has no podGroupName");
    return Member.of(this, group, annotations, context);
  }

  @Override
  public PodGroupState resolve(String group, List<PodInfo> members, Lister lister) {
    return GroupObject.resolve(
        POD_GROUP, group, lister, spec -> stateOf(group, spec, Members.among(members)));
  }

  @Override
  public List<KindParser<?>> kinds() {
    return List.of(GroupObject.parser(POD_GROUP, Spec::read));
  }

  @Override
  public Optional<Kind<?>> groupKind() {
    return Optional.of(POD_GROUP);
  }

  private static PodGroupState stateOf(String key, Spec spec, Members members) {
    if (!spec.parent.isEmpty()) {
      return PodGroupState.held(
          "its PodGroup "
              + key
              + " is a part of CompositePodGroup "
              + spec.parent
              + ", a kind that is not read");
    }
    boolean confined = !spec.topologyKeys.isEmpty();
    PodGroupState.Builder state = members.state().spot(spec.annotations.spot());
    if (spec.marked) {
      state.unschedulable(true);
    }
    spec.priority.ifPresent(state::priority);
    if (spec.minimum > 1 || confined) {
      GangAnnotations annotations = members.annotations(spec.annotations);
      Gang.Builder gang =
          annotations.gang("podgroup:" + key).requiredSet(Gang.DEFAULT_POD_SET, spec.minimum);
      if (confined) {
        gang.topologyKeys(
            Stream.concat(
                    requireNonNullElse(annotations.topologyKeys(), List.<String>of()).stream(),
                    spec.topologyKeys.stream())
                .distinct()
                .toList());
        state.podSets(
            ImmutableMap.of(
                Gang.DEFAULT_POD_SET,
                new PodGroupState.PodSet(
                    NodeSelector.allOf(Lists.transform(spec.topologyKeys, Selectors::exists)),
                    null)));
      }
      state.gang(gang.build());
    }
    if (members.size() > 1 && spec.disruptedWhole) {
      state.protection(
          "the disruptionMode of its PodGroup " + key + " lets no pod be disrupted alone");
    } else if (members.size() > 1 && confined) {
      state.protection(
          "it has to stay in one topology domain with the other pods of PodGroup " + key);
    }
    return state.build();
  }
}
