package io.nodekeel.engine.internal.policy.scaleup;

import com.google.common.collect.FluentIterable;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.placement.Fleet;
import io.nodekeel.engine.internal.placement.GpuResources;
import io.nodekeel.engine.internal.placement.Room;
import io.nodekeel.engine.internal.policy.cost.Bill;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import io.nodekeel.engine.internal.policy.provisioning.NodeScope;
import io.nodekeel.engine.internal.policy.provisioning.Provisioner;
import io.nodekeel.engine.internal.policy.provisioning.TieBreaker;
import io.nodekeel.engine.internal.purchase.Offer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Places one step of a gang, whole or not at all, in the cheapest domains that its topology allows.
 */
final class GangPlacer {
  /**
   * A gang has few levels and parts; a search that nests deeper is cut short by this many trials.
   */
  private static final int MOST_TRIALS = 20_000;

  private final PlanState plan;
  private final Provisioner provisioner;
  private final PendingGang gang;
  private int trials;

  GangPlacer(PlanState plan, Provisioner provisioner, PendingGang gang) {
    this.plan = plan;
    this.provisioner = provisioner;
    this.gang = gang;
  }

  /** Returns false, with nothing changed, if the step does not fit. */
  boolean place(List<Pod> step) {
    int start = plan.fleet().placements().size();
    if (step.stream().anyMatch(pod -> pod.shape().unevaluatedConstraint().isPresent())
        || provisioner.isHopeless(step.get(0))
        || !place(step, gang.root(), NodeScope.of(gang.gang()))) {
      return false;
    }
    List<Fleet.Placed> placements = plan.fleet().placements();
    placements
        .subList(start, placements.size())
        .forEach(placed -> gang.anchor(placed.pod(), placed.bin()));
    return true;
  }

  private boolean place(List<Pod> pods, GangLevel level, NodeScope outer) {
    Optional<GangAnchor> anchor = gang.anchorOf(level);
    NodeScope anchored =
        anchor.map(fixed -> fixed.narrow(outer, level.requiredKeys())).orElse(outer);
    NodeScope scope =
        pods.stream().anyMatch(GangPlacer::usesGpus) ? anchored : anchored.onAnyFabric();
    Optional<Priced> choice =
        anchor.filter(fixed -> fixed.decides(level.requiredKeys(), pods)).isPresent()
            ? near(anchor.orElseThrow(), pods, level, scope)
            : choose(pods, level, scope);
    int mark = plan.fleet().mark();
    int binsBefore = plan.fleet().bins().size();
    if (choice.isPresent() && fill(pods, level, choice.get().choice().enter())) {
      List<Bin> bins = plan.fleet().bins();
      choice
          .get()
          .why()
          .ifPresent(
              why ->
                  bins.subList(binsBefore, bins.size())
                      .forEach(bin -> plan.purchases().note(bin, why)));
      return true;
    }
    plan.fleet().rollBack(mark);
    return false;
  }

  /**
   * The scheduler starts a gang wherever it can, so a preference counts only if nodes are bought.
   */
  private Optional<Priced> choose(List<Pod> pods, GangLevel level, NodeScope outer) {
    Optional<Priced> required = cheapest(pods, level, outer, level.requiredKeys());
    if (required.isPresent() && !required.get().bill().isEmpty()) {
      for (List<String> keys : level.preferredKeysNarrowestFirst()) {
        Optional<Priced> preferred = cheapest(pods, level, outer, keys);
        if (preferred.isPresent()) {
          return preferred;
        }
      }
    }
    return required;
  }

  /** Buys as close to the anchor as is preferred, or else as for pods that have none. */
  private Optional<Priced> near(
      GangAnchor anchor, List<Pod> pods, GangLevel level, NodeScope scope) {
    List<List<String>> preferences = level.preferredKeysNarrowestFirst();
    if (preferences.isEmpty()
        || plan.purchases()
            .quote(() -> fill(pods, level, scope))
            .filter(bill -> !bill.isEmpty())
            .isEmpty()) {
      return Optional.of(Priced.fixed(scope));
    }
    for (List<String> keys : preferences) {
      NodeScope close = anchor.narrow(scope, keys);
      if (plan.purchases().quote(() -> fill(pods, level, close)).isPresent()) {
        return Optional.of(Priced.fixed(close));
      }
    }
    return choose(pods, level, scope);
  }

  private Optional<Priced> cheapest(
      List<Pod> pods, GangLevel level, NodeScope outer, List<String> keys) {
    Priced best = null;
    List<Priced> all = new ArrayList<>();
    for (Choice choice : choices(pods, outer, keys)) {
      Optional<Bill> bill = plan.purchases().quote(() -> fill(pods, level, choice.enter()));
      if (bill.isPresent()) {
        Priced priced = new Priced(choice, bill.get(), Optional.empty());
        all.add(priced);
        best =
            best == null || Bill.PREFERRED.compare(priced.bill(), best.bill()) < 0 ? priced : best;
      }
      if (best != null && (best.bill().isEmpty() || ++trials > MOST_TRIALS)) {
        break;
      }
    }
    return Optional.ofNullable(best).map(cheapest -> breakTie(cheapest, all, pods));
  }

