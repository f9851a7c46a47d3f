package io.nodekeel.kubernetes.internal.volcano;

import com.google.common.collect.ImmutableList;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSchedulingGate;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.kind.KindParser;
import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import io.nodekeel.kubernetes.internal.objects.GangAnnotations;
import io.nodekeel.kubernetes.internal.objects.GroupMembership;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.objects.ScheduledCondition;
import io.nodekeel.kubernetes.internal.objects.Schedulers;
import io.nodekeel.kubernetes.internal.source.GangSource;
import io.nodekeel.kubernetes.internal.source.GroupObject;
import io.nodekeel.kubernetes.internal.source.Member;
import io.nodekeel.kubernetes.internal.source.Members;
import io.nodekeel.kubernetes.internal.source.PodGroupState;
import io.nodekeel.kubernetes.internal.source.QueueInfo;
import io.nodekeel.kubernetes.internal.source.ReducedGangs;
import io.nodekeel.kubernetes.internal.source.RequestSource;
import io.nodekeel.kubernetes.internal.source.RequestState;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The gangs, queues and waiting Jobs of Volcano. A gang's pod sets are its tasks. */
public final class VolcanoSource implements GangSource, RequestSource {
  public static final Factory FACTORY =
      new Factory(ImmutableList.of(), settings -> new VolcanoSource());

  static final String NAME = "Volcano";
  static final String GROUP_ANNOTATION = "scheduling.k8s.io/group-name";

  private static final String TASK = "volcano.sh/task-spec";
  private static final String QUEUE_GATE = "scheduling.volcano.sh/queue-allocation-gate";

  private VolcanoSource() {}

  static String gangId(String group) {
    return "volcano:" + group;
  }

  @Override
  public String name() {
    return NAME;
  }

  /** Volcano may have any name, and gives each of its pods a group. */
  @Override
  public boolean claims(PodSpec spec, ParseContext pod) {
    return !pod.annotation(GROUP_ANNOTATION).isEmpty() && !Schedulers.isDefault(spec);
  }

  @Override
  public GroupMembership membershipOf(Pod pod, GangAnnotations annotations, ParseContext context) {
    String task =
        context.annotation(TASK).isEmpty() ? context.label(TASK) : context.annotation(TASK);
    return context.share(
        new Member(
            NAME,
            context.sibling(context.annotation(GROUP_ANNOTATION)),
            task.isEmpty() ? Gang.DEFAULT_POD_SET : task,
            annotations));
  }

  /**
   * A pod marked {@code Schedulable} waits for the rest of its gang. The queue's gate is lifted
   * only if the pod fits the queue's share of the present cluster, so such a pod may be waiting for
   * a node too; the planner itself keeps to the capability.
   */
  @Override
  public boolean waitsForRoom(PodSpec spec, PodStatus status, ParseContext pod) {
    List<PodSchedulingGate> gates = spec.getSchedulingGates();
    return gates.isEmpty()
        ? ScheduledCondition.hasReason(status, "Schedulable")
        : pod.annotation(QUEUE_GATE).equals("true")
            && gates.stream().allMatch(gate -> QUEUE_GATE.equals(gate.getName()));
  }

  @Override
  public PodGroupState resolve(String group, List<PodInfo> members, Lister lister) {
    return GroupObject.resolve(
        VolcanoKinds.POD_GROUP,
        group,
        lister,
        spec -> stateOf(group, spec, Members.among(members), lister));
  }

  @Override
  public List<KindParser<?>> kinds() {
    return List.of(
        GroupObject.parser(VolcanoKinds.POD_GROUP, VolcanoGroup::read),
        KindParser.ofFields(VolcanoKinds.QUEUE, VolcanoQueue::read));
  }

  @Override
  public Optional<Kind<?>> groupKind() {
    return Optional.of(VolcanoKinds.POD_GROUP);
  }

  @Override
  public Optional<Kind<? extends QueueInfo>> queueKind() {
    return Optional.of(VolcanoKinds.QUEUE);
  }

  @Override
  public Map<Kind<?>, String> kindsNeededBy(DumpContents dump) {
    Map<Kind<?>, String> needed = new LinkedHashMap<>();
    if (dump.any(VolcanoKinds.POD_GROUP, group -> true)
        || dump.any(VolcanoKinds.JOB, job -> true)) {
      needed.put(VolcanoKinds.QUEUE, "Volcano's pods are neither bought for nor moved");
    }
    if (dump.any(
        VolcanoKinds.POD_GROUP, group -> group.spec() != null && !group.spec().admitted())) {
      needed.put(VolcanoKinds.JOB, "nothing is bought for Volcano Jobs that have no pods yet");
    }
    return needed;
  }

  @Override
  public Kind<?> requestKind() {
    return VolcanoKinds.JOB;
  }

  @Override
  public List<KindParser<?>> requestParsers(TemplateParser templates) {
    return List.of(
        KindParser.ofFields(
            VolcanoKinds.JOB, (job, context) -> VolcanoJob.read(job, templates, context)));
  }

  @Override
  public Optional<RequestState> request(String key, Lister lister, Instant now) {
    return lister.find(VolcanoKinds.JOB, key).flatMap(job -> job.request(key, lister));
  }

  private static PodGroupState stateOf(
      String key, VolcanoGroup group, Members members, Lister lister) {
    TaskMinimums minimums = new TaskMinimums(group, members);
    Map<String, Integer> byTask = minimums.byTask();
    GangAnnotations annotations = members.annotations(group.annotations());
    PodGroupState.Builder state = group.size() > 1 ? members.state() : PodGroupState.builder();
    minimums.shortfall().ifPresent(lack -> state.hindrance("its PodGroup " + key + " " + lack));
    if (group.size() > 1) {
      Gang.Builder gang = annotations.gang(gangId(key));
      byTask.forEach(gang::requiredSet);
      if (!byTask.isEmpty()) {
        state.gang(ReducedGangs.build(gang, group.size()));
      }
    }
    return group.configure(state.podSets(byTask.keySet()), annotations, lister).build();
  }
}
