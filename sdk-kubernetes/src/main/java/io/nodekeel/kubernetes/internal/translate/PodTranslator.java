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

  PodTranslator(
      FactReader reader,
      Audience audience,
      QueryIndex tags,
      QueryIndex budgets,
      Function<String, Job> jobs) {
    this.reader = reader;
    this.audience = audience;
    this.tags = tags;
    this.budgets = budgets;
    this.jobs = jobs;
  }

  /** Empty for a pod that neither holds room nor waits for it. */
  Optional<Translated> translate(
      PodFacts facts, Optional<Kai.Binding> binding, Lookup lookup, Instant now) {
    PodFacts.Member member = facts.kai();
    Job job = member == null || member.group().isEmpty() ? null : jobs.apply(member.group());
    String node = nodeOf(facts, binding, lookup);
    if (node.isEmpty() && !isPending(facts, job)) {
      return Optional.empty();
    }
    Draft draft = draft(facts, job, !node.isEmpty(), lookup);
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
    int priority = job == null ? facts.priority() : job.priority();
    int cutoff = reader.conventions().expendablePriority();
    Optional<String> expendable =
        priority < cutoff
            ? Optional.of(
                "its priority, "
                    + priority
                    + ", is below kubernetes.expendable-priority, "
                    + cutoff)
            : Optional.empty();
    if (node.isEmpty()) {
      expendable.ifPresent(draft::hinder);
      draft.hindrance().ifPresent(pod::hinderedBecause);
      pod.scaleUpDelay(facts.demand().delay());
      schedulerMessage(facts, lookup).ifPresent(pod::schedulerMessage);
      Optional.ofNullable(facts.verdict().since()).ifPresent(pod::unschedulableSince);
      return Optional.of(new Translated(pod.build(), facts.uid(), node, ImmutableList.of(), null));
    }
    ImmutableList<String> covering = reader.share(budgets.matching(facts, lookup).asList());
    Standing standing = Standing.of(facts, job, covering, now);
    expendable.ifPresent(pod::hinderedBecause);
    standing.applyTo(pod.disruptionBudgets(covering));
    ImmutableList<String> gpuGroups =
        binding
            .map(Kai.Binding::gpuGroups)
            .filter(groups -> !groups.isEmpty())
            .orElse(member == null ? ImmutableList.of() : member.gpuGroups());
    return Optional.of(new Translated(pod.build(), facts.uid(), node, gpuGroups, standing.until()));
  }

  private Draft draft(PodFacts facts, @Nullable Job job, boolean placed, Lookup lookup) {
    Draft draft = new Draft(facts.needs().shape());
    Optional.ofNullable(facts.demand().hindrance()).ifPresent(draft::hinder);
    draft.tag(tags.matching(facts, lookup));
    if (facts.needs().queries().stream().anyMatch(PodQuery::readsNamespaceLabels)
        && lookup.find(Kind.NAMESPACE, facts.namespace()).isEmpty()) {
      draft.cannotEvaluate("a namespaceSelector, for which the Namespaces were not found");
    }
    VolumeRules.apply(facts, draft, lookup);
    DraRules.apply(facts, placed, draft, lookup);
    if (job != null) {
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

  /** A pod that is on its way to a node holds room there, unless the node is gone. */
  private static String nodeOf(PodFacts pod, Optional<Kai.Binding> binding, Lookup lookup) {
    if (pod.stage() == PodFacts.Stage.BOUND || pod.deletedAt() != null) {
      return pod.nodeName();
    }
    String target = binding.map(Kai.Binding::node).orElse(pod.nominatedNode());
    return target.isEmpty() || lookup.find(Kind.NODE, target).isEmpty() ? "" : target;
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
