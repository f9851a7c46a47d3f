package io.nodekeel.scheduling.resources;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.math.LongMath;
import io.fabric8.kubernetes.api.model.Quantity;
import io.nodekeel.scheduling.constants.KaiResources;
import io.nodekeel.scheduling.internal.Quantities;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Arithmetic on maps from resource name to quantity. Null is an empty list, and no argument is
 * changed. A malformed quantity gives an {@link IllegalArgumentException}.
 */
public final class ResourceLists {
  private ResourceLists() {}

  /** The exact sum, key by key. It shares no quantity with the arguments. */
  public static ImmutableMap<String, Quantity> sum(
      @Nullable Map<String, Quantity> left, @Nullable Map<String, Quantity> right) {
    Map<String, Quantity> sum = new LinkedHashMap<>();
    for (Map<String, Quantity> list : List.of(orEmpty(left), orEmpty(right))) {
      list.forEach(
          (name, quantity) ->
              sum.merge(
                  name, new Quantity(quantity.getAmount(), quantity.getFormat()), Quantities::add));
    }
    return ImmutableMap.copyOf(sum);
  }

  /** Whether the lists have the same keys with equal amounts. An amount of 0 differs from none. */
  public static boolean equal(
      @Nullable Map<String, Quantity> left, @Nullable Map<String, Quantity> right) {
    return amounts(left).equals(amounts(right));
  }

  /** The exact amount in base units. fabric8's own conversion rounds to 16 digits. */
  public static BigDecimal amountOf(Quantity quantity) {
    return Quantities.amountOf(quantity);
  }

  /** Adds two counts, giving the largest or smallest {@code long} instead of overflowing. */
  public static long saturatingAdd(long left, long right) {
    return LongMath.saturatedAdd(left, right);
  }

  /** Whether a resource name is that of a MIG instance, such as {@code nvidia.com/mig-1g.5gb}. */
  public static boolean isMigResource(String name) {
    return name.startsWith(KaiResources.MIG_PREFIX);
  }

  private static Map<String, BigDecimal> amounts(@Nullable Map<String, Quantity> list) {
    return ImmutableMap.copyOf(Maps.transformValues(orEmpty(list), Quantities::amountOf));
  }

  private static Map<String, Quantity> orEmpty(@Nullable Map<String, Quantity> list) {
    return requireNonNullElse(list, Map.of());
  }
}
