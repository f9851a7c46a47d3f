package io.nodekeel.kubernetes.internal.translate;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.nodekeel.api.cluster.LabelRequirement;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.kubernetes.internal.constraints.PodQuery;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.objects.DaemonSetInfo;
import io.nodekeel.kubernetes.internal.objects.GroupMembership;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.objects.PodTemplateInfo;
import io.nodekeel.kubernetes.internal.parse.ObjectParser;
import io.nodekeel.kubernetes.internal.source.Binding;
import io.nodekeel.kubernetes.internal.source.BindingApi;
import io.nodekeel.kubernetes.internal.source.GangSource;
import io.nodekeel.kubernetes.internal.source.PodGroupState;
import io.nodekeel.kubernetes.internal.source.RequestState;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Translates a pod, together with the objects that affect it, into the planner's model. */
public final class PodTranslator {
  /** A new node is ready sooner than a pod with more of its grace period left than this ends. */
  private static final Duration LONGEST_WAIT_FOR_ROOM =
      Duration.ofMinutes(5).plus(Drainability.TERMINATION_SLACK);

  private final ObjectParser parser;
  private final ViewMode mode;
  private final QueryIndex tags;
  private final QueryIndex preferenceTags;
  private final QueryIndex budgets;
  private final Function<PodInfo, PodGroupState> groups;
  private final Map<Kind<?>, String> unreadable;
  private final ClusterDrivers drivers;

  public PodTranslator(
      ObjectParser parser,
      ViewMode mode,
      QueryIndex tags,
      QueryIndex preferenceTags,
      QueryIndex budgets,
      Function<PodInfo, PodGroupState> groups,
      Map<Kind<?>, String> unreadable,
      ClusterDrivers drivers) {
    this.parser = parser;
    this.drivers = drivers;
    this.mode = mode;
    this.tags = tags;
    this.preferenceTags = preferenceTags;
    this.budgets = budgets;
    this.groups = groups;
    this.unreadable = unreadable;
  }

