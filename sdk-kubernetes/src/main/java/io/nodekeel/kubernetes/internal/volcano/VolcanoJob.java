package io.nodekeel.kubernetes.internal.volcano;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Comparator.comparing;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpecBuilder;
import io.nodekeel.api.cluster.CapacityRequest;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.kubernetes.internal.kind.Fields;
import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import io.nodekeel.kubernetes.internal.objects.GangAnnotations;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.objects.PodTemplateInfo;
import io.nodekeel.kubernetes.internal.source.PodGroupState;
import io.nodekeel.kubernetes.internal.source.RequestSource;
import io.nodekeel.kubernetes.internal.source.RequestState;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A Volcano Job that is pending. Its controller creates no pod until its PodGroup is admitted, and
 * the default configuration admits none that the present cluster is too small for.
 *
 * @param uid empty if no API server has stored it
 * @param seen whether its controller has given it a status
 * @param group the PodGroup that its controller makes of it
 */
record VolcanoJob(
    String uid, Instant createdAt, boolean seen, VolcanoGroup group, ImmutableList<Task> tasks)
    implements ObjectInfo {
  record Task(String name, int replicas, int minimum, PodTemplateInfo template) {}

  /** Returns null for a Job that is past waiting. */
  static @Nullable VolcanoJob read(
      Fields job, RequestSource.TemplateParser templates, ParseContext context) {
    String phase = job.get("status").get("state").get("phase").text();
    if (context.isTerminating() || !(phase.isEmpty() || phase.equals("Pending"))) {
      return null;
    }
    Fields spec = job.get("spec");
    Map<String, Task> tasks = new LinkedHashMap<>();
    boolean hardTopology = VolcanoGroup.hasHardTopology(spec);
    for (Fields each : spec.get("tasks").items()) {
      Task task = readTask(each, tasks.size(), templates, context);
      checkArgument(tasks.put(task.name, task) == null, "two tasks are named %s", task.name);
      hardTopology |= VolcanoGroup.hasHardTopology(each.get("partitionPolicy"));
    }
    int stated = spec.get("minAvailable").count(0);
    int minimum =
        stated > 0 ? stated : tasks.values().stream().map(Task::minimum).reduce(0, Math::addExact);
    return new VolcanoJob(
        context.uid(),
        context.createdAt(),
        !phase.isEmpty(),
        new VolcanoGroup(
            minimum,
            VolcanoGroup.honoured(
                ImmutableMap.copyOf(Maps.transformValues(tasks, Task::minimum)), minimum),
            ImmutableList.of(),
            VolcanoGroup.queueOf(spec),
            spec.get("priorityClassName").text(),
            hardTopology,
            /* admitted= */ false,
            /* succeeded= */ 0,
            GangAnnotations.read(context)),
        ImmutableList.copyOf(tasks.values()));
  }

  /**
   * Room for its minimum, while it is not admitted and has no pods. Further pods follow as they are
   * created.
   */
  Optional<RequestState> request(String key, Lister lister) {
    // Older releases name the PodGroup without the UID.
    String current = key + "-" + uid;
    String groupKey =
        lister.find(VolcanoKinds.POD_GROUP, current).isEmpty()
                && lister.find(VolcanoKinds.POD_GROUP, key).isPresent()
            ? key
            : current;
    boolean waits =
        lister
            .find(VolcanoKinds.POD_GROUP, groupKey)
            .map(object -> object.spec() != null && !object.spec().admitted())
            .orElse(seen || uid.isEmpty());
    if (!waits
        || group.minMember() == 0
        || !lister.byIndex(Kinds.POD, PodInfo.inGroup(VolcanoSource.NAME, groupKey)).isEmpty()) {
      return Optional.empty();
    }
    String id = RequestState.idOf(VolcanoKinds.JOB, key);
    List<RequestState.StandIns> standIns = minimum(lister);
    if (standIns.stream().mapToInt(RequestState.StandIns::count).sum() < group.minMember()) {
      return Optional.of(
          RequestState.held(
              id,
              CapacityRequest.Kind.PROVISION,
              createdAt,
              "its minAvailable is more than its tasks have replicas"));
    }
    GangAnnotations annotations =
        group
            .annotations()
            .over(
                tasks.stream()
                    .map(task -> task.template.pod().membership())
                    .map(member -> member == null ? GangAnnotations.NONE : member.annotations())
                    .toList());
    PodGroupState.Builder state =
        group
            .configure(PodGroupState.builder(), annotations, lister)
            .podSets(Lists.transform(standIns, RequestState.StandIns::podSet));
    if (group.minMember() > 1) {
      Gang.Builder gang = annotations.gang(VolcanoSource.gangId(groupKey));
      standIns.forEach(each -> gang.requiredSet(each.podSet(), each.count()));
      state.gang(gang.build());
    }
    return Optional.of(RequestState.provision(id, createdAt, standIns, state.build()));
  }

  /**
   * The pods that its controller adds up as {@code minResources}: each task's minimum, then the
   * rest by priority.
   */
  private List<RequestState.StandIns> minimum(Lister lister) {
    int rest =
        group.minMember()
            - group.minTaskMember().values().stream().mapToInt(Integer::intValue).sum();
    List<RequestState.StandIns> standIns = new ArrayList<>();
    for (Task task :
        ImmutableList.sortedCopyOf(
            comparing((Task each) -> each.template.priority(lister)).reversed(), tasks)) {
      int own = group.minTaskMember().getOrDefault(task.name, 0);
      int more = Math.min(rest, task.replicas - own);
      rest -= more;
      if (own + more > 0) {
        standIns.add(new RequestState.StandIns(task.name, task.template, own + more));
      }
    }
    return standIns;
  }

  /** Fills in what admission would. */
  private static Task readTask(
      Fields task, int index, RequestSource.TemplateParser templates, ParseContext context) {
    String name = task.get("name").text();
    int replicas = task.get("replicas").count(0);
    Fields partitions = task.get("partitionPolicy");
    int inPartitions =
        Math.multiplyExact(
            partitions.get("minPartitions").count(0), partitions.get("partitionSize").count(0));
    int minimum = task.get("minAvailable").count(inPartitions > 0 ? inPartitions : replicas);
    checkArgument(minimum <= replicas, "the minimum of task %s is more than its replicas", name);
    // With the annotation it is read as a pod of Volcano, as its pods will be.
    PodTemplateSpec template =
        new PodTemplateSpecBuilder(task.get("template").convert(PodTemplateSpec.class))
            .editOrNewMetadata()
            .addToAnnotations(VolcanoSource.GROUP_ANNOTATION, "job")
            .endMetadata()
            .editOrNewSpec()
            .withSchedulerName("volcano")
            .endSpec()
            .build();
    return new Task(
        name.isEmpty() ? "default" + index : name,
        replicas,
        minimum,
        templates.parse(template, context));
  }
}
