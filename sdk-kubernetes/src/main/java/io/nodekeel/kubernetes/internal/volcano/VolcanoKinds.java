package io.nodekeel.kubernetes.internal.volcano;

import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.source.GroupObject;

/** The kinds of Volcano that are watched. */
@SuppressWarnings("serial") // The classes only name the kinds.
final class VolcanoKinds {
  static final Kind<GroupObject<VolcanoGroup>> POD_GROUP =
      Kind.optional(PodGroup.class, "Volcano's pods are neither bought for nor moved");
  static final Kind<VolcanoQueue> QUEUE =
      Kind.optional(Queue.class, "Volcano's pods are neither bought for nor moved");
  static final Kind<VolcanoJob> JOB =
      Kind.optional(Job.class, "nothing is bought for Volcano Jobs that have no pods yet");

  @Group("scheduling.volcano.sh")
  @Version("v1beta1")
  private static final class PodGroup extends CustomResource<Void, Void> implements Namespaced {}

  @Group("scheduling.volcano.sh")
  @Version("v1beta1")
  private static final class Queue extends CustomResource<Void, Void> {}

  @Group("batch.volcano.sh")
  @Version("v1alpha1")
  private static final class Job extends CustomResource<Void, Void> implements Namespaced {}

  private VolcanoKinds() {}
}
