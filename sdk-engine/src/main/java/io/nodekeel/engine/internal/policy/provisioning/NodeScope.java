package io.nodekeel.engine.internal.policy.provisioning;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.internal.device.GpuDevices;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.engine.internal.placement.Bin;
import io.nodekeel.engine.internal.policy.cost.SpotRules;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The nodes that a pod may be planned on.
 *
 * @param domains for each topology label, the {@linkplain Bin#domain domain} that a node must be in
 */
public record NodeScope(ImmutableMap<String, Object> domains, boolean spotAllowed) {
  public static final NodeScope ANYWHERE = new NodeScope(ImmutableMap.of(), true);

  /** The labels of the interconnects between GPUs, which mean nothing to other pods. */
  public static final ImmutableSet<String> GPU_KEYS =
      ImmutableSet.of(NodeLabels.GPU_FABRIC, GpuDevices.CLIQUE_LABEL);

  /** Nodes that lack a label agree on it. */
  private static final String NO_DOMAIN = "";

  /** Where the gang may be, before any of its pods has a node. */
  public static NodeScope of(Gang gang) {
    return new NodeScope(ImmutableMap.of(), gang.spotAllowed() || !gang.hasSeveralPods());
  }

  /** The nodes of this scope that agree with the bin on the keys. */
  public NodeScope around(Bin bin, List<String> keys) {
    return narrowed(keys, domainsOf(bin));
  }

  /** The same for a node that might be bought. The keys must not include the hostname. */
  public NodeScope around(GroupView group, List<String> keys) {
    return narrowed(keys, domainsOf(group));
  }

  /** The scope for pods without GPUs, which have no use for a GPU fabric. */
  public NodeScope onAnyFabric() {
    return new NodeScope(
        ImmutableMap.copyOf(Maps.filterKeys(domains, key -> !GPU_KEYS.contains(key))), spotAllowed);
  }

  public NodeScope offSpot() {
    return new NodeScope(domains, false);
  }

  public boolean covers(Bin bin) {
    return (domains.isEmpty() || agrees(domainsOf(bin)))
        && (!bin.isManaged() || allowsCapacityOf(bin.group()));
  }

  /** Whether further nodes of the group would be in it. */
  public boolean covers(GroupView group) {
    return allowsCapacityOf(group)
        && !domains.containsKey(NodeLabels.HOSTNAME)
        && (group.template().isEmpty() || agrees(domainsOf(group)));
  }

  private interface Domains {
    @Nullable Object of(String key);
  }

  private static Domains domainsOf(Bin bin) {
    return key -> {
      Object own = bin.domain(key);
      return own == null && bin.isManaged() ? declared(bin.group(), key) : own;
    };
  }

  private static Domains domainsOf(GroupView group) {
    return key ->
        group
            .template()
            .map(template -> template.labels().get(key))
            .orElseGet(() -> declared(group, key));
  }

  /** Only the provider may know a group's fabric: its nodes need not say. */
  private static @Nullable String declared(GroupView group, String key) {
    return key.equals(NodeLabels.GPU_FABRIC)
        ? group.state().template().map(template -> template.labels().get(key)).orElse(null)
        : null;
  }

  private NodeScope narrowed(List<String> keys, Domains node) {
    Map<String, Object> narrower = new LinkedHashMap<>(domains);
    keys.forEach(key -> narrower.putIfAbsent(key, requireNonNullElse(node.of(key), NO_DOMAIN)));
    return new NodeScope(ImmutableMap.copyOf(narrower), spotAllowed);
  }

  private boolean agrees(Domains node) {

    for (Map.Entry<String, Object> wanted : domains.entrySet()) {
      if (!wanted.getValue().equals(requireNonNullElse(node.of(wanted.getKey()), NO_DOMAIN))) {
        return false;
      }
    }
    return true;
  }

  private boolean allowsCapacityOf(GroupView group) {
    return spotAllowed || !SpotRules.isSpot(group);
  }
}
