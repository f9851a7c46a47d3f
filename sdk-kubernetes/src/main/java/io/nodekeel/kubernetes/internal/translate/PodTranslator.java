package io.nodekeel.kubernetes.internal.translate;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.kubernetes.internal.facts.FactReader;
import io.nodekeel.kubernetes.internal.facts.Kai;
import io.nodekeel.kubernetes.internal.facts.Kind;
import io.nodekeel.kubernetes.internal.facts.Lookup;
import io.nodekeel.kubernetes.internal.facts.PodFacts;
import io.nodekeel.kubernetes.internal.facts.PodQuery;
import io.nodekeel.kubernetes.internal.kai.Job;
import io.nodekeel.scheduling.constants.KaiLabels;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Joins a pod's facts with those of the objects that bear on it. */
final class PodTranslator {
  private final FactReader reader;
  private final Audience audience;
  private final QueryIndex tags;
  private final QueryIndex budgets;
  private final Function<String, Job> jobs;
  private final Map<Kind<?>, String> unreadable;

  PodTranslator(
      FactReader reader,
      Audience audience,
      QueryIndex tags,
      QueryIndex budgets,
      Function<String, Job> jobs,
      Map<Kind<?>, String> unreadable) {
    this.reader = reader;
    this.audience = audience;
    this.tags = tags;
    this.budgets = budgets;
    this.jobs = jobs;
    this.unreadable = unreadable;
  }

  /** Empty for a pod that neither holds room nor waits for it. */
  Optional<Translated> translate(
      PodFacts facts,
      Optional<Kai.Binding> binding,
      boolean nominationHolds,
      Lookup others,
      Instant now) {
    CheckedLookup lookup = new CheckedLookup(others, unreadable);
    PodFacts.Member member = facts.kai();
    Job job = member == null || member.group().isEmpty() ? null : jobs.apply(member.group());
    Assignment assignment = Assignment.of(facts, binding, nominationHolds, lookup, now);
    String node = assignment.node();
    if (node.isEmpty() && assignment.hindrance() == null && !isPending(facts, job)) {
      return Optional.empty();
    }
    Optional<String> expendable = expendability(job == null ? facts.priority() : job.priority());
    Draft draft = draft(facts, job, !node.isEmpty(), expendable.isPresent(), lookup);
    Pod.Builder pod =
        Pod.builder(facts.id(), reader.share(draft.shape()))
            .createdAt(facts.createdAt())
            .priority(facts.priority());
    if (member != null && facts.deletedAt() == null) {
      if (job != null) {
        job.enrol(pod, facts.id(), member.leaf());
      } else {
        Optional.ofNullable(facts.labels().get(KaiLabels.QUEUE)).ifPresent(pod::queue);
      }
      facts.needs().gpuCharge().ifPresent(pod::gpuCharge);
    }
    if (node.isEmpty()) {
      lookup
          .hold()
          .or(() -> Optional.ofNullable(assignment.hindrance()))
          .or(draft::hindrance)
          .or(() -> expendable)
          .ifPresent(pod::hinderedBecause);
      pod.scaleUpDelay(facts.demand().delay());
      schedulerMessage(facts, lookup).ifPresent(pod::schedulerMessage);
      Optional.ofNullable(facts.verdict().since()).ifPresent(pod::unschedulableSince);
      return Optional.of(
          new Translated(pod.build(), facts.uid(), node, ImmutableList.of(), null, null));
    }
    Budgets its = Budgets.of(facts, reader.share(budgets.matching(facts, lookup).asList()), lookup);
    Standing standing = Standing.of(facts, job, its, expendable.isPresent(), now);
    standing = lookup.hold().map(standing::heldBecause).orElse(standing);
    expendable.ifPresent(pod::hinderedBecause);
    standing.applyTo(pod.disruptionBudgets(its.enforced()));
    ImmutableList<String> gpuGroups =
        binding
            .map(Kai.Binding::gpuGroups)
            .filter(groups -> !groups.isEmpty())
            .orElse(member == null ? ImmutableList.of() : member.gpuGroups());
    Instant until = assignment.until() != null ? assignment.until() : standing.until();
    return Optional.of(
        new Translated(pod.build(), facts.uid(), node, gpuGroups, facts.deletedAt(), until));
  }

  private Optional<String> expendability(int priority) {
    int cutoff = reader.conventions().expendablePriority();
    return priority < cutoff
        ? Optional.of(
            "its priority, " + priority + ", is below kubernetes.expendable-priority, " + cutoff)
        : Optional.empty();
  }

  private Draft draft(
      PodFacts facts, @Nullable Job job, boolean placed, boolean expendable, CheckedLookup lookup) {
    Draft draft = new Draft(facts.needs().shape(), !expendable);
    Optional.ofNullable(facts.demand().hindrance()).ifPresent(draft::hinder);
    draft.tag(tags.matching(facts, lookup));
    if (facts.needs().queries().stream().anyMatch(PodQuery::readsNamespaceLabels)
        && lookup.find(Kind.NAMESPACE, facts.namespace()).isEmpty()) {
      draft.cannotEvaluate("a namespaceSelector, for which the Namespaces were not found");
    }
    VolumeRules.apply(facts, draft, lookup);
    DraRules.apply(facts, placed, draft, lookup);
    if (facts.awaitsKai()) {
      lookup.dependOn(Kind.BIND_REQUEST);
    }
    if (job == null && facts.kai() != null && facts.labels().containsKey(KaiLabels.QUEUE)) {
      lookup.dependOn(Kind.QUEUE);
    }
    if (job != null) {
      lookup.dependOn(Kind.POD_GROUP);
      String leaf = requireNonNull(facts.kai()).leaf();
      draft.confineTo(job.nodesFor(leaf, draft.shape().gpus()));
      job.hindranceFor(leaf).ifPresent(draft::hinder);
    }
    return draft;
  }

  private static Optional<String> schedulerMessage(PodFacts pod, Lookup lookup) {
    if (!pod.verdict().message().isEmpty()) {
      return Optional.of(pod.verdict().message());
    }
    return Optional.ofNullable(pod.kai())
        .flatMap(member -> lookup.find(Kind.POD_GROUP, member.group()))
        .map(Kai.Group::schedulerMessage)
        .filter(message -> !message.isEmpty());
  }

  private boolean isPending(PodFacts pod, @Nullable Job job) {
    if (pod.deletedAt() != null || pod.tenure().nodeBound()) {
      return false;
    }
    return switch (pod.stage()) {
      case UNSCHEDULABLE -> true;
      case UNJUDGED -> audience == Audience.REPORT || (job != null && job.marked());
      case GATED, BOUND -> false;
    };
  }
}