  /** Empty for a pod that has no claim to room. */
  public Optional<TranslatedPod> translate(
      PodInfo info,
      Optional<Binding> binding,
      boolean nominationHolds,
      Lister others,
      Instant now) {
    CheckedLister lister = new CheckedLister(others, unreadable);
    GroupMembership member = info.membership();
    PodGroupState group = member == null || member.group().isEmpty() ? null : groups.apply(info);
    NodeAssignment assignment = NodeAssignment.of(info, binding, nominationHolds, lister, now);
    String node = assignment.node();
    boolean undecided = node.isEmpty() && assignment.hindrance() == null && !isPending(info, group);
    if (undecided && (group == null || !mayBePipelined(info))) {
      return Optional.empty();
    }
    Optional<String> expendable =
        expendability(group == null ? info.priority() : group.priority().orElse(info.priority()));
    PodDraft draft = draft(info, group, expendable.isPresent(), lister);
    Pod.Builder pod =
        Pod.builder(info.id(), parser.share(draft.shape()))
            .namespace(info.namespace())
            .labels(info.labels())
            .createdAt(info.createdAt())
            .priority(info.priority())
            .spot(group == null ? info.demand().spot() : group.spotFor(info.demand().spot()))
            .scoring(parser.scoringOf(info))
            .mayPreempt(
                info.demand().preempts()
                    || (member != null
                        && group != null
                        && parser.sources().named(member.source()).preempts()))
            .preferences(info.preferences().all())
            .preferenceTags(preferenceTagsOf(info, lister));
    Optional.ofNullable(info.owner()).ifPresent(pod::owner);
    if (member != null && info.deletedAt() == null) {
      if (group != null) {
        group.applyTo(pod, info.id(), member.podSet());
      } else {
        member.queue().ifPresent(pod::queue);
      }
      info.constraints().gpuCharge().ifPresent(pod::gpuCharge);
    }
    if (node.isEmpty()) {
      lister
          .hold()
          .or(() -> Optional.ofNullable(assignment.hindrance()))
          .or(draft::hindrance)
          .or(() -> expendable)
          .ifPresent(pod::hinderedBecause);
      pod.scaleUpDelay(scaleUpDelay(info, group));
      Drainability.onceRunning(
              info,
              group,
              budgets.matching(info, lister).asList(),
              expendable.isPresent(),
              parser.evictionSettings())
          .map(parser::share)
          .ifPresent(pod::protectedBecause);

      schedulerMessage(info, lister).ifPresent(pod::schedulerMessage);
      pod.steerable(info.isSteerable());
      if (!info.steeredTo().isEmpty()) {
        pod.nominatedNode(info.steeredTo());
      }
      Optional.ofNullable(info.scheduledCondition().since()).ifPresent(pod::unschedulableSince);
      return Optional.of(
          new TranslatedPod(
              pod.build(),
              info.uid(),
              undecided ? TranslatedPod.UNDECIDED : node,
              ImmutableList.of(),
              null,
              null));
    }
    PodBudgets its =
        PodBudgets.of(info, parser.share(budgets.matching(info, lister).asList()), lister);
    Drainability drainability =
        Drainability.of(info, group, its, expendable.isPresent(), parser.evictionSettings(), now);
    drainability =
        lister
            .hold()
            .or(
                () ->
                    draft
                        .sharedClaim()
                        .filter(any -> !its.enforced().isEmpty())
                        .map(
                            claim ->
                                "its successor could start only once all pods of "
                                    + claim
                                    + " have gone, and a disruption budget would wait for it"))
            .map(drainability::heldBecause)
            .orElse(drainability);
    if (drainability.mobility() != Pod.Mobility.TERMINATING) {
      expendable.ifPresent(pod::hinderedBecause);
    } else if (drainability.until() == null
        || drainability.until().isAfter(now.plus(LONGEST_WAIT_FOR_ROOM))) {
      pod.hinderedBecause("its room is not about to be free");
    }
    drainability.applyTo(pod.disruptionBudgets(its.enforced()).allocations(draft.allocations()));
    ImmutableList<String> gpuGroups =
        binding
            .map(Binding::gpuGroups)
            .filter(groups -> !groups.isEmpty())
            .orElse(member == null ? ImmutableList.of() : member.gpuGroups());
    Instant until = assignment.until() != null ? assignment.until() : drainability.until();
    return Optional.of(
        new TranslatedPod(pod.build(), info.uid(), node, gpuGroups, info.deletedAt(), until));
  }

  /** The shape of the pod that a DaemonSet would put on a new node. */
  public PodShape daemon(DaemonSetInfo daemon, Lister lister) {
    return parser.share(
        DraRules.ofDaemon(daemon, lister, drivers).withTags(tags.matching(daemon, lister)));
  }

  /** Translates a template as a pending pod is, but in the group of its request. */
  StandIn standIn(RequestState.StandIns wanted, PodGroupState group, CheckedLister lister) {
    PodTemplateInfo template = wanted.template();
    PodInfo info = template.pod();
    int priority = group.priority().orElseGet(() -> template.priority(lister));
    PodDraft draft = draft(info, null, /* expendable= */ false, lister);
    if (!template.nodeName().isEmpty()) {
      draft.confineTo(
          NodeSelector.allOf(List.of(LabelRequirement.in(NodeLabels.NAME, template.nodeName()))));
    }
    if (wanted.count() > 1 && !info.resourceClaims().claims().isEmpty()) {
      draft.cannotEvaluate("a ResourceClaim that several pods would share");
    }
    Optional<GroupMembership> member = Optional.ofNullable(info.membership());
    member.ifPresent(
        each ->
            draft.confineTo(parser.sources().named(each.source()).nodesFor(draft.shape().gpus())));
    draft.confineTo(group.nodesFor(wanted.podSet()));
    group.hindranceFor(wanted.podSet()).ifPresent(draft::hinder);
    return new StandIn(
        parser.share(draft.shape()),
        priority,
        member.flatMap(GroupMembership::queue),
        info.constraints().gpuCharge(),
        draft.hindrance().or(() -> expendability(priority)),
        group.spotFor(info.demand().spot()),
        parser.scoringOf(info),
        Optional.ofNullable(info.evictionPolicy().forbidden()),
        info.preferences().all(),
        preferenceTagsOf(info, lister));
  }

