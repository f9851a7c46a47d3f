package io.nodekeel.engine.internal.placement;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.math.LongMath;
import com.google.common.primitives.Ints;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.HostPort;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.cluster.Taint;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What is free on one node. Immutable, so a trial placement is undone by keeping the old one. */
public final class Room {
  private static final int[] NO_DEVICES = {};

  private final NodeShape shape;
  private final long cpuMillis;
  private final long memoryBytes;
  private final int podSlots;
  private final Resources extendedUsed;
  private final ImmutableList<HostPort> takenPorts;

  /** The free share of each GPU. Never written after construction. */
  private final int[] devices;

  private final long freeGpuShare;

  private Room(
      NodeShape shape,
      long cpuMillis,
      long memoryBytes,
      int podSlots,
      Resources extendedUsed,
      ImmutableList<HostPort> takenPorts,
      int[] devices) {
    this.takenPorts = takenPorts;
    this.shape = shape;
    this.cpuMillis = cpuMillis;
    this.memoryBytes = memoryBytes;
    this.podSlots = podSlots;
    this.extendedUsed = extendedUsed;
    this.devices = devices;
    long free = 0;
    for (int share : devices) {
      free += share;
    }
    this.freeGpuShare = free;
  }

  /** A new node of this template. */
  public static Room empty(NodeShape template) {
    return bare(template.toBuilder().labels(KubeletLabels.addedTo(template.labels())).build());
  }

  private static Room bare(NodeShape shape) {
    int[] devices = shape.gpus() == 0 ? NO_DEVICES : new int[shape.gpus()];
    Arrays.fill(devices, GpuRequest.WHOLE);
    Resources all = shape.allocatable();
    return new Room(
        shape,
        all.cpuMillis(),
        all.memoryBytes(),
        shape.maxPods(),
        Resources.NONE,
        shape.takenPorts(),
        devices);
  }

  /**
   * What the node's pods leave. Our own taint is left out: the node's phase already reflects it.
   */
  public static Room of(Node node) {
    Room room = bare(withoutOwnTaint(shapeWithName(node)));
    // Pods on known devices go first, so that the others are fitted around them.
    for (Pod pod : node.pods()) {
      if (!pod.devices().isEmpty()) {
        room = room.take(pod.shape(), Ints.toArray(pod.devices()));
      }
    }
    long cpu = 0;
    long memory = 0;
    int plainPods = 0;
    for (Pod pod : node.pods()) {
      if (!pod.devices().isEmpty()) {
        continue;
      }
      if (isPlain(pod.shape())) {
        cpu = LongMath.saturatedAdd(cpu, pod.shape().requests().cpuMillis());
        memory = LongMath.saturatedAdd(memory, pod.shape().requests().memoryBytes());
        plainPods++;
      } else {
        room = room.take(pod.shape());
      }
    }
    return new Room(
        room.shape,
        Math.max(0, room.cpuMillis - cpu),
        Math.max(0, room.memoryBytes - memory),
        room.podSlots - plainPods,
        room.extendedUsed,
        room.takenPorts,
        room.devices);
  }

  /** Most pods take only CPU, memory and a slot, and so can be summed. */
  private static boolean isPlain(PodShape pod) {
    return pod.gpus().devices() == 0
        && pod.requests().extended().isEmpty()
        && pod.hostPorts().isEmpty();
  }

  /**
   * Adds the name label if it is missing, since selectors use it to tell a node from a template.
   */
  public static NodeShape shapeWithName(Node node) {
    NodeShape shape = node.shape();
    return shape.labels().containsKey(NodeLabels.NAME)
        ? shape
        : shape.toBuilder().label(NodeLabels.NAME, node.name()).build();
  }

  private static NodeShape withoutOwnTaint(NodeShape shape) {
    List<Taint> others =
        shape.taints().stream().filter(taint -> !taint.key().equals(Taint.OWN_KEY)).toList();
    return others.size() == shape.taints().size()
        ? shape
        : shape.toBuilder().taints(others).build();
  }

  /** The same node with nothing on it. */
  public Room vacated() {
    return bare(shape);
  }

  public NodeShape shape() {
    return shape;
  }

  public long cpuMillis() {
    return cpuMillis;
  }

  public long memoryBytes() {
    return memoryBytes;
  }

  public int podSlots() {
    return podSlots;
  }

  /** The free shares of all GPUs together, where one device is {@link GpuRequest#WHOLE}. */
  public long freeGpuShare() {
    return freeGpuShare;
  }

  /** No pod that asks for more of the GPUs than this, all its devices together, fits. */
  public long largestGpuRequest() {
    int most = 0;
    int usable = 0;
    for (int free : devices) {
      most = Math.max(most, free);
      usable += free > 0 ? 1 : 0;
    }
    return Math.min(freeGpuShare, (long) most * usable);
  }

  /** Whether the pod may be scheduled here: room, labels and taints. */
  public boolean accepts(PodShape pod) {
    return hasRoomFor(pod) && shape.admits(pod);
  }

  /** Whether the amounts suffice. A resource that the pod does not request is not checked. */
  public boolean hasRoomFor(PodShape pod) {
    Resources wanted = pod.requests();
    return wanted.cpuMillis() <= cpuMillis
        && wanted.memoryBytes() <= memoryBytes
        && podSlots > 0
        && hasDevicesFor(pod.gpus())
        && (wanted.extended().isEmpty() || scarceExtended(wanted) == null)
        && (pod.hostPorts().isEmpty() || takenPort(pod) == null);
  }

