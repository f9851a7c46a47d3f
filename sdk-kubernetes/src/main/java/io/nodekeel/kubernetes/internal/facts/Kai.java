package io.nodekeel.kubernetes.internal.facts;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Strings.nullToEmpty;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.scheduling.v1.PriorityClass;
import io.nodekeel.api.cluster.Queue;
import io.nodekeel.api.cluster.Quota;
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
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The facts of KAI's kinds. Absent text is empty, as is the name of the default node pool. */
public final class Kai {
  private Kai() {}

  /**
   * A PodGroup.
   *
   * @param marked whether it says that it is unschedulable, where its pods are not told
   * @param schedulerMessage why KAI last found it unschedulable
   * @param flaw why it cannot be understood
   */
  public record Group(
      PodGroupSpec spec,
      String pool,
      GangWishes wishes,
      boolean marked,
      String schedulerMessage,
      @Nullable String flaw)
      implements Facts {
    static Group read(PodGroup group, Reading reading) {
      // Throws if the subgroups form no tree.
      var unused = io.nodekeel.scheduling.predict.Gang.of(group, List.of());
      Optional<SchedulingCondition> refusal =
          Optional.ofNullable(group.getStatus())
              .flatMap(PodGroupStatus::latestSchedulingCondition)
              .filter(
                  condition ->
                      SchedulingCondition.UNSCHEDULABLE_ON_NODE_POOL.equals(condition.getType()));
      return reading.share(
          new Group(
              group.specOrEmpty(),
              reading.label(KaiLabels.NODE_POOL),
              GangWishes.read(reading),
              Boolean.FALSE.equals(group.specOrEmpty().getMarkUnschedulable())
                  && refusal.isPresent(),
              Verdict.quote(refusal.map(Group::messageOf).orElse(""), reading),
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

    static Group unreadable(GenericKubernetesResource object, String flaw, Reading reading) {
      return new Group(PodGroupSpec.builder().build(), "", GangWishes.NONE, false, "", flaw);
    }
  }

  /** A Queue. */
  public record Limits(
      String name, String uid, String parent, String pool, Quota limit, Quota quota)
      implements Facts {
    private static final double BYTES_PER_MEGABYTE = 1e6;

    static Limits read(io.nodekeel.scheduling.model.queue.Queue queue, Reading reading) {
      QueueShare cpu = QueueResource.CPU.shareOf(queue);
      QueueShare memory = QueueResource.MEMORY.shareOf(queue);
      QueueShare gpu = QueueResource.GPU.shareOf(queue);
      return new Limits(
          reading.key(),
          reading.uid(),
          nullToEmpty(queue.specOrEmpty().getParentQueue()),
          reading.label(KaiLabels.NODE_POOL),
          bounds(cpu.getLimit(), memory.getLimit(), gpu.getLimit()),
          bounds(cpu.getQuota(), memory.getQuota(), gpu.getQuota()));
    }

    /** Its parent, so that a queue's children can be found. */
    @Override
    public List<String> headings() {
      return parent.isEmpty() ? List.of() : List.of(parent);
    }

    public Queue toQueue() {
      Queue queue = Queue.named(name).withLimit(limit).withNonPreemptibleLimit(quota);
      return parent.isEmpty() ? queue : queue.withParent(parent);
    }

    /** Any negative amount of memory is no bound. Of the others, only -1 is. */
    private static Quota bounds(double cpu, double megabytes, double gpus) {
      return new Quota(
          bound(cpu),
          megabytes < 0 ? Double.POSITIVE_INFINITY : megabytes * BYTES_PER_MEGABYTE,
          bound(gpus));
    }

    private static double bound(double stated) {
      return stated == KaiResources.UNLIMITED ? Double.POSITIVE_INFINITY : Math.max(0, stated);
    }
  }

  /** A Topology. */
  public record Levels(TopologySpec spec) implements Facts {
    static Levels read(Topology topology, Reading reading) {
      checkArgument(
          topology.specOrEmpty().getLevels().stream()
              .noneMatch(level -> level.getNodeLabel().isEmpty()),
          "a level has no nodeLabel");
      return new Levels(topology.specOrEmpty());
    }
  }

  /** A PriorityClass, from which a PodGroup takes its priority. */
  public record Priority(int value, boolean globalDefault) implements Facts {
    public static final String DEFAULT = "default";

    static Priority read(PriorityClass priorityClass, Reading reading) {
      return new Priority(
          requireNonNullElse(priorityClass.getValue(), 0),
          Boolean.TRUE.equals(priorityClass.getGlobalDefault()));
    }

    @Override
    public List<String> headings() {
      return globalDefault ? List.of(DEFAULT) : List.of();
    }
  }

  /**
   * A BindRequest that has not failed for good.
   *
   * @param createdAt null if that is not known
   */
  public record Binding(
      String podId,
      String podUid,
      String node,
      ImmutableList<String> gpuGroups,
      boolean done,
      @Nullable Instant createdAt)
      implements Facts {
    static @Nullable Binding read(BindRequest request, Reading reading) {
      if (request.hasFailedForGood()) {
        return null;
      }
      BindRequestSpec spec = request.specOrEmpty();
      return new Binding(
          reading.sibling(nullToEmpty(spec.getPodName())),
          request.getMetadata().getOwnerReferences().stream()
              .filter(owner -> "Pod".equals(owner.getKind()))
              .map(owner -> nullToEmpty(owner.getUid()))
              .findFirst()
              .orElse(""),
          reading.text(spec.getSelectedNode()),
          spec.gpuGroups().stream()
              .map(group -> nullToEmpty(group.getId()))
              .collect(toImmutableList()),
          BindPhase.SUCCEEDED.equals(request.statusOrEmpty().getPhase()),
          Reading.time(request.getMetadata().getCreationTimestamp()).orElse(null));
    }

    /** The request for this pod, and not for an earlier one of its name. */
    public static Optional<Binding> of(PodFacts pod, Lookup lookup) {
      return lookup.under(Kind.BIND_REQUEST, pod.id()).stream()
          .filter(binding -> binding.isFor(pod))
          .findFirst();
    }

    public static String underWayTo(String node) {
      return "node " + node;
    }

    public boolean isFor(PodFacts pod) {
      return podId.equals(pod.id()) && (podUid.isEmpty() || podUid.equals(pod.uid()));
    }

    @Override
    public List<String> headings() {
      return done ? List.of(podId) : List.of(podId, underWayTo(node));
    }
  }
}
