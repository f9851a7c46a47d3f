package io.nodekeel.kubernetes.internal.kai;

import static com.google.common.base.Strings.isNullOrEmpty;

import com.google.common.collect.ImmutableList;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.LabelRequirement;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.api.config.Setting;
import io.nodekeel.kubernetes.internal.constraints.PodConstraints;
import io.nodekeel.kubernetes.internal.constraints.Selectors;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.kind.KindParser;
import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import io.nodekeel.kubernetes.internal.objects.GangAnnotations;
import io.nodekeel.kubernetes.internal.objects.GroupMembership;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.objects.NodeInfo;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.source.BindingApi;
import io.nodekeel.kubernetes.internal.source.GangSource;
import io.nodekeel.kubernetes.internal.source.GangSource.PodRole;
import io.nodekeel.kubernetes.internal.source.PodGroupState;
import io.nodekeel.kubernetes.internal.source.QueueInfo;
import io.nodekeel.scheduling.constants.KaiAnnotations;
import io.nodekeel.scheduling.constants.KaiDefaults;
import io.nodekeel.scheduling.constants.KaiLabels;
import io.nodekeel.scheduling.resources.GpuRequests;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The gangs and queues of the KAI scheduler. */
public final class KaiSource implements GangSource {
  static final String NAME = "KAI";

  public static final Setting<String> SCHEDULER_NAME =
      Setting.text(
              "kubernetes.kai-scheduler-name", "The schedulerName of the pods that KAI places.")
          .withDefault(KaiDefaults.SCHEDULER_NAME);

  public static final Factory FACTORY =
      new Factory(
          ImmutableList.of(SCHEDULER_NAME),
          settings -> new KaiSource(settings.get(SCHEDULER_NAME)));

  private final String schedulerName;
  private final PodGroupResolver resolver = new PodGroupResolver();

  private KaiSource(String schedulerName) {
    this.schedulerName = schedulerName;
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public boolean claims(PodSpec spec, ParseContext pod) {
    return schedulerName.equals(spec.getSchedulerName());
  }

  @Override
  public GroupMembership membershipOf(Pod pod, GangAnnotations annotations, ParseContext context) {
    String group = context.annotation(KaiAnnotations.POD_GROUP_NAME);
    String leaf = context.label(KaiLabels.SUBGROUP_NAME);
    return new KaiMembership(
        group.isEmpty() ? "" : context.share(context.sibling(group)),
        leaf.isEmpty() ? Gang.DEFAULT_POD_SET : context.share(leaf),
        context.share(Optional.ofNullable(context.labels().get(KaiLabels.QUEUE))),
        GpuRequests.allGpuGroups(pod),
        annotations);
  }

  @Override
  public PodGroupState resolve(String group, List<PodInfo> members, Lister lister) {
    return resolver.resolve(group, members, lister);
  }

  @Override
  public List<KindParser<?>> kinds() {
    return KaiKinds.PARSERS;
  }

  @Override
  public Optional<Kind<?>> groupKind() {
    return Optional.of(KaiKinds.POD_GROUP);
  }

  @Override
  public Optional<Kind<? extends QueueInfo>> queueKind() {
    return Optional.of(KaiKinds.QUEUE);
  }

  @Override
  public Optional<BindingApi> bindingApi() {
    return Optional.of(new BindingApi(KaiKinds.BIND_REQUEST, schedulerName, "selected-node"));
  }

  @Override
  public Map<Kind<?>, String> kindsNeededBy(DumpContents dump) {
    Map<Kind<?>, String> needed = new LinkedHashMap<>();
    if (dump.any(KaiKinds.POD_GROUP, group -> true)) {
      needed.put(KaiKinds.QUEUE, "no pod of a PodGroup is admitted");
    }
    if (dump.any(
        KaiKinds.POD_GROUP, group -> !isNullOrEmpty(group.spec().getPriorityClassName()))) {
      needed.put(
          Kinds.PRIORITY_CLASS,
          "PodGroups have priority "
              + KaiDefaults.POD_GROUP_PRIORITY
              + ", and are preemptible unless they say otherwise");
    }
    return needed;
  }

  @Override
  public PodRole roleOf(ParseContext pod) {
    if (isScalingPod(pod)) {
      pod.warn(
          "ScalingPodIgnored",
          "Scaling pod "
              + pod.key()
              + " gets no node, and KAI shares no further GPU while it is pending;"
              + " turn KAI's node-scale-adjuster off with global.clusterAutoscaling=false.");
      return PodRole.PLACEHOLDER;
    }
    return isReservationPod(pod) ? PodRole.GPU_RESERVATION : PodRole.WORKLOAD;
  }

  @Override
  public boolean namesGroup(ParseContext pod) {
    return !pod.annotation(KaiAnnotations.POD_GROUP_NAME).isEmpty();
  }

  @Override
  public boolean preempts() {
    return true;
  }

  @Override
  public boolean pipelines() {
    return true;
  }

  @Override
  public boolean evaluatesTopologySpread() {
    return false;
  }

  @Override
  public PodConstraints adjust(Pod pod, PodConstraints constraints) {
    return KaiGpus.apply(pod, constraints);
  }

  /** KAI shares no GPU of a node in MIG mode, and with the mixed strategy gives none whole. */
  @Override
  public NodeSelector nodesFor(GpuRequest gpus) {
    if (gpus.devices() == 0) {
      return NodeSelector.ANY;
    }
    return NodeSelector.allOf(
        List.of(
            gpus.shareOf(0) == GpuRequest.WHOLE
                ? Selectors.requirement(
                    NodeInfo.MIG, LabelRequirement.Operator.NOT_IN, List.of("mixed"))
                : Selectors.absent(NodeInfo.MIG)));
  }

  @Override
  public Optional<String> schedulerMessage(String group, Lister lister) {
    return lister
        .find(KaiKinds.POD_GROUP, group)
        .map(KaiObjects.PodGroupInfo::schedulerMessage)
        .filter(message -> !message.isEmpty());
  }

  private static boolean isReservationPod(ParseContext pod) {
    return pod.label(KaiLabels.APP).equals(KaiDefaults.RESOURCE_RESERVATION)
        && (pod.namespace().equals(KaiDefaults.RESOURCE_RESERVATION)
            || !pod.label(KaiLabels.GPU_GROUP).isEmpty());
  }

  private static boolean isScalingPod(ParseContext pod) {
    return pod.label(KaiLabels.APP).equals("scaling-pod")
        && (pod.namespace().equals(KaiDefaults.SCALE_ADJUST)
            || !pod.label("shared-gpu-pod-name").isEmpty());
  }
}
