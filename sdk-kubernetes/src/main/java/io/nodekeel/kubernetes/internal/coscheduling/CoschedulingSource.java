package io.nodekeel.kubernetes.internal.coscheduling;

import com.google.common.collect.ImmutableList;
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
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.source.GangSource;
import io.nodekeel.kubernetes.internal.source.GroupObject;
import io.nodekeel.kubernetes.internal.source.Member;
import io.nodekeel.kubernetes.internal.source.Members;
import io.nodekeel.kubernetes.internal.source.PodGroupState;
import java.util.List;
import java.util.Optional;

/** The PodGroups of the coscheduling plug-in, which runs inside a kube-scheduler of any name. */
public final class CoschedulingSource implements GangSource {
  public static final Factory FACTORY =
      new Factory(ImmutableList.of(), settings -> new CoschedulingSource());

  private static final String GROUP_LABEL = "scheduling.x-k8s.io/pod-group";
  private static final Kind<GroupObject<Spec>> POD_GROUP =
      Kind.optional(
          PodGroup.class,
          "the pods of the coscheduling plug-in's PodGroups are neither bought for nor moved");

  @Group("scheduling.x-k8s.io")
  @Version("v1alpha1")
  @SuppressWarnings("serial") // It only names the kind.
  private static final class PodGroup extends CustomResource<Void, Void> implements Namespaced {}

  private record Spec(int minMember, GangAnnotations annotations) {
    static Spec read(Fields group, ParseContext context) {
      return new Spec(group.get("spec").get("minMember").count(1), GangAnnotations.read(context));
    }
  }

  private CoschedulingSource() {}

  @Override
  public String name() {
    return "coscheduling";
  }

  @Override
  public boolean claims(PodSpec spec, ParseContext pod) {
    return !pod.label(GROUP_LABEL).isEmpty();
  }

  @Override
  public GroupMembership membershipOf(Pod pod, GangAnnotations annotations, ParseContext context) {
    return Member.of(this, context.label(GROUP_LABEL), annotations, context);
  }

  /** The plug-in does not count finished pods, so neither does this. */
  @Override
  public PodGroupState resolve(String group, List<PodInfo> members, Lister lister) {
    return GroupObject.resolve(
        POD_GROUP,
        group,
        lister,
        spec ->
            Members.among(members)
                .gang("coscheduling:" + group, spec.minMember, spec.annotations)
                .build());
  }

  @Override
  public List<KindParser<?>> kinds() {
    return List.of(GroupObject.parser(POD_GROUP, Spec::read));
  }

  @Override
  public Optional<Kind<?>> groupKind() {
    return Optional.of(POD_GROUP);
  }
}
