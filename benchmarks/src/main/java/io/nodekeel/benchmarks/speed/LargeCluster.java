package io.nodekeel.benchmarks.speed;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Resources;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * Makes the objects of a cluster of ten groups, half of them with GPUs, and keeps none. Each node
 * has 30 slots for pods of ReplicaSets of 100, and is between about 60% and 100% used.
 */
final class LargeCluster {
  private static final int GROUPS = 10;
  private static final int PODS_PER_NODE = 30;
  private static final int REPLICAS = 100;
  private static final int CPUS = 64;
  private static final int MEMORY_GIB = 256;
  private static final int GPUS = 8;

  /** A pod's phase, and how many passes it takes to get there. */
  enum PodPhase {
    UNSCHEDULABLE(0),
    BOUND(1),
    RUNNING(2);

    private final int passesOld;

    PodPhase(int passesOld) {
      this.passesOld = passesOld;
    }

    int passesOld() {
      return passesOld;
    }
  }

  private final int size;
  private final List<String> providerIds = new ArrayList<>();

  LargeCluster(SimulatedEnvironment environment, int size) {
    this.size = size;
    for (int group = 0; group < GROUPS; group++) {
      NodeShape shape =
          NodeShape.builder(Resources.ofMib(CPUS * 1_000L, MEMORY_GIB * 1_024L))
              .gpus(gpus(group))
              .labels(labels(group))
              .build();
      providerIds.addAll(
          environment.addGroup("pool-" + group, shape, 2 + gpus(group), size / GROUPS));
    }
  }

  static String nodeName(int index) {
    return "node-" + index;
  }

  int slots() {
    return size * PODS_PER_NODE;
  }

  Node node(String name) {
    int index = Integer.parseInt(name.substring(name.indexOf('-') + 1));
    int group = groupOf(index);
    Map<String, Quantity> resources = resources(CPUS * 1_000, MEMORY_GIB * 1_024, gpus(group));
    resources.put("pods", new Quantity("110"));
    return new NodeBuilder()
        .withNewMetadata()
        .withName(name)
        .withUid(uid(name))
        .withCreationTimestamp(SimulatedEnvironment.LONG_AGO.toString())
        .addToLabels(labels(group))
        .addToLabels(NodeLabels.HOSTNAME, name)
        .endMetadata()
        .withNewSpec()
        .withProviderID(providerIds.get(index))
        .endSpec()
        .withNewStatus()
        .withCapacity(resources)
        .withAllocatable(resources)
        .addNewCondition()
        .withType("Ready")
        .withStatus("True")
        .endCondition()
        .endStatus()
        .build();
  }

  /** The pod that fills a slot. Each generation is a new pod of the same ReplicaSet. */
  Pod pod(int slot, int generation, PodPhase phase) {
    int node = slot % size;
    int seat = slot / size;
    int app = slot / REPLICAS;
    int fullness = node * 20 / size % 4;
    int gpus = seat < Math.min(gpus(groupOf(node)), 5 + fullness) ? 1 : 0;
    String owner = "app-" + app + "-7d9c6b5f48";
    String name = owner + "-" + generation + "x" + slot;
    boolean bound = phase != PodPhase.UNSCHEDULABLE;
    return new PodBuilder()
        .withNewMetadata()
        .withNamespace("team-" + app % 50)
        .withName(name)
        .withUid(uid(name))
        .withCreationTimestamp(SimulatedEnvironment.LONG_AGO.plusMillis(slot * 100L).toString())
        .addToLabels("app", "app-" + app)
        .addToLabels("pod-template-hash", "7d9c6b5f48")
        .addNewOwnerReference()
        .withApiVersion("apps/v1")
        .withKind("ReplicaSet")
        .withName(owner)
        .withUid(uid(owner))
        .withController(true)
        .endOwnerReference()
        .endMetadata()
        .withNewSpec()
        .withNodeName(bound ? nodeName(node) : null)
        .addNewContainer()
        .withName("main")
        .withNewResources()
        .withRequests(
            resources(1_100 + 250 * fullness + 100 * (seat % 5), 1_024 * (1 + seat % 7), gpus))
        .endResources()
        .endContainer()
        .endSpec()
        .withNewStatus()
        .withPhase(phase == PodPhase.RUNNING ? "Running" : "Pending")
        .addNewCondition()
        .withType(phase == PodPhase.RUNNING ? "Ready" : "PodScheduled")
        .withStatus(bound ? "True" : "False")
        .withReason(bound ? null : "Unschedulable")
        .endCondition()
        .endStatus()
        .build();
  }

  private int groupOf(int node) {
    return node / (size / GROUPS);
  }

  private static int gpus(int group) {
    return group % 2 * GPUS;
  }

  private static Map<String, String> labels(int group) {
    return Map.of(NodeLabels.ZONE, "zone-" + group % 3, "pool", "pool-" + group);
  }

  private static Map<String, Quantity> resources(int cpuMillis, int memoryMib, int gpus) {
    Map<String, Quantity> resources = new HashMap<>();
    resources.put("cpu", new Quantity(cpuMillis + "m"));
    resources.put("memory", new Quantity(memoryMib + "Mi"));
    if (gpus > 0) {
      resources.put(GpuRequest.NVIDIA, new Quantity(Integer.toString(gpus)));
    }
    return resources;
  }

  private static String uid(String name) {
    return UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).toString();
  }
}
