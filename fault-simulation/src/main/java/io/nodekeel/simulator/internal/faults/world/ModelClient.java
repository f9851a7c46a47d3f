package io.nodekeel.simulator.internal.faults.world;

import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.InstanceCache;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.Resize;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.Set;

/** One process's handle on a {@link ModelGroup}, written as the SPI tells a provider to. */
final class ModelClient implements NodeGroup {
  private static final Duration LISTING_LAG = Duration.ofSeconds(15);

  private final ModelGroup service;
  private final InstanceCache cache;

  ModelClient(ModelGroup service, Clock clock) {
    this.service = service;
    cache = new InstanceCache(clock, LISTING_LAG);
  }

  @Override
  public String id() {
    return service.pool().id();
  }

  @Override
  public GroupState refresh() throws CloudException {
    service
        .list()
        .ifPresent(
            listed -> cache.startListing().put(id(), listed.target(), listed.instances()).commit());
    Pool pool = service.pool();
    return GroupState.builder(pool.min(), pool.max())
        .contents(
            cache
                .group(id())
                .orElseThrow(() -> new CloudException(CloudError.Kind.TRANSIENT, "a page failed")))
        .template(service.shape())
        .pricePerHour(pool.price())
        .capacityType(pool.spot() ? CapacityType.SPOT : CapacityType.ON_DEMAND)
        .traits(pool.atomic() ? Set.of(GroupState.Trait.ATOMIC_GROWTH) : Set.of())
        .build();
  }

  @Override
  public void grow(Resize request) throws CloudException {
    service.grow(request);
    cache.recordTarget(id(), request.to());
  }

  @Override
  public void withdraw(Resize request) throws CloudException {
    service.withdraw(request);
    cache.recordTarget(id(), request.to());
  }

  @Override
  public Map<String, CloudError> delete(Deletion request) throws CloudException {
    service.delete(request);
    cache.recordDeleted(id(), request.providerIds());
    return Map.of();
  }
}