  /** How many such pods, up to {@code most}, may be scheduled here together. */
  public int capacityFor(PodShape pod, int most) {
    if (!accepts(pod)) {
      return 0;
    }
    int count = 0;
    for (Room room = this; count < most && room.hasRoomFor(pod); room = room.take(pod)) {
      count++;
    }
    return count;
  }

  /** The name of the first resource of which there is too little. */
  public Optional<String> shortage(PodShape pod) {
    if (!hasDevicesFor(pod.gpus())) {
      return Optional.of("GPU");
    } else if (pod.requests().cpuMillis() > cpuMillis) {
      return Optional.of("CPU");
    } else if (pod.requests().memoryBytes() > memoryBytes) {
      return Optional.of("memory");
    }
    HostPort port = takenPort(pod);
    if (port != null) {
      return Optional.of("room on host port " + port);
    }
    return podSlots < 1
        ? Optional.of("room for pods")
        : Optional.ofNullable(scarceExtended(pod.requests()));
  }

  /** What is left after the pod is added, on the devices of {@link #devicesFor}. */
  public Room take(PodShape pod) {
    return take(pod, devicesFor(pod));
  }

  /** The fullest devices that still have room for the pod's share; fewer if it does not fit. */
  public int[] devicesFor(PodShape pod) {
    int wanted = Math.min(pod.gpus().devices(), devices.length);
    if (wanted == 0) {
      return NO_DEVICES;
    }
    int share = pod.gpus().shareOf(shape.gpuMemoryMib());
    int[] left = wanted == 1 ? devices : devices.clone();
    int[] chosen = new int[wanted];
    for (int found = 0; found < wanted; found++) {
      int fullest = fullestWithRoom(left, share);
      if (fullest < 0) {
        return Arrays.copyOf(chosen, found);
      }
      chosen[found] = fullest;
      if (wanted > 1) {
        left[fullest] = 0;
      }
    }
    return chosen;
  }

  /** Whether a bin-packing scheduler would pick this node over the other. Both must have room. */
  public boolean isTighterThan(Room other, PodShape pod) {
    if (pod.gpus().devices() == 0) {
      boolean hasGpus = devices.length > 0;
      boolean otherHasGpus = other.devices.length > 0;
      return hasGpus == otherHasGpus ? cpuMillis < other.cpuMillis : otherHasGpus;
    }
    int mine = freeOnFullestDevice(pod);
    int theirs = other.freeOnFullestDevice(pod);
    return mine == theirs ? freeGpuShare < other.freeGpuShare : mine < theirs;
  }

  /** The share in use: of the GPUs on a GPU node, else of CPU or memory, whichever is fuller. */
  double utilization() {
    if (devices.length > 0) {
      return used(freeGpuShare, (long) devices.length * GpuRequest.WHOLE);
    }
    Resources all = shape.allocatable();
    return Math.max(used(cpuMillis, all.cpuMillis()), used(memoryBytes, all.memoryBytes()));
  }

  private static double used(long free, long total) {
    return total == 0 ? 0 : (double) (total - free) / total;
  }

  private int freeOnFullestDevice(PodShape pod) {
    return devices[fullestWithRoom(devices, pod.gpus().shareOf(shape.gpuMemoryMib()))];
  }

  private static int fullestWithRoom(int[] free, int share) {
    int fullest = -1;
    for (int device = 0; device < free.length; device++) {
      if (free[device] >= share && (fullest < 0 || free[device] < free[fullest])) {
        fullest = device;
      }
    }
    return fullest;
  }

  private boolean hasDevicesFor(GpuRequest gpus) {
    int missing = gpus.devices();
    if (missing == 0) {
      return true;
    }
    int share = gpus.shareOf(shape.gpuMemoryMib());
    if (freeGpuShare < share || !gpus.resource().equals(shape.gpuResource())) {
      return false;
    }
    for (int free : devices) {
      if (free >= share && --missing == 0) {
        return true;
      }
    }
    return false;
  }

  private @Nullable HostPort takenPort(PodShape pod) {
    for (HostPort wanted : pod.hostPorts()) {
      if (takenPorts.stream().anyMatch(wanted::conflictsWith)) {
        return wanted;
      }
    }
    return null;
  }

  private @Nullable String scarceExtended(Resources wanted) {
    for (String name : wanted.extended().keySet()) {
      if (wanted.amountOf(name)
          > shape.allocatable().amountOf(name) - extendedUsed.amountOf(name)) {
        return name;
      }
    }
    return null;
  }

  /** Stops at zero, since a real node can be overcommitted or lose a GPU under a running pod. */
  private Room take(PodShape pod, int[] onDevices) {
    int[] left = onDevices.length == 0 ? devices : devices.clone();
    for (int device : onDevices) {
      if (device >= 0 && device < left.length) {
        left[device] = Math.max(0, left[device] - pod.gpus().shareOf(shape.gpuMemoryMib()));
      }
    }
    Resources wanted = pod.requests();
    return new Room(
        shape,
        Math.max(0, cpuMillis - wanted.cpuMillis()),
        Math.max(0, memoryBytes - wanted.memoryBytes()),
        podSlots - 1,
        wanted.extended().isEmpty() ? extendedUsed : extendedUsed.plus(wanted),
        pod.hostPorts().isEmpty()
            ? takenPorts
            : ImmutableList.copyOf(Iterables.concat(takenPorts, pod.hostPorts())),
        left);
  }
}
