package io.nodekeel.kubernetes.internal.kai;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Strings.nullToEmpty;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.primitives.Ints;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.nodekeel.api.cluster.Queue;
import io.nodekeel.api.cluster.Quota;
import io.nodekeel.kubernetes.internal.ObjectWarning;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import io.nodekeel.kubernetes.internal.objects.GangAnnotations;
import io.nodekeel.kubernetes.internal.objects.ScheduledCondition;
import io.nodekeel.kubernetes.internal.source.Binding;
import io.nodekeel.kubernetes.internal.source.QueueInfo;
import io.nodekeel.scheduling.constants.KaiDefaults;
import io.nodekeel.scheduling.constants.KaiLabels;
import io.nodekeel.scheduling.constants.KaiResources;
import io.nodekeel.scheduling.model.binding.BindPhase;
import io.nodekeel.scheduling.model.binding.BindRequest;
import io.nodekeel.scheduling.model.binding.BindRequestSpec;
import io.nodekeel.scheduling.model.podgroup.PodGroup;
import io.nodekeel.scheduling.model.podgroup.PodGroupSpec;
import io.nodekeel.scheduling.model.podgroup.PodGroupStatus;
import io.nodekeel.scheduling.model.podgroup.SchedulingCondition;
import io.nodekeel.scheduling.model.queue.QueueShare;
import io.nodekeel.scheduling.model.topology.Topology;
import io.nodekeel.scheduling.model.topology.TopologySpec;
import io.nodekeel.scheduling.predict.QueueResource;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The summaries of KAI's objects. Absent text is empty, as is the name of the default node pool.
 */
public final class KaiObjects {
  private KaiObjects() {}

  /**
   * A PodGroup.
   *
   * @param marked whether it says that it is unschedulable, where its pods are not told
   * @param refusedInPool whether KAI last found it unschedulable in the node pool that it is in now
   * @param schedulerMessage why KAI last found it unschedulable
   * @param flaw why it cannot be understood
   */
  public record PodGroupInfo(
      PodGroupSpec spec,
      String pool,
      GangAnnotations gangAnnotations,
      boolean marked,
      boolean refusedInPool,
      String schedulerMessage,
      @Nullable String flaw)
      implements ObjectInfo {
    static PodGroupInfo read(PodGroup group, ParseContext context) {
      // Throws if the subgroups form no tree.
      var unused = io.nodekeel.scheduling.predict.Gang.of(group, List.of());
      Optional<SchedulingCondition> refusal =
          Optional.ofNullable(group.getStatus())
              .flatMap(PodGroupStatus::latestSchedulingCondition)
              .filter(
                  condition ->
                      SchedulingCondition.UNSCHEDULABLE_ON_NODE_POOL.equals(condition.getType()));
      String pool = context.label(KaiLabels.NODE_POOL);
      return context.share(
          new PodGroupInfo(
              group.specOrEmpty(),
              pool,
              GangAnnotations.read(context),
              Boolean.FALSE.equals(group.specOrEmpty().getMarkUnschedulable())
                  && refusal.isPresent(),
              refusal
                  .map(SchedulingCondition::getNodePool)
                  .filter((pool.isEmpty() ? KaiDefaults.NODE_POOL : pool)::equals)
                  .isPresent(),
              ScheduledCondition.quote(refusal.map(PodGroupInfo::messageOf).orElse(""), context),
              null));
    }

    /** KAI has deprecated the condition's own message in favour of those of its reasons. */
    private static String messageOf(SchedulingCondition condition) {
      String ofReasons =
          condition.getReasons().stream()
              .map(reason -> nullToEmpty(reason.getMessage()))
              .collect(joining(" "));
      return ofReasons.isBlank() ? nullToEmpty(condition.getMessage()) : ofReasons;
    }

    static PodGroupInfo unreadable(
        GenericKubernetesResource object, String flaw, ParseContext context) {
      return new PodGroupInfo(
          PodGroupSpec.builder().build(), "", GangAnnotations.NONE, false, false, "", flaw);
    }
  }

