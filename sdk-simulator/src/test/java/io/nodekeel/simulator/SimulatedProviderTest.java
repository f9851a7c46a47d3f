package io.nodekeel.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.ProviderCatalog;
import io.nodekeel.api.provider.ProviderContext;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.api.provider.StateStore;
import io.nodekeel.simulator.internal.cloud.Outage;
import io.nodekeel.simulator.internal.cloud.SimulatedCloud;
import io.nodekeel.simulator.internal.cloud.SimulatedGroup;
import io.nodekeel.simulator.internal.workload.GroupSpec;
import io.nodekeel.simulator.internal.world.VirtualTime;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SimulatedProviderTest {
  @Test
  void withdrawingPartOfAnAtomicRequestCancelsAllOfIt() throws CloudException {
    SimulatedCloud silent = new SimulatedCloud(new VirtualTime());
    silent.addOutage(
        new Outage("a", Outage.Kind.SILENT_STOCKOUT, Duration.ZERO, Duration.ofHours(1)));
    SimulatedGroup group =
        silent.addGroup(
            new GroupSpec(
                "a",
                NodeShape.builder(Resources.NONE).build(),
                0,
                9,
                OptionalDouble.empty(),
                Duration.ZERO,
                CapacityType.ON_DEMAND));
    group.grow(Resize.of(0, 1, "plain"));
    group.grow(Resize.of(1, 4, "whole").atomically());

    group.withdraw(Resize.of(4, 3, "part"));

    assertThat(group.target()).isOne();
  }

  private final VirtualTime time = new VirtualTime();
  private List<NodeGroup> groups;

  @BeforeEach
  void createThroughDiscovery(@TempDir Path folder) throws IOException, CloudException {
    Path file =
        Files.writeString(
            folder.resolve("groups.csv"),
            """
        name,cpu_milli,memory_mib,gpus,gpu_model,max_pods,min,max,price_per_hour,boot_s
        a,8000,1024,1,T4,110,0,3,2,60
        b,8000,1024,0,,110,0,3,1,60
        """);
    ProviderContext context =
        ProviderContext.of(
            Settings.of(Map.of("groups-file", file)), time, Runnable::run, StateStore.inMemory());
    groups =
        ProviderCatalog.discover(getClass().getClassLoader())
            .factory("simulated")
            .create(context)
            .nodeGroups();
  }

  @Test
  void growthIsIdempotentBoundedAndTakesTheBootTime() throws CloudException {
    NodeGroup group = groups.get(0);
    group.grow(Resize.of(0, 2, "k"));
    group.grow(Resize.of(0, 2, "k"));

    assertThat(group.refresh().instances())
        .extracting(Instance::state)
        .containsExactly(Instance.State.CREATING, Instance.State.CREATING);
    time.runUntil(VirtualTime.START.plusSeconds(60));
    assertThat(group.refresh().instances())
        .extracting(Instance::state)
        .containsOnly(Instance.State.RUNNING);
    assertThatThrownBy(() -> group.grow(Resize.of(0, 1, "stale")))
        .hasMessageContaining("is 2, not 0");
    assertThatThrownBy(() -> group.grow(Resize.of(2, 4, "greedy")))
        .hasMessageContaining("maximum is 3");
  }

  @Test
  void shrinksOnlyByTheNamesOfItsOwnInstances() throws CloudException {
    groups.get(0).grow(Resize.of(0, 2, "k1"));
    groups.get(1).grow(Resize.of(0, 1, "k2"));
    Deletion deletion = Deletion.of(List.of("simulated://a-1", "simulated://b-3"), "k3");

    assertThat(groups.get(0).delete(deletion)).containsOnlyKeys("simulated://b-3");
    assertThat(groups.get(0).delete(deletion)).containsOnlyKeys("simulated://b-3");
    assertThat(groups.get(0).refresh().targetSize()).isEqualTo(1);
    assertThatThrownBy(() -> groups.get(0).withdraw(Resize.of(1, 0, "k4")))
        .hasMessageContaining("has 1 instances");
  }
}
