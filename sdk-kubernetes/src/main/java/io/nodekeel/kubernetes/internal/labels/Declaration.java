package io.nodekeel.kubernetes.internal.labels;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.primitives.Ints;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import io.nodekeel.kubernetes.internal.objects.Annotations;
import io.nodekeel.kubernetes.internal.objects.GangAnnotations;
import io.nodekeel.kubernetes.internal.objects.GroupMembership;

/**
 * What a pod's labels and annotations say of its gang.
 *
 * @param group the convention, the namespace and the name, which is also the gang's ID
 * @param size how many pods the gang has; for a JobSet, the least that it can have
 * @param open whether it also needs any pods beyond that size
 */
record Declaration(String group, int size, boolean open, GangAnnotations annotations)
    implements GroupMembership {
  static final String SOURCE = "labels";

  private static final String KUEUE_GROUP = "kueue.x-k8s.io/pod-group-name";
  private static final String KUEUE_SIZE = "kueue.x-k8s.io/pod-group-total-count";
  private static final String LWS_NAME = "leaderworkerset.sigs.k8s.io/name";
  private static final String LWS_GROUP = "leaderworkerset.sigs.k8s.io/group-index";
  private static final String LWS_SIZE = "leaderworkerset.sigs.k8s.io/size";
  private static final String JOBSET_NAME = "jobset.sigs.k8s.io/jobset-name";
  private static final String JOBSET_JOBS = "jobset.sigs.k8s.io/global-replicas";

  static boolean isOn(ParseContext pod) {
    return !pod.annotation(Annotations.GANG).isEmpty()
        || !pod.annotation(Annotations.GANG_SIZE).isEmpty()
        || !kueueGroup(pod).isEmpty()
        || isInLeaderWorkerSet(pod)
        || !pod.label(JOBSET_NAME).isEmpty();
  }

  /** The first convention that the pod follows names the gang. Our own size overrides any other. */
  static Declaration read(ParseContext pod, GangAnnotations annotations) {
    String group;
    String sizeAnnotation = Annotations.GANG_SIZE;
    boolean sized = !pod.annotation(Annotations.GANG_SIZE).isEmpty();
    if (!pod.annotation(Annotations.GANG).isEmpty()) {
      group = "gang:" + pod.sibling(pod.annotation(Annotations.GANG));
    } else if (!kueueGroup(pod).isEmpty()) {
      group = "kueue:" + pod.sibling(kueueGroup(pod));
      sizeAnnotation = KUEUE_SIZE;
    } else if (isInLeaderWorkerSet(pod)) {
      group = "leaderworkerset:" + pod.sibling(pod.label(LWS_NAME) + "/" + pod.label(LWS_GROUP));
      sizeAnnotation = LWS_SIZE;
    } else {
      checkArgument(
          !pod.label(JOBSET_NAME).isEmpty(),
          "it has the annotation %s without %s",
          Annotations.GANG_SIZE,
          Annotations.GANG);
      group = "jobset:" + pod.sibling(pod.label(JOBSET_NAME));
      if (!sized) {
        // Its pods tell how many Jobs it has, but not how many pods each Job has.
        return new Declaration(
            group,
            pod.annotation(JOBSET_JOBS).isEmpty() ? 1 : size(pod, JOBSET_JOBS),
            /* open= */ true,
            annotations);
      }
    }
    return new Declaration(
        group,
        size(pod, sized ? Annotations.GANG_SIZE : sizeAnnotation),
        /* open= */ false,
        annotations);
  }

  @Override
  public String source() {
    return SOURCE;
  }

  /** A feature gate of Kueue decides whether this is an annotation or a label. */
  private static String kueueGroup(ParseContext pod) {
    String annotation = pod.annotation(KUEUE_GROUP);
    return annotation.isEmpty() ? pod.label(KUEUE_GROUP) : annotation;
  }

  private static boolean isInLeaderWorkerSet(ParseContext pod) {
    return !pod.label(LWS_NAME).isEmpty() && !pod.label(LWS_GROUP).isEmpty();
  }

  private static int size(ParseContext pod, String annotation) {
    String text = pod.annotation(annotation);
    checkArgument(!text.isEmpty(), "it is in a gang, and lacks the annotation %s", annotation);
    Integer size = Ints.tryParse(text);
    if (size == null || size < 1) {
      throw new IllegalArgumentException(
          Annotations.isNot(annotation, text, "a positive whole number"));
    }
    return size;
  }
}
