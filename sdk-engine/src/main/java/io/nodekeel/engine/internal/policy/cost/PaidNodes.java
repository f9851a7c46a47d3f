package io.nodekeel.engine.internal.policy.cost;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.engine.internal.placement.Bin;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The nodes that sit in a reservation, and so cost the same whether or not they run. Immutable. */
final class PaidNodes {
  static final PaidNodes NONE = new PaidNodes(Map.of(), false);

  /** The provider IDs of the reserved ones among a group's instances. */
  private record Listing(List<Instance> instances, Set<String> reserved) {}

  private final Map<String, Listing> byGroup;
  private final boolean any;

  private PaidNodes(Map<String, Listing> byGroup, boolean any) {
    this.byGroup = byGroup;
    this.any = any;
  }

  /** Those of these groups. Only the listings that have changed are looked through. */
  @SuppressWarnings("ReferenceEquality") // A listing that has not changed is the same object.
  PaidNodes updated(Collection<GroupView> groups) {
    Map<String, Listing> latest = new HashMap<>();
    boolean found = false;
    for (GroupView group : groups) {
      List<Instance> instances = group.state().instances();
      Listing listing = byGroup.get(group.id());
      if (listing == null || listing.instances() != instances) {
        listing =
            new Listing(
                instances,
                instances.stream()
                    .filter(Instance::isReserved)
                    .map(Instance::providerId)
                    .collect(toImmutableSet()));
      }
      latest.put(group.id(), listing);
      found |= isReserved(group) || !listing.reserved().isEmpty();
    }
    return new PaidNodes(latest, found);
  }

  /** For a managed node that has registered. */
  boolean contains(Bin bin) {
    return any
        && (isReserved(bin.group())
            || requireNonNull(byGroup.get(bin.group().id()))
                .reserved()
                .contains(bin.view().node().providerId()));
  }

  private static boolean isReserved(GroupView group) {
    return group.state().capacityType() == CapacityType.RESERVED;
  }
}
