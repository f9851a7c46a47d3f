package io.nodekeel.engine.internal.policy.provisioning;

import com.google.common.collect.Lists;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.engine.internal.policy.cost.Bill;
import io.nodekeel.engine.internal.policy.plan.PlanState;
import io.nodekeel.engine.internal.purchase.Offer;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Chooses among purchases of about equal cost: by what the pods prefer, and then so that similar
 * groups stay balanced. Otherwise the cheapest stands.
 */
public final class TieBreaker {
  private static final String PREFERRED =
      "The pods prefer these nodes to others of about the same cost.";
  private static final String BALANCED = "This keeps similar groups balanced across zones.";

  /**
   * The option that was chosen.
   *
   * @param why a sentence for the purchase's reason; empty if the cheapest was chosen
   */
  public record Choice<T>(T option, Optional<String> why) {}

  private final boolean balances;
  private final PreferenceScores scores;
  private final GroupBalance balance;

  TieBreaker(PlanState plan) {
    balances = plan.costs().options().balancesGroups();
    scores = new PreferenceScores(plan.fleet());
    balance = new GroupBalance(plan);
  }

  /** Whether anything but cost could decide what is bought for these pods. */
  public boolean concerns(List<Pod> pods) {
    return balances || havePreferences(pods);
  }

  /** Chooses between whole purchases for the same pods, of which {@code cheapest} is one. */
  public <T> Choice<T> betweenBills(
      T cheapest, List<T> all, Function<T, Bill> bills, List<Pod> pods) {
    Bill least = bills.apply(cheapest);
    if (least.isEmpty() || !concerns(pods)) {
      return new Choice<>(cheapest, Optional.empty());
    }
    List<T> options =
        Stream.concat(
                Stream.of(cheapest),
                all.stream()
                    .filter(
                        other ->
                            !other.equals(cheapest) && bills.apply(other).isAboutEqualTo(least)))
            .toList();
    return choose(
        options,
        Lists.transform(options, option -> PlannedNode.sharing(bills.apply(option), pods)),
        balances);
  }

  /**
   * Chooses the next nodes of a purchase; the first option is the cheapest. A gang is not divided
   * for balance, since only the growth of one group is all or nothing.
   */
  <T> Choice<T> betweenNodes(List<T> options, Function<T, List<PlannedNode>> nodes) {
    List<List<PlannedNode>> planned = options.stream().map(nodes).toList();
    return choose(
        options,
        planned,
        balances
            && planned.get(0).get(0).pods().stream()
                .noneMatch(pod -> pod.gang().filter(Gang::hasSeveralPods).isPresent()));
  }

  private <T> Choice<T> choose(
      List<T> options, List<List<PlannedNode>> planned, boolean mayBalance) {
    if (options.size() == 1) {
      return new Choice<>(options.get(0), Optional.empty());
    }
    List<Integer> preferred = scores.best(planned);
    int first = preferred.get(0);
    int chosen =
        mayBalance
            ? preferred.get(
                balance.emptiest(
                    Lists.transform(preferred, option -> largest(planned.get(option)))))
            : first;
    return new Choice<>(
        options.get(chosen),
        chosen == 0 ? Optional.empty() : Optional.of(first == 0 ? BALANCED : PREFERRED));
  }

  private static Offer largest(List<PlannedNode> nodes) {
    return Collections.max(
        Lists.transform(nodes, PlannedNode::offer), Comparator.comparingDouble(Offer::cost));
  }

  private static boolean havePreferences(List<Pod> pods) {
    for (Pod pod : pods) {
      if (!pod.preferences().isEmpty()) {
        return true;
      }
    }
    return false;
  }
}
