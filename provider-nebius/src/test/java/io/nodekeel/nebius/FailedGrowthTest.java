package io.nodekeel.nebius;

import static io.nodekeel.nebius.Rig.deletion;
import static io.nodekeel.nebius.Rig.h100;
import static io.nodekeel.nebius.Rig.resize;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudError.Kind;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.nebius.emulator.NebiusEmulator;
import io.nodekeel.nebius.emulator.Quirk;
import io.nodekeel.nebius.emulator.Shortage;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class FailedGrowthTest {
  @AutoClose private final Rig rig = new Rig();
  private final NebiusEmulator nebius = rig.nebius;
  private final String id = rig.manage(h100("train"));

  @ParameterizedTest
  @CsvSource({
    "STOCKOUT, CODES_ARE_UNKNOWN, OUT_OF_CAPACITY, insufficient hardware resources",
    "STOCKOUT, EVENTS_HAVE_NO_DETAILS, OUT_OF_CAPACITY, RESOURCE_EXHAUSTED",
    "STOCKOUT, RETRY_TYPE_IS_UNSET, OUT_OF_CAPACITY, requested 8gpu-128vcpu-1600gb",
    "QUOTA, CODES_ARE_UNKNOWN, QUOTA, 'quota compute.instance.gpu.h100 allows 8, not 16'",
    "QUOTA_WITHOUT_EVENT, OPERATIONS_END_LATE, QUOTA, Quota compute.instance.gpu.h100 is exceeded"
  })
  void aShortageShowsWithItsCauseAlsoAfterARestart(
      Shortage shortage, Quirk quirk, Kind kind, String message) throws CloudException {
    nebius.enable(quirk);
    Instant start = rig.clock.instant();
    NodeGroup group = growInto(shortage);

    for (NodeGroup reader : List.of(group, rig.connect(id))) {
      GroupState.GrowthFailure failure = reader.refresh().growthFailure().orElseThrow();
      assertThat(failure.error().kind()).isEqualTo(kind);
      assertThat(failure.error().message()).contains(message);
      assertThat(failure.occurredAt()).isBetween(start, start.plusSeconds(339));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"NONE", "PASSING"})
  void bootingAndWhatTheCloudRetriesAreNoFailure(Shortage shortage) throws CloudException {
    assertThat(growInto(shortage).refresh().growthFailure()).isEmpty();
  }

  @Test
  void anOperationThatFailsInTheEndIsAFailure() throws CloudException {
    nebius.enable(Quirk.OPERATIONS_END_LATE);
    NodeGroup group = growInto(Shortage.SILENT);
    assertThat(group.refresh().growthFailure()).isEmpty();

    GroupState state = rig.readAfter(group, ofHours(1));

    assertThat(state.growthFailure().orElseThrow().error().kind()).isEqualTo(Kind.OUT_OF_CAPACITY);
  }

  @Test
  void aStockoutStartsFor339SecondsAndThenStaysStopped() throws CloudException {
    rig.set("cache-time", "0s");
    nebius.setShortage(id, Shortage.STOCKOUT);
    NodeGroup group = rig.connect(id);
    group.grow(resize(0, 1));

    GroupState starting = rig.readAfter(group, ofSeconds(338));
    assertThat(nebius.instanceStates(id).values()).containsExactly("STARTING");
    assertThat(starting.instances())
        .extracting(Instance::state)
        .containsExactly(Instance.State.CREATING);
    assertThat(starting.growthFailure()).isEmpty();

    for (Duration wait : List.of(ofSeconds(1), ofHours(3))) {
      assertThat(rig.readAfter(group, wait).instances())
          .extracting(Instance::state, instance -> instance.error().map(CloudError::toString))
          .containsExactly(
              tuple(
                  Instance.State.STOPPED,
                  Optional.of(
                      "out of capacity: RESOURCE_EXHAUSTED: VM schedule timeout, most likely due to insufficient hardware resources; requested 8gpu-128vcpu-1600gb")));
    }
  }

  @ParameterizedTest
  @CsvSource({"STOCKOUT, OUT_OF_CAPACITY", "QUOTA, QUOTA"})
  void anInstanceThatCouldNotStartCarriesTheErrorAndCanBeDeleted(Shortage shortage, Kind kind)
      throws CloudException {
    nebius.enable(Quirk.FAILED_INSTANCES_STAY);
    nebius.resize(id, 1);
    rig.clock.advance(ofMinutes(3));
    NodeGroup group = growInto(shortage);

    Instance failed = group.refresh().instances().get(1);
    assertThat(failed.state()).isEqualTo(Instance.State.STOPPED);
    assertThat(failed.error().orElseThrow().kind()).isEqualTo(kind);
    String running = rig.instances(id).get(0);
    group.delete(deletion(failed.providerId()));

    assertThat(rig.run(group, ofMinutes(1)).shrinkPause()).isEmpty();
    assertThat(rig.instances(id)).containsExactly(running);
    assertThat(nebius.group(id).target()).isOne();
  }

  @Test
  void tellsPreemptionFromMaintenanceAndDamage() throws CloudException {
    String spot = rig.manage(h100("spot").preemptible().fixedCount(3));
    NodeGroup group = rig.connect(spot);
    nebius.preempt(rig.instances(spot).get(0));
    nebius.stopForMaintenance(rig.instances(spot).get(1));
    nebius.breakInstance(rig.instances(spot).get(2));

    assertThat(rig.readAfter(group, ofSeconds(45)).instances())
        .extracting(Instance::state, instance -> instance.error().map(CloudError::kind))
        .containsExactly(
            tuple(Instance.State.STOPPED, Optional.of(Kind.OUT_OF_CAPACITY)),
            tuple(Instance.State.REPAIRING, Optional.empty()),
            tuple(Instance.State.STOPPED, Optional.of(Kind.INVALID)));
  }

  private NodeGroup growInto(Shortage shortage) throws CloudException {
    nebius.setShortage(id, shortage);
    NodeGroup group = rig.connect(id);
    int size = group.refresh().targetSize();
    group.grow(resize(size, size + 1));
    rig.readAfter(group, ofMinutes(6));
    return group;
  }
}
