package io.nodekeel.nebius;

import static io.nodekeel.nebius.Rig.errorOf;
import static io.nodekeel.nebius.Rig.h100;
import static io.nodekeel.nebius.Rig.resize;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.nodekeel.api.provider.CloudError.Kind;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.nebius.emulator.Call;
import io.nodekeel.nebius.emulator.CallFault;
import io.nodekeel.nebius.emulator.Method;
import io.nodekeel.nebius.emulator.NebiusEmulator;
import io.nodekeel.nebius.emulator.Quirk;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ListingTest {
  @AutoClose private final Rig rig = new Rig();
  private final NebiusEmulator nebius = rig.nebius;

  @Test
  void fiveThousandInstancesInFiftyGroupsTakeOneCallAPage() throws CloudException {
    IntStream.range(0, 50).forEach(i -> nebius.addGroup(h100("group-" + i).fixedCount(100)));
    rig.set("group-defaults.max-size", 100);
    rig.set("capacity-hints", false);
    CloudProvider provider = rig.connect();

    assertThat(callsOfARound(provider, Duration.ZERO))
        .containsOnly(
            entry(Method.GET_CLUSTER, 1),
            entry(Method.LIST_GROUPS, 1),
            entry(Method.LIST_INSTANCES, 10),
            entry(Method.GET_PLATFORM, 1),
            entry(Method.ESTIMATE_PRICE, 1));
    assertThat(callsOfARound(provider, ofSeconds(10))).containsOnly(entry(Method.LIST_GROUPS, 1));
    assertThat(callsOfARound(provider, ofMinutes(1)))
        .containsOnly(entry(Method.LIST_GROUPS, 1), entry(Method.LIST_INSTANCES, 10));
  }

  @Test
  void betweenListingsOnlyAChangingGroupIsFetched() throws CloudException {
    rig.set("list-interval", "10m");
    String id = rig.manage(h100("train"));
    NodeGroup group = rig.connect(id);
    group.grow(resize(0, 2));
    assertThat(rig.run(group, ofSeconds(10)).instances())
        .extracting(Instance::state)
        .containsOnly(Instance.State.CREATING);
    nebius.takeCalls();

    assertThat(rig.run(group, ofSeconds(50)).instances())
        .extracting(Instance::state)
        .containsOnly(Instance.State.RUNNING);

    assertThat(nebius.takeCalls())
        .extracting(Call::method)
        .containsOnly(Method.LIST_GROUPS, Method.GET_INSTANCES);
  }

  @Test
  void aPageMayBeLargerThanGrpcsDefaultLimit() throws CloudException {
    String id = rig.manage(h100("one").fixedCount(100).cloudInit("#".repeat(32_768)));
    rig.manage(h100("two").fixedCount(100).cloudInit("#".repeat(32_768)));

    assertThat(rig.connect(id).refresh().instances()).hasSize(100);
  }

  @Test
  void aFailedPageLeavesTheLastListingWithItsAgeForThreeMinutes() throws CloudException {
    nebius.enable(Quirk.PAGES_ARE_SMALL);
    NodeGroup group = rig.connect(rig.manage(h100("train").fixedCount(5)));
    GroupState before = group.refresh();
    nebius.inject(CallFault.UNAVAILABLE, 99, call -> call.subject().equals("4"));

    assertThat(rig.readAfter(group, ofMinutes(2))).isEqualTo(before);

    assertThat(errorOf(() -> rig.readAfter(group, ofMinutes(1))).kind()).isEqualTo(Kind.TRANSIENT);
  }

  @Test
  void oneFailureServesAllGroups() throws CloudException {
    IntStream.range(0, 5).forEach(i -> rig.manage(h100("group-" + i)));
    List<NodeGroup> groups = rig.connect().nodeGroups();
    nebius.takeCalls();
    nebius.inject(CallFault.DENIED, 99, call -> true);
    rig.clock.advance(ofMinutes(1));

    groups.forEach(group -> assertThat(errorOf(group::refresh).kind()).isEqualTo(Kind.DENIED));

    assertThat(nebius.takeCalls()).hasSize(1);
  }

  @Test
  void whatDropsOutOfAListingIsAskedForById() throws CloudException {
    String id = rig.manage(h100("train").fixedCount(3));
    NodeGroup group = rig.connect(id);

    for (String skipped : List.of(id, rig.instances(id).get(1))) {
      nebius.hideFromListings(skipped);
      assertThat(rig.readAfter(group, ofMinutes(1)).instances()).hasSize(3);
    }
  }

  @Test
  void aDeletedGroupIsNotFound() throws CloudException {
    String id = rig.manage(h100("train").fixedCount(1));
    NodeGroup group = rig.connect(id);
    nebius.deleteGroup(id);

    assertThat(errorOf(() -> rig.readAfter(group, ofMinutes(1))).kind()).isEqualTo(Kind.NOT_FOUND);
  }

  @Test
  void aListingThatGoesRoundInACircleFails() {
    nebius.repeatPageTokens();

    assertThat(errorOf(rig.connect()::nodeGroups).message()).contains("one page token twice");
  }

  private Map<Method, Integer> callsOfARound(CloudProvider provider, Duration later)
      throws CloudException {
    rig.clock.advance(later);
    int instances = 0;
    for (NodeGroup group : provider.nodeGroups()) {
      group.advance();
      instances += group.refresh().instances().size();
    }
    assertThat(instances).isEqualTo(5000);
    Map<Method, Integer> counts = new EnumMap<>(Method.class);
    nebius.takeCalls().forEach(call -> counts.merge(call.method(), 1, Integer::sum));
    return counts;
  }
}