  private Priced breakTie(Priced cheapest, List<Priced> all, List<Pod> pods) {
    TieBreaker.Choice<Priced> choice =
        provisioner.ties().betweenBills(cheapest, all, Priced::bill, pods);
    return new Priced(choice.option().choice(), choice.option().bill(), choice.why());
  }

  /**
   * Places the pods where the scheduler would accept them. If it returns false, the caller must
   * roll back.
   */
  private boolean fill(List<Pod> pods, GangLevel level, NodeScope scope) {
    int start = plan.fleet().placements().size();
    if (!fillLevels(pods, level, scope)) {
      return false;
    }
    if (!level.equals(gang.root()) || gang.gang().domainChecks().isEmpty()) {
      return true;
    }
    Optional<Reason> refusal =
        new DomainChecks(plan, provisioner, gang.gang(), plan.fleet().placementsSince(start))
            .pass(scope);
    refusal.ifPresent(gang::noteRefusal);
    return refusal.isEmpty();
  }

  /** Places the pods of each inner level, then the rest. */
  private boolean fillLevels(List<Pod> pods, GangLevel level, NodeScope scope) {
    List<Pod> rest = new ArrayList<>();
    ListMultimap<GangLevel, Pod> members = MultimapBuilder.hashKeys().arrayListValues().build();
    for (Pod pod : pods) {
      level
          .innerWith(pod.podSet())
          .ifPresentOrElse(inner -> members.put(inner, pod), () -> rest.add(pod));
    }
    // Large parts choose first, while there is still a domain that holds them.
    for (GangLevel inner :
        ImmutableList.sortedCopyOf(
            Comparator.comparingInt(each -> -members.get(each).size()), level.inner())) {
      if (members.containsKey(inner) && !place(members.get(inner), inner, scope)) {
        return false;
      }
    }
    List<Pod> withoutGpus = rest.stream().filter(pod -> !usesGpus(pod)).toList();
    if (withoutGpus.isEmpty() || scope.onAnyFabric().equals(scope)) {
      return provisioner.place(rest, scope).isEmpty();
    }
    // A worker that has an affinity to the launcher gets a second turn after it.
    List<Pod> left = provisioner.place(rest.stream().filter(GangPlacer::usesGpus).toList(), scope);
    return provisioner.place(withoutGpus, scope.onAnyFabric()).isEmpty()
        && (left.isEmpty() || provisioner.place(left, scope).isEmpty());
  }

  private static boolean usesGpus(Pod pod) {
    return GpuResources.areUsedBy(pod.shape());
  }

  /** The domains in which the pods could run, starting with the one that the last pass chose. */
  private Iterable<Choice> choices(List<Pod> pods, NodeScope outer, List<String> keys) {
    Pod member = pods.stream().filter(GangPlacer::usesGpus).findFirst().orElse(pods.get(0));
    List<Bin> nominated =
        provisioner
            .nominationOf(member)
            .filter(bin -> bin.isOpen() && bin.room().accepts(member.shape()))
            .stream()
            .toList();
    Iterable<Bin> bins = Iterables.concat(nominated, plan.fleet().accepting(member.shape()));
    List<NodeScope> ofGroups = new ArrayList<>();
    List<Choice> singleNodes = new ArrayList<>();
    for (Offer offer : provisioner.offersFor(List.of(member))) {
      if (!offer.empty().accepts(member.shape()) || !outer.covers(offer.group())) {
        continue;
      }
      if (!keys.contains(NodeLabels.HOSTNAME)) {
        ofGroups.add(outer.around(offer.group(), keys));
      } else if (plan.purchases().limits().remaining(offer.group()) > 0) {
        singleNodes.add(() -> outer.around(plan.purchases().buy(offer), keys));
      }
    }
    // The search mostly ends at the first domain, so the others are worked out only when it comes
    // to them.
    Set<NodeScope> seen = new HashSet<>();
    return FluentIterable.from(bins)
        .filter(
            bin ->
                outer.covers(bin)
                    && (!keys.contains(NodeLabels.HOSTNAME) || mayHoldAll(bin.room(), pods)))
        .transform(bin -> outer.around(bin, keys))
        .append(ofGroups)
        .filter(seen::add)
        .<Choice>transform(scope -> () -> scope)
        .append(singleNodes);
  }

  /** A quick test by the sums alone. */
  private static boolean mayHoldAll(Room room, List<Pod> pods) {
    long cpuMillis = 0;
    long gpuShare = 0;
    for (Pod pod : pods) {
      cpuMillis += pod.shape().requests().cpuMillis();
      gpuShare += pod.shape().deviceClaims().isEmpty() ? room.gpuShareOf(pod.shape()) : 0;
    }
    return cpuMillis <= room.cpuMillis() && gpuShare <= room.freeGpuShare();
  }

  /** A domain to try. Entering that of a single new node buys the node. */
  private interface Choice {
    NodeScope enter();
  }

  /**
   * @param why present if it was chosen over one that costs no more
   */
  private record Priced(Choice choice, Bill bill, Optional<String> why) {
    /** A domain that is compared with no other, and so needs no bill. */
    static Priced fixed(NodeScope scope) {
      return new Priced(() -> scope, new Bill(ImmutableList.of()), Optional.empty());
    }
  }
}
