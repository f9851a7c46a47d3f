package io.nodekeel.engine.internal.policy;

import static java.util.Objects.requireNonNullElse;

import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.engine.internal.placement.Bin;
import java.util.List;

/**
 * The nodes that a pod may be planned on.
 *
 * @param keys topology labels
 * @param domain the value that each must have; empty text for a node that lacks it
 */
record Scope(List<String> keys, List<String> domain, boolean spotAllowed) {
  static final Scope ANYWHERE = new Scope(List.of(), List.of(), true);

  /** The gang's nodes, if one of them has this shape. */
  static Scope around(NodeShape shape, Gang gang) {
    List<String> domain = gang.topologyKeys().stream().map(key -> valueOf(key, shape)).toList();
    return new Scope(gang.topologyKeys(), domain, mayUseSpot(gang));
  }

  static boolean mayUseSpot(Gang gang) {
    return gang.spotAllowed() || !gang.hasSeveralPods();
  }

  boolean covers(Bin bin) {
    return covers(bin.room().shape()) && (!bin.isManaged() || allowsCapacityOf(bin.group()));
  }

  boolean covers(GroupView group) {
    return allowsCapacityOf(group) && group.template().map(this::covers).orElse(true);
  }

  private boolean covers(NodeShape shape) {
    for (int i = 0; i < keys.size(); i++) {
      if (!domain.get(i).equals(valueOf(keys.get(i), shape))) {
        return false;
      }
    }
    return true;
  }

  private boolean allowsCapacityOf(GroupView group) {
    return spotAllowed || group.state().capacityType() != CapacityType.SPOT;
  }

  private static String valueOf(String key, NodeShape shape) {
    return requireNonNullElse(shape.labels().get(key), "");
  }
}
