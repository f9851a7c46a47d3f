package io.nodekeel.engine.internal.group;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Sets;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.NodeGroup;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Asks a provider, and turns an answer that cannot be true into a failure. The engine spends memory
 * on each ordered node and a thread on each group, so those numbers have limits, set far above any
 * real cluster's.
 */
final class ProviderAnswers {
  private static final int LARGEST_GROUP = 200_000;
  private static final int MOST_GROUPS = 2_000;
  private static final Instant LATEST_TIME = Instant.parse("9999-12-31T00:00:00Z");

  private ProviderAnswers() {}

  /** The groups by id. */
  static ImmutableMap<String, NodeGroup> list(CloudProvider provider) throws CloudException {
    List<NodeGroup> listed = provider.nodeGroups();
    if (listed.size() > MOST_GROUPS) {
      throw invalidAnswer(listed.size() + " groups, where the limit is " + MOST_GROUPS);
    }
    Map<String, NodeGroup> groups = new LinkedHashMap<>();
    for (NodeGroup group : listed) {
      String id = group.id();
      if (id == null || id.isBlank()) {
        throw invalidAnswer("a group without an id");
      } else if (groups.put(id, group) != null) {
        throw invalidAnswer("two groups with the id '" + id + "'");
      }
    }
    return ImmutableMap.copyOf(groups);
  }

  /** The group's state, in which a maximum that stands for "no limit" is brought within ours. */
  static GroupState read(NodeGroup group, String listedId) throws CloudException {
    GroupState state = group.refresh();
    String id = group.id();
    if (!listedId.equals(id)) {
      throw invalidAnswer("the id '" + id + "' for the group that it listed as '" + listedId + "'");
    } else if (state == null) {
      throw invalidAnswer("null in place of the group's state");
    }
    checkAtMost(LARGEST_GROUP, state.targetSize(), "a target size");
    checkAtMost(LARGEST_GROUP, state.minSize(), "a minimum size");
    checkAtMost(LARGEST_GROUP, state.instances().size(), "an instance count");
    if (state
        .growthFailure()
        .filter(failed -> failed.occurredAt().isAfter(LATEST_TIME))
        .isPresent()) {
      throw invalidAnswer("a failure that lies in the far future");
    }
    return state.maxSize() > LARGEST_GROUP
        ? state.toBuilder().bounds(state.minSize(), LARGEST_GROUP).build()
        : state;
  }

  /** An instance that is listed twice would be counted twice, and hide a missing one. */
  static void checkDistinct(List<Instance> instances) throws CloudException {
    Set<String> seen = Sets.newHashSetWithExpectedSize(instances.size());
    for (Instance instance : instances) {
      if (!seen.add(instance.providerId())) {
        throw invalidAnswer("instance '" + instance.providerId() + "' twice");
      }
    }
  }

  private static void checkAtMost(int limit, int number, String what) throws CloudException {
    if (number > limit) {
      throw invalidAnswer(what + " of " + number + ", where the limit is " + limit);
    }
  }

  private static CloudException invalidAnswer(String what) {
    return new CloudException(CloudError.Kind.INVALID, "the provider gave " + what);
  }
}
