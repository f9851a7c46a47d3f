package io.nodekeel.kubernetes.internal.source;

import static java.util.Objects.requireNonNull;

import io.nodekeel.api.cluster.Gang;
import io.nodekeel.kubernetes.internal.objects.GangAnnotations;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import java.util.List;

/** The pods of a group that its scheduler counts: those that are neither gated nor terminating. */
public record Members(List<PodInfo> pods) {
  public static Members among(List<PodInfo> all) {
    return new Members(all.stream().filter(PodInfo::needsRoom).toList());
  }

  public int size() {
    return pods.size();
  }

  public boolean any(PodInfo.Stage stage) {
    return pods.stream().anyMatch(pod -> pod.stage() == stage);
  }

  /** The group's own annotations, and its pods' where it has none. */
  public GangAnnotations annotations(GangAnnotations ofGroup) {
    return ofGroup.over(
        pods.stream().map(pod -> requireNonNull(pod.membership()).annotations()).toList());
  }

  /** Starts the group's state. A scheduler marks pods one by one, so one mark stands for all. */
  public PodGroupState.Builder state() {
    return PodGroupState.builder().unschedulable(any(PodInfo.Stage.UNSCHEDULABLE));
  }

  /** The same for a gang of one pod set. With a minimum of one they are ordinary pods. */
  public PodGroupState.Builder gang(String id, int minimum, GangAnnotations ofGroup) {
    return minimum <= 1
        ? PodGroupState.builder().spot(ofGroup.spot())
        : state()
            .gang(annotations(ofGroup).gang(id).requiredSet(Gang.DEFAULT_POD_SET, minimum).build());
  }
}