  /** A Queue. {@code weight} is that of its GPUs. */
  public record KaiQueueInfo(
      String name,
      String uid,
      String parent,
      String pool,
      Quota limit,
      Quota quota,
      double weight,
      int priority)
      implements QueueInfo {
    private static final double BYTES_PER_MEGABYTE = 1e6;

    static KaiQueueInfo read(io.nodekeel.scheduling.model.queue.Queue queue, ParseContext context) {
      QueueShare cpu = QueueResource.CPU.shareOf(queue);
      QueueShare memory = QueueResource.MEMORY.shareOf(queue);
      QueueShare gpu = QueueResource.GPU.shareOf(queue);
      return new KaiQueueInfo(
          context.key(),
          context.uid(),
          nullToEmpty(queue.specOrEmpty().getParentQueue()),
          context.label(KaiLabels.NODE_POOL),
          bounds(cpu.getLimit(), memory.getLimit(), gpu.getLimit()),
          bounds(cpu.getQuota(), memory.getQuota(), gpu.getQuota()),
          weight(gpu.getOverQuotaWeight()),
          Ints.saturatedCast(
              requireNonNullElse(
                  queue.specOrEmpty().getPriority(), (long) KaiDefaults.QUEUE_PRIORITY)));
    }

    /** Its parent, so that a queue's children can be found. */
    @Override
    public List<String> indexKeys() {
      return parent.isEmpty() ? List.of() : List.of(parent);
    }

    @Override
    public ObjectWarning cycleWarning() {
      return new ObjectWarning(
          KaiKinds.QUEUE.reference(name, uid),
          "Malformed",
          "Queue " + name + " is malformed: its parentQueue leads back to it, in a cycle.");
    }

    @Override
    public Queue toQueue() {
      Queue queue =
          Queue.named(name)
              .withLimit(limit)
              .withNonPreemptibleLimit(quota)
              .withFairShare(quota, weight, priority);
      return parent.isEmpty() ? queue : queue.withParent(parent);
    }

    /** Any negative amount of memory is no bound. Of the others, only -1 is. */
    private static Quota bounds(double cpu, double megabytes, double gpus) {
      return new Quota(
          bound(cpu),
          megabytes < 0 ? Double.POSITIVE_INFINITY : megabytes * BYTES_PER_MEGABYTE,
          bound(gpus));
    }

    private static double weight(double stated) {
      return stated > 0 ? Math.min(stated, Float.MAX_VALUE) : 0;
    }

    private static double bound(double stated) {
      return stated == KaiResources.UNLIMITED ? Double.POSITIVE_INFINITY : Math.max(0, stated);
    }
  }

  /** A Topology. */
  public record TopologyInfo(TopologySpec spec) implements ObjectInfo {
    static TopologyInfo read(Topology topology, ParseContext context) {
      checkArgument(
          topology.specOrEmpty().getLevels().stream()
              .noneMatch(level -> level.getNodeLabel().isEmpty()),
          "a level has no nodeLabel");
      return new TopologyInfo(topology.specOrEmpty());
    }
  }

  /** Returns null for a request that has failed for good. */
  static @Nullable Binding readBinding(BindRequest request, ParseContext context) {
    if (request.hasFailedForGood()) {
      return null;
    }
    BindRequestSpec spec = request.specOrEmpty();
    return new Binding(
        KaiSource.NAME,
        KaiKinds.BIND_REQUEST.name(),
        context.sibling(nullToEmpty(spec.getPodName())),
        request.getMetadata().getOwnerReferences().stream()
            .filter(owner -> "Pod".equals(owner.getKind()))
            .map(owner -> nullToEmpty(owner.getUid()))
            .findFirst()
            .orElse(""),
        context.text(spec.getSelectedNode()),
        spec.gpuGroups().stream()
            .map(group -> nullToEmpty(group.getId()))
            .collect(toImmutableList()),
        BindPhase.SUCCEEDED.equals(request.statusOrEmpty().getPhase()),
        ParseContext.time(request.getMetadata().getCreationTimestamp()).orElse(null));
  }
}
