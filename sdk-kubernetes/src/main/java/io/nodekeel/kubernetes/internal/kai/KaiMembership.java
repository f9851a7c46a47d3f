package io.nodekeel.kubernetes.internal.kai;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import io.nodekeel.kubernetes.internal.objects.GangAnnotations;
import io.nodekeel.kubernetes.internal.objects.GroupMembership;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import java.util.Optional;

/** What KAI reads from a pod. Its pod set is a leaf subgroup of its PodGroup. */
record KaiMembership(
    String group,
    String podSet,
    Optional<String> queue,
    ImmutableList<String> gpuGroups,
    GangAnnotations annotations)
    implements GroupMembership {
  static KaiMembership of(PodInfo pod) {
    return (KaiMembership) requireNonNull(pod.membership());
  }

  @Override
  public String source() {
    return KaiSource.NAME;
  }
}