  private ImmutableSet<String> preferenceTagsOf(PodInfo pod, Lister lister) {
    ImmutableSet<String> matching = preferenceTags.matching(pod, lister);
    return matching.isEmpty() ? matching : parser.share(matching);
  }

  private static Duration scaleUpDelay(PodInfo pod, @Nullable PodGroupState group) {
    Instant notBefore = group == null ? null : group.notBefore();
    return notBefore == null
        ? pod.demand().delay()
        : Comparators.max(pod.demand().delay(), Duration.between(pod.createdAt(), notBefore));
  }

  private Optional<String> expendability(int priority) {
    int cutoff = parser.expendablePriority();
    return priority < cutoff
        ? Optional.of(
            "its priority, " + priority + ", is below kubernetes.expendable-priority, " + cutoff)
        : Optional.empty();
  }

  private PodDraft draft(
      PodInfo info, @Nullable PodGroupState group, boolean expendable, CheckedLister lister) {

    PodDraft draft = new PodDraft(info.constraints().shape(), !expendable);
    Optional.ofNullable(info.demand().hindrance()).ifPresent(draft::hinder);
    draft.tag(tags.matching(info, lister));
    if (info.constraints().queries().stream().anyMatch(PodQuery::readsNamespaceLabels)
        && lister.find(Kinds.NAMESPACE, info.namespace()).isEmpty()) {
      draft.cannotEvaluate("a namespaceSelector, for which the Namespaces were not found");
    }
    VolumeRules.apply(info, draft, lister, drivers);
    DraRules.apply(info, draft, lister, drivers, parser::share);
    GroupMembership member = info.membership();
    if (member == null) {
      return draft;
    }
    GangSource source = parser.sources().named(member.source());
    if (info.awaitsNode()) {
      source.bindingApi().map(BindingApi::kind).ifPresent(lister::dependOn);
    }
    if (group != null) {
      source.groupKind().ifPresent(lister::dependOn);
      draft.confineTo(group.nodesFor(member.podSet()));
      draft.confineTo(source.nodesFor(draft.shape().gpus()));
      group.hindranceFor(member.podSet()).ifPresent(draft::hinder);
    } else if (member.queue().isPresent()) {
      source.queueKind().ifPresent(lister::dependOn);
    }
    return draft;
  }

  private Optional<String> schedulerMessage(PodInfo pod, Lister lister) {
    if (!pod.scheduledCondition().message().isEmpty()) {
      return Optional.of(pod.scheduledCondition().message());
    }
    return Optional.ofNullable(pod.membership())
        .flatMap(
            member ->
                parser.sources().named(member.source()).schedulerMessage(member.group(), lister));
  }

  private boolean mayBePipelined(PodInfo pod) {
    GroupMembership member = pod.membership();
    return member != null
        && pod.awaitsNode()
        && !pod.evictionPolicy().nodeBound()
        && parser.sources().named(member.source()).pipelines();
  }

  private boolean isPending(PodInfo pod, @Nullable PodGroupState group) {
    if (pod.deletedAt() != null || pod.evictionPolicy().nodeBound()) {
      return false;
    }
    return switch (pod.stage()) {
      case UNSCHEDULABLE -> true;
      case NOT_ATTEMPTED -> mode == ViewMode.REPORT || (group != null && group.unschedulable());
      case GATED, BOUND -> false;
    };
  }
}
