package io.nodekeel.engine.internal.policy.cost;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.engine.internal.placement.Bin;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** The nodes that sit in a reservation, and so cost the same whether or not they run. */
final class PaidNodes {
  /** By group, the provider IDs of its reserved instances. */
  private final Map<String, Set<String>> reserved = new HashMap<>();

  /** For a managed node that has registered. */
  boolean contains(Bin bin) {
    GroupView group = bin.group();
    return group.state().capacityType() == CapacityType.RESERVED
        || reserved
            .computeIfAbsent(
                group.id(),
                id ->
                    group.state().instances().stream()
                        .filter(Instance::isReserved)
                        .map(Instance::providerId)
                        .collect(toImmutableSet()))
            .contains(bin.view().node().providerId());
  }
}
