package io.nodekeel.kubernetes.internal.source;

import io.nodekeel.api.cluster.Gang;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import io.nodekeel.kubernetes.internal.objects.GangAnnotations;
import io.nodekeel.kubernetes.internal.objects.GroupMembership;

/** The membership of a pod that says no more than which group and pod set it is in. */
public record Member(String source, String group, String podSet, GangAnnotations annotations)
    implements GroupMembership {
  /** A member of the default pod set of the group with this name in the pod's namespace. */
  public static Member of(
      GangSource source, String name, GangAnnotations annotations, ParseContext pod) {
    return pod.share(
        new Member(source.name(), pod.sibling(name), Gang.DEFAULT_POD_SET, annotations));
  }
}
