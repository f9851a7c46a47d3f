package io.nodekeel.kubernetes.internal.workload;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import io.nodekeel.kubernetes.internal.kind.Fields;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.kind.KindParser;
import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import io.nodekeel.kubernetes.internal.objects.GangAnnotations;
import io.nodekeel.kubernetes.internal.objects.GroupMembership;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.source.GangSource;
import io.nodekeel.kubernetes.internal.source.GroupObject;
import io.nodekeel.kubernetes.internal.source.Members;
import io.nodekeel.kubernetes.internal.source.PodGroupState;
import java.util.List;
import java.util.Map;

/** The gangs of Kubernetes 1.35: a pod names a pod group of a Workload, and a replica of it. */
public final class WorkloadSource implements GangSource {
  public static final Factory FACTORY =
      new Factory(ImmutableList.of(), settings -> new WorkloadSource());

  private static final PodSpecField LINK = new PodSpecField("workloadRef");
  private static final Kind<GroupObject<Spec>> WORKLOAD =
      Kind.optional(
          Workload.class, "the pods that name a Workload are neither bought for nor moved");

  @Group("scheduling.k8s.io")
  @Version("v1alpha1")
  @SuppressWarnings("serial") // It only names the kind.
  private static final class Workload extends CustomResource<Void, Void> implements Namespaced {}

  /** The minimum of each pod group, which is 1 under the basic policy. */
  private record Spec(ImmutableMap<String, Integer> minimums, GangAnnotations annotations) {
    static Spec read(Fields workload, ParseContext context) {
      ImmutableMap.Builder<String, Integer> minimums = ImmutableMap.builder();
      for (Fields group : workload.get("spec").get("podGroups").items()) {
        minimums.put(group.get("name").text(), SchedulingPolicies.minimumOf(group.get("policy")));
      }
      return new Spec(minimums.buildKeepingLast(), GangAnnotations.read(context));
    }
  }

  /** {@code group} is the Workload's key, the pod group and any replica key. */
  private record Link(
      String source, String group, String workload, String podGroup, GangAnnotations annotations)
      implements GroupMembership {}

  private WorkloadSource() {}

  @Override
  public String name() {
    return "Workload";
  }

  @Override
  public boolean claims(PodSpec spec, ParseContext pod) {
    return LINK.of(spec).isPresent();
  }

  @Override
  public GroupMembership membershipOf(Pod pod, GangAnnotations annotations, ParseContext context) {
    Fields link = LINK.of(pod.getSpec());
    String workload = link.get("name").text();
    String podGroup = link.get("podGroup").text();
    String replica = link.get("podGroupReplicaKey").text();
    checkArgument(
        !workload.isEmpty() && !podGroup.isEmpty(), "spec.workloadRef lacks its name or podGroup");
    String key = context.sibling(workload);
    return context.share(
        new Link(
            name(),
            key + "/" + podGroup + (replica.isEmpty() ? "" : "/" + replica),
            key,
            podGroup,
            annotations));
  }

  @Override
  public PodGroupState resolve(String group, List<PodInfo> members, Lister lister) {
    Link link = (Link) requireNonNull(members.get(0).membership());
    return GroupObject.resolve(
        WORKLOAD,
        link.workload,
        lister,
        spec -> {
          Integer minimum = spec.minimums.get(link.podGroup);
          return minimum == null
              ? PodGroupState.held(
                  "its Workload " + link.workload + " has no pod group " + link.podGroup)
              : Members.among(members).gang("workload:" + group, minimum, spec.annotations).build();
        });
  }

  @Override
  public List<KindParser<?>> kinds() {
    // Later Workloads are only templates for PodGroups, so one in a dump is no fault.
    KindParser<GroupObject<Spec>> parser = GroupObject.parser(WORKLOAD, Spec::read);
    return List.of(
        new KindParser<>(
            WORKLOAD,
            (object, context) ->
                WORKLOAD.readsVersionOf(object) ? parser.parser().parse(object, context) : null,
            parser.fallback()));
  }

  @Override
  public Map<Kind<?>, String> kindsNeededBy(DumpContents dump) {
    return dump.any(Kinds.POD, pod -> pod.membership() instanceof Link)
        ? Map.of(WORKLOAD, "the pods that need them are neither bought for nor moved")
        : Map.of();
  }
}
