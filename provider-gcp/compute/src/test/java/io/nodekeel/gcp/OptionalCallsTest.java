package io.nodekeel.gcp;

import static io.nodekeel.gcp.Rig.deletion;
import static io.nodekeel.gcp.Rig.resize;
import static io.nodekeel.gcp.emulator.GroupDefinition.zonal;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.gcp.emulator.Call;
import io.nodekeel.gcp.emulator.CallFault;
import io.nodekeel.gcp.emulator.ComputeEmulator;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What the provider reads beyond its groups must never get in the way of scaling. */
class OptionalCallsTest {

  @AutoClose private final Rig rig = new Rig();
  private final ComputeEmulator compute = rig.compute;

  @BeforeEach
  void allowGke() {
    rig.settings.put("group-defaults.allow-gke", "true");
  }

  @Test
  void anAccountThatMayMakeNoneOfThemScalesAndIsNotAskedOnEachReading() throws CloudException {
    compute.inject(CallFault.FORBIDDEN, Integer.MAX_VALUE, OptionalCallsTest::isOptional);
    NodeGroup group = rig.manage(zonal("pool", "a2-highgpu-1g").spot().gke("gpu"));

    group.grow(resize(0, 2));
    GroupState state = rig.later(group);
    assertThat(group.delete(deletion(state.instances().get(0).providerId()))).isEmpty();
    assertThat(compute.takeCalls()).anyMatch(OptionalCallsTest::isOptional);

    assertThat(state.pricePerHour()).isEmpty();
    assertThat(state.capacityHint()).isEmpty();
    assertThat(rig.later(group).targetSize()).isOne();
    assertThat(compute.takeCalls()).noneMatch(OptionalCallsTest::isOptional);
  }

  @Test
  @Timeout(60)
  void onlyTheFirstReadingWaitsForThemAndOnlyForTheTimeout() throws CloudException {
    Queue<Runnable> neverStarted = new ArrayDeque<>();
    rig.executor = neverStarted::add;
    rig.settings.put("timeout", "2s");
    NodeGroup group = rig.manage(zonal("pool", "a2-highgpu-1g"));

    // Were each reading to wait, these would outlast the test.
    for (int i = 0; i < 40; i++) {
      assertThat(rig.later(group).pricePerHour()).isEmpty();
    }
    assertThat(compute.takeCalls()).noneMatch(OptionalCallsTest::isOptional);
    assertThat(neverStarted).as("the catalogue, quota and advice, once each").hasSize(3);

    neverStarted.forEach(Runnable::run);
    assertThat(group.refresh().pricePerHour()).isPresent();
  }

  @Test
  void theFirstReadingHasThePriceThoughAnotherThreadFetchesIt() throws CloudException {
    rig.executor = task -> new Thread(task).start();

    assertThat(rig.manage(zonal("pool", "a2-highgpu-1g")).refresh().pricePerHour()).isPresent();
  }

  @Test
  void everyOtherApiFollowsComputesEndpointUnlessItHasItsOwn() throws CloudException {
    String id = rig.add(zonal("pool", "a2-highgpu-1g").gke("gpu"), 0, 1);
    rig.connect().diagnose();
    assertThat(otherApis(compute)).containsExactly("clusters", "skus", "testIamPermissions");

    try (ComputeEmulator other = ComputeEmulator.start(rig.clock)) {
      for (String key : List.of("billing-endpoint", "gke-endpoint", "resource-manager-endpoint")) {
        rig.settings.put(key, other.endpoint());
      }
      rig.reconnect(id).refresh();
      rig.connect().diagnose();

      assertThat(otherApis(compute)).isEmpty();
      assertThat(otherApis(other)).containsExactly("clusters", "skus", "testIamPermissions");
    }
  }

  private static boolean isOptional(Call call) {
    return call.path().startsWith("/v")
        || call.path().matches("regions/[^/]+(/advice/.*)?|.*/(instances|reservations)");
  }

  private static List<String> otherApis(ComputeEmulator emulator) {
    List<Call> calls = emulator.takeCalls();
    return Stream.of("clusters", "skus", "testIamPermissions")
        .filter(word -> calls.stream().anyMatch(call -> call.path().contains(word)))
        .toList();
  }
}
