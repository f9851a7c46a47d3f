package io.nodekeel.gcp;

import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.gcp.emulator.Call;
import io.nodekeel.gcp.emulator.CallFault;
import io.nodekeel.gcp.emulator.ComputeEmulator;
import io.nodekeel.gcp.emulator.GroupDefinition;
import io.nodekeel.gcp.emulator.Shortage;
import io.nodekeel.testkit.contract.CloudFixture;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** The emulator as the contract suite sees it. */
final class GcpFixture implements CloudFixture {
  private final Rig rig = new Rig();
  private final ComputeEmulator compute = rig.compute;
  private final Function<String, GroupDefinition> kind;

  GcpFixture(Function<String, GroupDefinition> kind) {
    this.kind = kind;
    compute.setPageSize(3);
  }

  @Override
  public String addGroup(int minSize, int maxSize) {
    return rig.add(kind.apply("group-" + compute.groupIds().size()), minSize, maxSize);
  }

  @Override
  public Optional<String> addForeignGroup() {
    return Optional.of(compute.addGroup(kind.apply("foreign")));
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
    return compute.targetSize(groupId);
  }

  @Override
  public Set<String> instances(String groupId) {
    return Set.copyOf(compute.instances(groupId));
  }

  @Override
  public boolean inject(Fault fault) {
    switch (fault) {
      case NO_NEW_INSTANCES ->
          compute.groupIds().forEach(id -> compute.setShortage(id, Shortage.SILENT));
      case STALE_LISTINGS -> compute.freezeListings();
      case BROKEN_LISTINGS ->
          compute.inject(CallFault.UNAVAILABLE, Integer.MAX_VALUE, Call::isLaterPage);
      case LOST_REPLIES -> compute.inject(CallFault.LOST_REPLY, Integer.MAX_VALUE, Call::isChange);
      case REFUSED_CREDENTIALS ->
          compute.inject(CallFault.UNAUTHENTICATED, Integer.MAX_VALUE, call -> true);
    }
    return true;
  }

  @Override
  public boolean changeImage(String groupId) {
    compute.changeTemplate(
        groupId, vm -> vm.getDisksBuilder(0).getInitializeParamsBuilder().setSourceImage("new"));
    return true;
  }

  @Override
  public Optional<Instant> giveNotice(String providerId, Duration after) {
    Instant start = rig.clock.instant().plus(after);
    compute.scheduleMaintenance(providerId, start);
    return Optional.of(start);
  }

  @Override
  public String addSpotGroup(int minSize, int maxSize) {
    return rig.add(kind.apply("spot").spot(), minSize, maxSize);
  }

  @Override
  public boolean preempt(String providerId) {
    compute.groupIds().forEach(id -> compute.setShortage(id, Shortage.STOCKOUT));
    compute.preempt(providerId);
    return true;
  }

  @Override
  public void heal() {
    compute.heal();
  }

  @Override
  public Set<String> secrets() {
    return Set.of(ComputeEmulator.TOKEN, ComputeEmulator.USER_DATA);
  }

  @Override
  public void close() {
    rig.close();
  }
}
