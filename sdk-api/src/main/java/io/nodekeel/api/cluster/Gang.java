package io.nodekeel.api.cluster;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Pods that start together or not at all. The minimums of the required pod sets make the first
 * step. Each optional set's minimum is a further step, and so is each pod beyond a minimum.
 * Immutable. Equality is identity: compare {@linkplain #id ids} to tell whether two are one gang.
 */
public final class Gang {
  /** The pod set of a gang made by {@link #of}. */
  public static final String DEFAULT_POD_SET = "default";

  /** One zone and one GPU fabric. */
  private static final ImmutableList<String> DEFAULT_TOPOLOGY =
      ImmutableList.of(NodeLabels.ZONE, NodeLabels.GPU_FABRIC);

  /**
   * Some of a gang's pod sets, which are to be closer together than the gang as a whole. Immutable,
   * and equal by value.
   */
  public static final class Part {
    private final ImmutableSet<String> podSets;
    private final ImmutableList<String> requiredKeys;
    private final ImmutableList<String> preferredKeys;

    public Part(
        ImmutableSet<String> podSets,
        ImmutableList<String> requiredKeys,
        ImmutableList<String> preferredKeys) {
      this.podSets = requireNonNull(podSets);
      this.requiredKeys = requireNonNull(requiredKeys);
      this.preferredKeys = requireNonNull(preferredKeys);
    }

    public ImmutableSet<String> podSets() {
      return podSets;
    }

    /** Labels on which their nodes must agree. */
    public ImmutableList<String> requiredKeys() {
      return requiredKeys;
    }

    /** Further labels on which they should, from the widest domain to the narrowest. */
    public ImmutableList<String> preferredKeys() {
      return preferredKeys;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Part that
          && podSets.equals(that.podSets)
          && requiredKeys.equals(that.requiredKeys)
          && preferredKeys.equals(that.preferredKeys);
    }

    @Override
    public int hashCode() {
      return Objects.hash(podSets, requiredKeys, preferredKeys);
    }

    @Override
    public String toString() {
      return podSets + " within " + requiredKeys + ", preferably " + preferredKeys;
    }
  }

  private final String id;
  private final ImmutableMap<String, Integer> requiredSets;
  private final ImmutableMap<String, Integer> optionalSets;
  private final ImmutableList<String> topologyKeys;
  private final ImmutableList<String> preferredTopologyKeys;
  private final ImmutableList<Part> parts;
  private final boolean spotAllowed;
  private final ImmutableList<DomainCheck> domainChecks;
  private final ImmutableList<String> podOrder;

  private Gang(Builder builder) {
    id = builder.id;
    requiredSets = ImmutableMap.copyOf(builder.requiredSets);
    optionalSets = ImmutableMap.copyOf(builder.optionalSets);
    topologyKeys = builder.topologyKeys;
    preferredTopologyKeys = builder.preferredTopologyKeys;
    parts = ImmutableList.copyOf(builder.parts);
    spotAllowed = builder.spotAllowed;
    domainChecks = ImmutableList.copyOf(builder.domainChecks);
    podOrder = builder.podOrder;
  }

  /** A gang of one pod set, kept within one zone and GPU fabric, and off Spot. */
  public static Gang of(String id, int minimum) {
    return builder(id).requiredSet(DEFAULT_POD_SET, minimum).build();
  }

  public static Builder builder(String id) {
    return new Builder(id);
  }

  public String id() {
    return id;
  }

  /** The minimum of each pod set without which the gang cannot start. */
  public ImmutableMap<String, Integer> requiredSets() {
    return requiredSets;
  }

  /** The minimum of each pod set that may join the gang later. */
  public ImmutableMap<String, Integer> optionalSets() {
    return optionalSets;
  }

  /** Labels on which all of the gang's nodes must agree. Nodes that lack one agree on it. */
  public ImmutableList<String> topologyKeys() {
    return topologyKeys;
  }

  /** Further labels on which they should agree, from the widest domain to the narrowest. */
  public ImmutableList<String> preferredTopologyKeys() {
    return preferredTopologyKeys;
  }

  /** A part comes before those that lie within it. */
  public ImmutableList<Part> parts() {
    return parts;
  }

  /** Whether Spot nodes may be planned for it, though losing one ends the whole gang. */
  public boolean spotAllowed() {
    return spotAllowed;
  }

  /**
   * What its scheduler tests beyond whether the pods fit. A check comes before those of the pod
   * sets within it.
   */
  public ImmutableList<DomainCheck> domainChecks() {
    return domainChecks;
  }

  /**
   * The ids of its pods in the order in which its scheduler tries them, stopping at the first that
   * it cannot place. Empty if it tries them all.
   */
  public ImmutableList<String> podOrder() {
    return podOrder;
  }

  /** Whether some of its pods depend on each other, so that evicting one would end others. */
  public boolean hasSeveralPods() {
    return requiredSets.values().stream().mapToLong(Integer::longValue).sum() > 1
        || optionalSets.values().stream().anyMatch(minimum -> minimum > 1);
  }

  @Override
  public String toString() {
    return id;
  }

  /** Builds a {@link Gang}. Not thread-safe. */
  public static final class Builder {
    private final String id;
    private final Map<String, Integer> requiredSets = new LinkedHashMap<>();
    private final Map<String, Integer> optionalSets = new LinkedHashMap<>();
    private ImmutableList<String> topologyKeys = DEFAULT_TOPOLOGY;
    private ImmutableList<String> preferredTopologyKeys = ImmutableList.of();
    private final List<Part> parts = new ArrayList<>();
    private boolean spotAllowed;
    private final List<DomainCheck> domainChecks = new ArrayList<>();
    private ImmutableList<String> podOrder = ImmutableList.of();

    private Builder(String id) {
      this.id = requireNonNull(id);
    }

    public Builder requiredSet(String name, int minimum) {
      return add(requiredSets, name, minimum);
    }

    public Builder optionalSet(String name, int minimum) {
      return add(optionalSets, name, minimum);
    }

    /** Replaces the default, zone and GPU fabric. An empty list lets the gang span any nodes. */
    public Builder topologyKeys(List<String> keys) {
      topologyKeys = ImmutableList.copyOf(keys);
      return this;
    }

    public Builder preferredTopologyKeys(List<String> keys) {
      preferredTopologyKeys = ImmutableList.copyOf(keys);
      return this;
    }

    /** Adds a part, which lies either within an earlier one or apart from it. */
    public Builder part(Part part) {
      for (Part earlier : parts) {
        checkArgument(
            earlier.podSets().containsAll(part.podSets())
                || Collections.disjoint(earlier.podSets(), part.podSets()),
            "in gang %s, the part with %s is neither within that with %s nor apart from it",
            id,
            part.podSets(),
            earlier.podSets());
      }
      parts.add(part);
      return this;
    }

    public Builder spotAllowed(boolean spotAllowed) {
      this.spotAllowed = spotAllowed;
      return this;
    }

    public Builder domainCheck(DomainCheck check) {
      domainChecks.add(requireNonNull(check));
      return this;
    }

    public Builder podOrder(List<String> podIds) {
      podOrder = ImmutableSet.copyOf(podIds).asList();
      return this;
    }

    public Gang build() {
      checkState(!requiredSets.isEmpty() || !optionalSets.isEmpty(), "gang %s has no pod set", id);
      return new Gang(this);
    }

    private Builder add(Map<String, Integer> sets, String name, int minimum) {
      checkArgument(minimum >= 0, "the minimum of pod set %s is negative: %s", name, minimum);
      checkArgument(
          !requiredSets.containsKey(name) && !optionalSets.containsKey(name),
          "gang %s has two pod sets named %s",
          id,
          name);
      sets.put(name, minimum);
      return this;
    }
  }
}
