package io.nodekeel.gcp.internal.price;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import io.nodekeel.gcp.internal.api.Advice;
import io.nodekeel.gcp.internal.api.Billing;
import io.nodekeel.gcp.internal.api.Location;
import io.nodekeel.gcp.internal.api.ProvisioningModel;
import io.nodekeel.gcp.internal.lookup.Lookup;
import io.nodekeel.gcp.internal.template.VmSpec;
import java.time.Duration;
import java.util.List;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.Stream;

/** List prices in US dollars, without the account's discounts. Thread-safe. */
public final class Prices {
  private final Set<String> regions;
  private final Lookup<Set<String>, Catalogue> catalogue;
  private final Lookup<SpotQuery, OptionalDouble> spot;

  private record SpotQuery(Location region, Advice.Vm vm) {}

  public Prices(Billing billing, Advice advice, List<Location> locations, Lookup.Context context) {
    regions =
        Stream.concat(locations.stream().map(Location::region), Stream.of(Catalogue.EVERYWHERE))
            .collect(toImmutableSet());
    catalogue =
        new Lookup<>(
            context,
            "List prices are missing or old",
            Duration.ofDays(1),
            Lookup.FOR_EVER,
            wanted -> new Catalogue(billing.skus(wanted)));
    spot =
        new Lookup<>(
            context,
            "Spot prices are old, or come from the billing catalogue",
            Duration.ofHours(1),
            Duration.ofDays(1),
            query -> advice.spotPrice(query.region(), query.vm(), context.clock().instant()));
  }

  /** The first call waits for the price, lest the first purchase be made without it. */
  public OptionalDouble perHour(Location location, VmSpec vm) {
    if (vm.model() == ProvisioningModel.SPOT) {
      OptionalDouble current =
          spot.await(new SpotQuery(location.wholeRegion(), vm.forAdvice()))
              .orElse(OptionalDouble.empty());
      if (current.isPresent()) {
        return current;
      }
    }
    // What a reservation costs is a matter of contract; the on-demand price stands in for it.
    ProvisioningModel model =
        vm.model() == ProvisioningModel.RESERVATION_BOUND ? ProvisioningModel.STANDARD : vm.model();
    return catalogue
        .await(regions)
        .map(listed -> Bill.of(vm).total(listed, location.region(), model))
        .orElse(OptionalDouble.empty());
  }
}
