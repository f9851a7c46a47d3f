package io.nodekeel.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.LabelRequirement;
import io.nodekeel.api.cluster.NeighborRule;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Preference;
import io.nodekeel.api.cluster.Quota;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.Assignment;
import io.nodekeel.api.policy.Headroom;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.GroupState;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The values that a policy or provider may compare, or use as keys. */
class ValueEqualityTest {
  private static final Pod POD =
      Pod.builder("p", PodShape.of(Resources.NONE, GpuRequest.NONE)).build();

  @Test
  void eachEqualsItsCopyAndNothingElse() {
    List<Object> values = distinctValues();
    List<Object> copies = distinctValues();

    for (int i = 0; i < values.size(); i++) {
      Object value = values.get(i);
      assertThat(copies).filteredOn(value::equals).containsExactly(copies.get(i));
      assertThat(value).hasSameHashCodeAs(copies.get(i));
    }
    assertThat(values.stream().map(Object::toString)).doesNotHaveDuplicates();
  }

  @Test
  void theOrderOfALabelsValuesDoesNotSplitAShape() {
    assertThat(selecting("a", "b"))
        .isEqualTo(selecting("b", "a"))
        .hasSameHashCodeAs(selecting("b", "a"));
  }

  private static PodShape selecting(String... zones) {
    return POD.shape()
        .withSelector(NodeSelector.allOf(List.of(LabelRequirement.in("zone", zones))));
  }

  /** Each differs from the first of its class in one part. */
  private static List<Object> distinctValues() {
    Reason why = Reason.of(Reason.Code.OTHER, "why");
    NodeSelector some = NodeSelector.allOf(List.of(LabelRequirement.in("k", "v")));
    ImmutableList<String> none = ImmutableList.of();
    CloudError quota = new CloudError(CloudError.Kind.QUOTA, "no");
    CloudError denied = new CloudError(CloudError.Kind.DENIED, "no");
    return List.of(
        new Action.Grow("a", 1, why),
        new Action.Grow("b", 1, why),
        new Action.Grow("a", 2, why),
        new Action.Grow("a", 1, true, why),
        new Action.Grow("a", 1, Reason.of(Reason.Code.OTHER, "why not")),
        new Action.Withdraw("a", 1, why),
        new Action.Withdraw("b", 1, why),
        new Action.Withdraw("a", 2, why),
        new Action.Close("a", why),
        new Action.Close("b", why),
        new Action.Reopen("a", why),
        new Action.Reopen("b", why),
        new Action.Remove("a", why),
        new Action.Remove("b", why),
        new Action.Remove("a", ImmutableSet.of("g"), why),
        new Assignment(POD, new Assignment.ExistingNode("a"), ImmutableList.of()),
        new Assignment(POD, new Assignment.NewNode("a", 0), ImmutableList.of()),
        new Assignment(POD, new Assignment.ExistingNode("a"), ImmutableList.of(0)),
        new Headroom(0, 0, 0, 0),
        new Headroom(1, 0, 0, 0),
        new Headroom(0, 1, 0, 0),
        new Headroom(0, 0, 1, 0),
        new Headroom(0, 0, 0, 1),
        new Quota(0, 0, 0),
        new Quota(1, 0, 0),
        new Quota(0, 1, 0),
        new Quota(0, 0, 1),
        new NeighborRule.Near("t", "k"),
        new NeighborRule.Near("u", "k"),
        new NeighborRule.Near("t", "l"),
        new NeighborRule.Apart("t", "k"),
        new NeighborRule.Spread("t", "k", 1, 1, NodeSelector.ANY, false),
        new NeighborRule.Spread("u", "k", 1, 1, NodeSelector.ANY, false),
        new NeighborRule.Spread("t", "k", 2, 1, NodeSelector.ANY, false),
        new NeighborRule.Spread("t", "k", 1, 2, NodeSelector.ANY, false),
        new NeighborRule.Spread("t", "k", 1, 1, some, false),
        new NeighborRule.Spread("t", "k", 1, 1, NodeSelector.ANY, true),
        Preference.of(1, some),
        Preference.of(2, some),
        Preference.of(1, NodeSelector.ANY),
        Preference.of(1, new NeighborRule.Near("t", "k")),
        Preference.of(1, new NeighborRule.Apart("t", "k")),
        new Gang.Part(ImmutableSet.of("a"), none, none),
        new Gang.Part(ImmutableSet.of("b"), none, none),
        new Gang.Part(ImmutableSet.of("a"), ImmutableList.of("k"), none),
        new Gang.Part(ImmutableSet.of("a"), none, ImmutableList.of("k")),
        quota,
        denied,
        new CloudError(CloudError.Kind.QUOTA, "never"),
        new GroupState.GrowthFailure(Instant.EPOCH, quota),
        new GroupState.GrowthFailure(Instant.MAX, quota),
        new GroupState.GrowthFailure(Instant.EPOCH, denied));
  }
}
