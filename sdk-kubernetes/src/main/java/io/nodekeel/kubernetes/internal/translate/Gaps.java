package io.nodekeel.kubernetes.internal.translate;

import static com.google.common.base.Strings.isNullOrEmpty;

import io.nodekeel.kubernetes.internal.facts.Facts;
import io.nodekeel.kubernetes.internal.facts.Kind;
import io.nodekeel.kubernetes.internal.facts.PodFacts;
import io.nodekeel.scheduling.constants.KaiDefaults;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Finds the kinds that a dump lacks though its other objects call for them. */
final class Gaps {
  private final FactStore store;
  private final Set<Kind<?>> seen;
  private final List<String> found = new ArrayList<>();

  private Gaps(FactStore store, Set<Kind<?>> seen) {
    this.store = store;
    this.seen = seen;
  }

  static List<String> in(FactStore store, Set<Kind<?>> seen) {
    return new Gaps(store, seen).find();
  }

  private List<String> find() {
    String stuck = "the pods that need them are neither bought for nor moved";
    check(Kind.NODE, true, "every group is taken to be empty");
    check(Kind.POD, true, "every node is taken to be idle");
    check(
        Kind.BUDGET,
        any(Kind.POD, pod -> pod.stage() == PodFacts.Stage.BOUND && !pod.tenure().nodeBound()),
        "evictions are taken to be unlimited");
    check(
        Kind.DAEMON_SET,
        any(Kind.POD, pod -> pod.tenure().nodeBound()),
        "an empty group's nodes are taken to have no overhead");
    check(Kind.VOLUME_CLAIM, any(Kind.POD, pod -> !pod.volumeClaims().isEmpty()), stuck);
    check(Kind.VOLUME, any(Kind.VOLUME_CLAIM, claim -> !claim.volume().isEmpty()), stuck);
    check(
        Kind.STORAGE_CLASS,
        any(
            Kind.VOLUME_CLAIM,
            claim -> claim.volume().isEmpty() && !claim.storageClass().isEmpty()),
        stuck);
    check(Kind.RESOURCE_CLAIM, any(Kind.POD, pod -> !pod.resourceClaims().isEmpty()), stuck);
    check(
        Kind.RESOURCE_SLICE,
        any(Kind.RESOURCE_CLAIM, claim -> claim.gpus() > 0),
        "no node is taken to offer GPUs through DRA");
    check(
        Kind.POD_GROUP,
        any(Kind.POD, pod -> pod.kai() != null && !pod.kai().group().isEmpty()),
        stuck);
    check(Kind.QUEUE, any(Kind.POD_GROUP, group -> true), "no pod of a PodGroup is admitted");
    check(
        Kind.PRIORITY_CLASS,
        any(Kind.POD_GROUP, group -> !isNullOrEmpty(group.spec().getPriorityClassName())),
        "PodGroups have priority "
            + KaiDefaults.POD_GROUP_PRIORITY
            + ", and are preemptible unless they say otherwise");
    if (seen.contains(Kind.NODE)) {
      store.all(Kind.POD).values().stream()
          .map(PodFacts::nodeName)
          .filter(node -> !node.isEmpty() && store.find(Kind.NODE, node).isEmpty())
          .min(Comparator.naturalOrder())
          .ifPresent(
              node ->
                  found.add(
                      "Some pods are on nodes that the dump lacks, such as "
                          + node
                          + ", and are left out."));
    }
    return found;
  }

  private <F extends Facts> boolean any(Kind<F> kind, Predicate<F> condition) {
    return store.all(kind).values().stream().anyMatch(condition);
  }

  private void check(Kind<?> kind, boolean wanted, String consequence) {
    if (wanted && !seen.contains(kind)) {
      found.add("The dump has no " + kind + ", so " + consequence + ".");
    }
  }
}
