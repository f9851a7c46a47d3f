package io.nodekeel.simulator.internal.faults.world;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * A limit on cost or on a GPU model, drawn from a seed.
 *
 * @param most in tenths of the currency, or in GPUs
 * @param perNode what one node of each group takes, in the same unit; others take nothing
 */
public record SpendingLimit(
    String key, String value, int most, ImmutableMap<Pool, Integer> perNode) {
  private static final String BY_MODEL = "limits.max-gpus-by-model";

  /** At least one limit, and each leaves room for the nodes that are there from the start. */
  static ImmutableList<SpendingLimit> draw(SeededRandom random, List<Pool> pools, Cloud cloud) {
    List<Pool> managed = pools.stream().filter(Pool::optedIn).toList();
    List<SpendingLimit> limits = new ArrayList<>();
    if (random.chance(0.5)) {
      List<Pool> some = managed.subList(random.between(0, 1), managed.size());
      String ids = some.stream().map(Pool::id).collect(joining(" "));
      limits.add(onCost("limits.max-group-cost-per-hour", " for " + ids, some, random));
    }
    String model = cloud.gpuModelOf(random.among(managed));
    if (random.chance(0.5) && !model.isEmpty()) {
      ImmutableMap<Pool, Integer> gpus =
          Maps.toMap(
              Iterables.filter(pools, pool -> cloud.gpuModelOf(pool).equals(model)), Pool::gpus);
      int most = atStart(gpus) + random.between(1, 3 * Collections.max(gpus.values()));
      limits.add(new SpendingLimit(BY_MODEL, model + "=" + most, most, gpus));
    }
    if (random.chance(0.4) || limits.isEmpty()) {
      limits.add(onCost("limits.max-cost-per-hour", "", managed, random));
    }
    return ImmutableList.copyOf(limits);
  }

  public boolean isOnCost() {
    return !key.equals(BY_MODEL);
  }

  private static SpendingLimit onCost(
      String key, String suffix, List<Pool> pools, SeededRandom random) {
    ImmutableMap<Pool, Integer> prices =
        Maps.toMap(pools, pool -> (int) Math.round(pool.price() * 10));
    int most = atStart(prices) + random.between(1, 4 * Collections.max(prices.values()));
    return new SpendingLimit(key, BigDecimal.valueOf(most, 1) + suffix, most, prices);
  }

  private static int atStart(Map<Pool, Integer> perNode) {
    return perNode.entrySet().stream()
        .mapToInt(each -> each.getKey().initial() * each.getValue())
        .sum();
  }
}
