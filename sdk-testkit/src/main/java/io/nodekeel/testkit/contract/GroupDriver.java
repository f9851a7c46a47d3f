package io.nodekeel.testkit.contract;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.Resize;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/** Uses one group of a provider as the engine would. */
final class GroupDriver {
  private static final Duration HOUR = Duration.ofHours(1);
  private static final Duration SHORT_STEP = Duration.ofSeconds(40);
  private static final Duration LONG_STEP = Duration.ofMinutes(5);

  private final CloudFixture cloud;
  private final NodeGroup group;

  GroupDriver(CloudFixture cloud, CloudProvider provider, String groupId) throws CloudException {
    this.cloud = cloud;
    group =
        provider.nodeGroups().stream()
            .filter(listed -> listed.id().equals(groupId))
            .findFirst()
            .orElseThrow(() -> new AssertionError("the provider does not list " + groupId));
  }

  static String newKey() {
    return UUID.randomUUID().toString();
  }

  static Resize resize(int from, int to) {
    return Resize.of(from, to, newKey());
  }

  static Deletion deletion(String... providerIds) {
    return Deletion.of(List.of(providerIds), newKey());
  }

  /** The provider IDs of the instances that are not being deleted. */
  static Set<String> live(GroupState state) {
    return state.instances().stream()
        .filter(instance -> instance.state() != Instance.State.DELETING)
        .map(Instance::providerId)
        .collect(toImmutableSet());
  }

  NodeGroup group() {
    return group;
  }

  int cloudTarget() {
    return cloud.targetSize(group.id());
  }

  Set<String> cloudInstances() {
    return cloud.instances(group.id());
  }

  /** Grows the empty group, waits for it, and returns its instances. */
  List<String> fill(int size) throws CloudException {
    group.grow(resize(0, size));
    assertEquals(size, live(settle()).size(), "instances after growing from 0");
    return cloudInstances().stream().sorted().toList();
  }

  /** Lets an hour or two pass, and checks that the provider then agrees with the cloud. */
  GroupState settle() throws CloudException {
    // Refresh a changing group in small steps at first, and a quiet one in large steps.
    Duration passed = Duration.ZERO;
    GroupState state;
    do {
      Duration step = passed.compareTo(LONG_STEP) < 0 ? SHORT_STEP : LONG_STEP;
      state = readAfter(step);
      passed = passed.plus(step);
    } while (!isQuiet(state) && passed.compareTo(HOUR) < 0);
    readAfter(HOUR);
    state = readAfter(LONG_STEP);
    assertEquals(cloudTarget(), state.targetSize(), "the target size, once all is quiet");
    assertEquals(cloudInstances(), live(state), "the instances, once all is quiet");
    return state;
  }

  /**
   * Waits for shrinking to end with just these instances. A group that declares {@code excuse} may
   * lose others, if it then stops shrinking.
   */
  void settleWith(Collection<String> kept, GroupState.Trait excuse) throws CloudException {
    GroupState state = settle();
    assertEquals(kept.size(), state.targetSize(), "the target size after shrinking");
    if (state.has(excuse) && !cloudInstances().containsAll(kept)) {
      assertTrue(
          state.shrinkPause().isPresent(),
          "an instance that was to stay is lost, with no shrinkPause");
    } else {
      assertEquals(Set.copyOf(kept), cloudInstances(), "the instances after shrinking");
    }
  }

  private GroupState readAfter(Duration time) throws CloudException {
    cloud.elapse(time);
    group.advance();
    return group.refresh();
  }

  private static boolean isQuiet(GroupState state) {
    return state.growthPause().isEmpty()
        && state.shrinkPause().isEmpty()
        && state.instances().stream()
            .allMatch(instance -> instance.state() == Instance.State.RUNNING);
  }
}
