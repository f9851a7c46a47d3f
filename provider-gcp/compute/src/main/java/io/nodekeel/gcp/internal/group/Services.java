package io.nodekeel.gcp.internal.group;

import io.nodekeel.gcp.internal.api.ComputeApi;
import io.nodekeel.gcp.internal.api.Endpoints;
import io.nodekeel.gcp.internal.api.Gke;
import io.nodekeel.gcp.internal.api.Location;
import io.nodekeel.gcp.internal.api.VmStatus;
import io.nodekeel.gcp.internal.capacity.CapacityHints;
import io.nodekeel.gcp.internal.lookup.Lookup;
import io.nodekeel.gcp.internal.price.Prices;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What all groups of a provider share.
 *
 * @param prices empty if the user wants none looked up
 */
record Services(
    ComputeApi api,
    Endpoints endpoints,
    Clock clock,
    Optional<Prices> prices,
    CapacityHints hints,
    Lookup<Location, Map<String, VmStatus>> vms,
    Lookup<Gke.Cluster, Gke.Autoscaling> gke) {
  static Services create(
      ComputeApi api,
      Endpoints endpoints,
      List<Location> locations,
      boolean looksUpPrices,
      Lookup.Context context) {
    return new Services(
        api,
        endpoints,
        context.clock(),
        looksUpPrices
            ? Optional.of(
                new Prices(api.billing(endpoints.billing()), api.advice(), locations, context))
            : Optional.empty(),
        new CapacityHints(api.allowances(), api.advice(), context),
        new Lookup<>(
            context,
            "Host maintenance and the use of reservations go unseen",
            Duration.ofMinutes(1),
            Duration.ofHours(1),
            api::vmStatuses),
        new Lookup<>(
            context,
            "Whether GKE's autoscaler is on goes unseen",
            Duration.ofMinutes(2),
            Lookup.FOR_EVER,
            api.gke(endpoints.gke())::autoscalingOf));
  }
}
