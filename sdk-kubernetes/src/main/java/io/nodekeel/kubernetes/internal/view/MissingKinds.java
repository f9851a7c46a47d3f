package io.nodekeel.kubernetes.internal.view;

import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import io.nodekeel.kubernetes.internal.objects.GroupMembership;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.source.GangSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Finds the kinds that a dump lacks though its other objects call for them. */
final class MissingKinds implements GangSource.DumpContents {
  private final ObjectStore store;
  private final Set<Kind<?>> seen;
  private final List<String> found = new ArrayList<>();

  private MissingKinds(ObjectStore store, Set<Kind<?>> seen) {
    this.store = store;
    this.seen = seen;
  }

  static List<String> in(ObjectStore store, Set<Kind<?>> seen, List<GangSource> sources) {
    return new MissingKinds(store, seen).find(sources);
  }

  private List<String> find(List<GangSource> sources) {
    String stuck = "the pods that need them are neither bought for nor moved";
    check(Kinds.NODE, true, "every group is taken to be empty");
    check(Kinds.POD, true, "every node is taken to be idle");
    check(
        Kinds.BUDGET,
        any(
            Kinds.POD,
            pod -> pod.stage() == PodInfo.Stage.BOUND && !pod.evictionPolicy().nodeBound()),
        "evictions are taken to be unlimited");
    check(
        Kinds.DAEMON_SET,
        any(Kinds.POD, pod -> pod.evictionPolicy().nodeBound()),
        "an empty group's nodes are taken to have no overhead");
    check(Kinds.VOLUME_CLAIM, any(Kinds.POD, pod -> !pod.volumeClaims().isEmpty()), stuck);
    check(Kinds.VOLUME, any(Kinds.VOLUME_CLAIM, claim -> !claim.volume().isEmpty()), stuck);
    check(
        Kinds.STORAGE_CLASS,
        any(
            Kinds.VOLUME_CLAIM,
            claim -> claim.volume().isEmpty() && !claim.storageClass().isEmpty()),
        stuck);
    check(
        Kinds.RESOURCE_CLAIM,
        any(Kinds.POD, pod -> !pod.resourceClaims().claims().isEmpty()),
        stuck);
    check(
        Kinds.CLAIM_TEMPLATE,
        any(Kinds.POD, pod -> !pod.resourceClaims().templates().isEmpty()),
        stuck);
    check(
        Kinds.DEVICE_CLASS,
        any(Kinds.RESOURCE_CLAIM, claim -> true),
        "only claims for a number of GPUs are understood");
    check(
        Kinds.CSI_NODE,
        any(Kinds.VOLUME, volume -> !volume.driver().isEmpty()),
        "nodes are taken to attach any number of volumes");
    check(
        Kinds.RESOURCE_SLICE,
        any(Kinds.RESOURCE_CLAIM, claim -> true),
        "no node is taken to offer devices");
    for (GangSource source : sources) {
      source
          .groupKind()
          .ifPresent(kind -> check(kind, any(Kinds.POD, pod -> isInGroupOf(source, pod)), stuck));
      source.kindsNeededBy(this).forEach((kind, consequence) -> check(kind, true, consequence));
    }
    if (seen.contains(Kinds.NODE)) {
      store.all(Kinds.POD).values().stream()
          .map(PodInfo::nodeName)
          .filter(node -> !node.isEmpty() && store.find(Kinds.NODE, node).isEmpty())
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

  private static boolean isInGroupOf(GangSource source, PodInfo pod) {
    GroupMembership member = pod.membership();
    return member != null && member.source().equals(source.name()) && !member.group().isEmpty();
  }

  @Override
  public <F extends ObjectInfo> boolean any(Kind<F> kind, Predicate<F> condition) {
    return store.all(kind).values().stream().anyMatch(condition);
  }

  private void check(Kind<?> kind, boolean wanted, String consequence) {
    if (wanted && !seen.contains(kind)) {
      found.add("The dump has no " + kind + ", so " + consequence + ".");
    }
  }
}
