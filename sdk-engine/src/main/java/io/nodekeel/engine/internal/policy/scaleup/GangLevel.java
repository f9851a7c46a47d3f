package io.nodekeel.engine.internal.policy.scaleup;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.DeviceClaims;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.Pod;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A gang or one of its parts: pods that have to be close together, and the parts within them. */
final class GangLevel {
  private final Gang.Part part;
  private final List<GangLevel> inner = new ArrayList<>();
  private final Map<String, GangLevel> innerBySet = new HashMap<>();

  private GangLevel(Gang.Part part) {
    this.part = part;
  }

  /**
   * The level of the whole gang. Where it keeps to one fabric, it also keeps to what its pods'
   * devices connect.
   */
  static GangLevel of(Gang gang, List<Pod> pending) {
    ImmutableSet.Builder<String> keys = ImmutableSet.<String>builder().addAll(gang.topologyKeys());
    if (gang.topologyKeys().contains(NodeLabels.GPU_FABRIC)) {
      pending.forEach(
          pod ->
              pod.shape()
                  .deviceClaims()
                  .map(DeviceClaims::gangTopologyKeys)
                  .ifPresent(keys::addAll));
    }
    ImmutableSet<String> all =
        Sets.union(gang.requiredSets().keySet(), gang.optionalSets().keySet()).immutableCopy();
    GangLevel root =
        new GangLevel(new Gang.Part(all, keys.build().asList(), gang.preferredTopologyKeys()));
    for (Gang.Part part : gang.parts()) {
      if (!part.podSets().isEmpty()) {
        List<GangLevel> path = root.pathTo(part.podSets().iterator().next());
        path.get(path.size() - 1).add(new GangLevel(part));
      }
    }
    return root;
  }

  /** This level and those within it that hold the pod set, from the outside in. */
  List<GangLevel> pathTo(String podSet) {
    List<GangLevel> path = new ArrayList<>();
    for (GangLevel level = this; level != null; ) {
      path.add(level);
      level = level.innerBySet.get(podSet);
    }
    return path;
  }

  /** The level directly within this one to which the pod set belongs. */
  Optional<GangLevel> innerWith(String podSet) {
    return Optional.ofNullable(innerBySet.get(podSet));
  }

  private void add(GangLevel level) {
    inner.add(level);
    level.part.podSets().forEach(set -> innerBySet.putIfAbsent(set, level));
  }

  List<GangLevel> inner() {
    return inner;
  }

  List<String> requiredKeys() {
    return part.requiredKeys();
  }

  /** The required keys with all of the preferred ones, then with one fewer each time. */
  List<List<String>> preferredKeysNarrowestFirst() {
    List<List<String>> choices = new ArrayList<>();
    for (int count = part.preferredKeys().size(); count > 0; count--) {
      choices.add(
          ImmutableList.copyOf(
              Iterables.concat(part.requiredKeys(), part.preferredKeys().subList(0, count))));
    }
    return choices;
  }
}
