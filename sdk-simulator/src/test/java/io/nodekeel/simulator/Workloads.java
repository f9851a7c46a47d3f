package io.nodekeel.simulator;

import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.simulator.internal.workload.GroupSpec;
import io.nodekeel.simulator.internal.workload.Job;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;

/** Small workloads for tests. */
final class Workloads {
  private Workloads() {}

  /** A group of up to ten nodes with 16 CPUs, which boot in three minutes. */
  static GroupSpec group(String name, int gpus, double price) {
    return new GroupSpec(
        name,
        NodeShape.builder(Resources.ofMib(16_000, 65_536)).gpus(gpus).build(),
        0,
        10,
        OptionalDouble.of(price),
        Duration.ofMinutes(3),
        CapacityType.ON_DEMAND);
  }

  /** Holds this many nodes from the start, and no more. */
  static GroupSpec fixed(GroupSpec group, int nodes) {
    return new GroupSpec(
        group.name(),
        group.shape(),
        nodes,
        nodes,
        group.pricePerHour(),
        Duration.ZERO,
        group.capacityType());
  }

  static Job job(
      String name,
      long submit,
      long duration,
      int replicas,
      long cpus,
      GpuRequest gpus,
      boolean movable) {
    return Job.of(
        name,
        Duration.ofSeconds(submit),
        Duration.ofSeconds(duration),
        replicas,
        PodShape.of(Resources.ofMib(cpus * 1000, 1024), gpus),
        movable);
  }

  static Workload of(List<GroupSpec> groups, Job... jobs) {
    return new Workload(List.of(jobs), groups, List.of(), List.of());
  }

  static Settings policy(String name) {
    return Settings.of(Map.of("policy", name));
  }
}
