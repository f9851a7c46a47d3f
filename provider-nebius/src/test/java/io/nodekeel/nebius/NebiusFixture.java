package io.nodekeel.nebius;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.nebius.emulator.Call;
import io.nodekeel.nebius.emulator.CallFault;
import io.nodekeel.nebius.emulator.GroupDefinition;
import io.nodekeel.nebius.emulator.Method;
import io.nodekeel.nebius.emulator.NebiusEmulator;
import io.nodekeel.nebius.emulator.Quirk;
import io.nodekeel.nebius.emulator.Shortage;
import io.nodekeel.nebius.emulator.VictimOrder;
import io.nodekeel.testkit.contract.CloudFixture;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The emulator as the contract suite sees it. */
final class NebiusFixture implements CloudFixture {
  private final Rig rig = new Rig();
  private final NebiusEmulator nebius = rig.nebius;
  private final List<String> groupIds = new ArrayList<>();

  NebiusFixture(Consumer<NebiusEmulator> behaviour) {
    behaviour.accept(nebius);
  }

  @Override
  public String addGroup(int minSize, int maxSize) {
    return add(Rig.h100("group-" + groupIds.size()), minSize, maxSize);
  }

  @Override
  public String addSpotGroup(int minSize, int maxSize) {
    return add(Rig.h100("group-" + groupIds.size()).preemptible(), minSize, maxSize);
  }

  private String add(GroupDefinition definition, int minSize, int maxSize) {
    String id = nebius.addGroup(definition);
    rig.set("groups." + id + ".min-size", minSize);
    rig.set("groups." + id + ".max-size", maxSize);
    groupIds.add(id);
    return id;
  }

  @Override
  public Optional<String> addForeignGroup() {
    return Optional.of(nebius.addGroup(Rig.h100("foreign").autoscaling(1, 3)));
  }

  @Override
  public CloudProvider connect() {
    return rig.connect();
  }

  @Override
  public void elapse(Duration time) {
    rig.clock.advance(time);
  }

  @Override
  public int targetSize(String groupId) {
    return nebius.group(groupId).target();
  }

  @Override
  public Set<String> instances(String groupId) {
    return Set.copyOf(rig.instances(groupId));
  }

  @Override
  public boolean inject(Fault fault) {
    switch (fault) {
      case NO_NEW_INSTANCES -> groupIds.forEach(id -> nebius.setShortage(id, Shortage.SILENT));
      case STALE_LISTINGS -> nebius.freezeListings();
      case LOST_REPLIES -> always(CallFault.LOST_REPLY, Call::isChange);
      case REFUSED_CREDENTIALS -> always(CallFault.UNAUTHENTICATED, call -> true);
      case BROKEN_LISTINGS -> {
        nebius.enable(Quirk.PAGES_ARE_SMALL);
        always(
            CallFault.UNAVAILABLE,
            call -> call.method() == Method.LIST_INSTANCES && !call.subject().isEmpty());
      }
    }
    return true;
  }

  @Override
  public boolean refuseDeletionOf(String providerId) {
    always(CallFault.DENIED, call -> call.isChange() && providerId.endsWith(call.subject()));
    return true;
  }

  @Override
  public boolean changeImage(String groupId) {
    nebius.upgrade(groupId);
    return true;
  }

  @Override
  public Optional<Instant> giveNotice(String providerId, Duration after) {
    Instant deadline = rig.clock.instant().plus(after);
    nebius.scheduleMaintenance(providerId, deadline.plus(Duration.ofHours(1)));
    return Optional.of(deadline);
  }

  @Override
  public boolean preempt(String providerId) {
    nebius.preempt(providerId);
    return true;
  }

  @Override
  public void heal() {
    nebius.heal();
  }

  @Override
  public Set<String> secrets() {
    return Sets.union(nebius.issuedTokens(), Set.of(NebiusEmulator.CLOUD_INIT));
  }

  @Override
  public void close() {
    try (rig) {
      // The suite excuses a lost node that raises the alarm, which only a badly picking service
      // may.
      if (nebius.victimOrder() == VictimOrder.UNHEALTHY_FIRST) {
        assertThat(groupIds)
            .allSatisfy(
                id -> assertThat(nebius.group(id).labels()).doesNotContainKey("nodekeel-alarm"));
      }
    }
  }

  private void always(CallFault fault, Predicate<Call> matches) {
    nebius.inject(fault, Integer.MAX_VALUE, matches);
  }
}
