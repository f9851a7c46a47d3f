package io.nodekeel.gcp.internal.price;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;
import io.nodekeel.gcp.internal.api.Billing;
import io.nodekeel.gcp.internal.api.ProvisioningModel;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Hourly prices by what is sold. Only a SKU's description says what it is, in words whose order and
 * padding vary, so a product is the set of its telling words. A SKU with any other word, such as
 * "Reserved" or "Sole Tenancy", is then another product and is never matched. Immutable.
 */
final class Catalogue {
  /** The region of a SKU that costs the same everywhere. */
  static final String EVERYWHERE = "global";

  private static final Pattern PLACE = Pattern.compile(" (running )?in .*");
  private static final Splitter WORDS = Splitter.on(CharMatcher.anyOf(" -()")).omitEmptyStrings();
  private static final ImmutableSet<String> PADDING =
      ImmutableSet.copyOf(
          WORDS.split(
              "instance predefined amd arm intel nvidia tesla gpu attached to vms"
                  + " spot preemptible dws defined duration flex start"));

  private final Map<Key, Billing.Sku> skus = new HashMap<>();

  private record Key(String region, ProvisioningModel model, Set<String> product) {}

  Catalogue(List<Billing.Sku> listed) {
    for (Billing.Sku sku : listed) {
      ProvisioningModel model = modelOf(sku.description());
      Set<String> product = productOf(sku.description());
      for (String region : sku.regions()) {
        // A region's own SKU comes before its continent's.
        skus.merge(
            new Key(region, model, product),
            sku,
            (one, other) -> other.regions().size() < one.regions().size() ? other : one);
      }
    }
  }

  /** The price of one unit of the first of these products that is listed. */
  OptionalDouble rate(String region, ProvisioningModel model, List<String> products) {
    return products.stream()
        .map(Catalogue::productOf)
        .flatMap(
            product -> Stream.of(region, EVERYWHERE).map(where -> new Key(where, model, product)))
        .flatMap(key -> Stream.ofNullable(skus.get(key)))
        .mapToDouble(Billing.Sku::dollars)
        .findFirst();
  }

  /** Not by the SKU's usage type, which says OnDemand for flex-start and for some Spot SKUs. */
  private static ProvisioningModel modelOf(String description) {
    if (description.contains("Calendar Mode")) {
      return ProvisioningModel.RESERVATION_BOUND;
    } else if (description.contains("Preemptible")) {
      return ProvisioningModel.SPOT;
    }
    return description.contains("DWS") ? ProvisioningModel.FLEX_START : ProvisioningModel.STANDARD;
  }

  private static Set<String> productOf(String description) {
    return WORDS
        .splitToStream(Ascii.toLowerCase(PLACE.matcher(description).replaceFirst("")))
        .filter(word -> !PADDING.contains(word))
        .collect(toImmutableSet());
  }
}
