package io.nodekeel.engine.internal.placement;

import com.google.common.math.LongMath;
import com.google.common.primitives.Doubles;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import io.nodekeel.api.cluster.DeviceAllocation;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.internal.device.GpuDevices;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** What is free on one node. Immutable, so a trial placement is undone by keeping the old one. */
public final class Room {
  private static final int[] NO_DEVICES = {};

  private final NodeShape shape;
  private final long cpuMillis;
  private final long memoryBytes;
  private final int podSlots;
  private final Attachments attachments;

  /** The free share of each GPU. Never written after construction. */
  private final int[] devices;

  private final long freeGpuShare;

  private Room(
      NodeShape shape,
      long cpuMillis,
      long memoryBytes,
      int podSlots,
      Attachments attachments,
      int[] devices) {
    this.shape = shape;
    this.cpuMillis = cpuMillis;
    this.memoryBytes = memoryBytes;
    this.podSlots = podSlots;
    this.attachments = attachments;
    this.devices = devices;
    long free = 0;
    for (int share : devices) {
      free += share;
    }
    this.freeGpuShare = free;
  }

  /** A new node of this template. */
  public static Room empty(NodeShape template) {
    return bare(
        template.toBuilder().labels(KubeletLabels.addedTo(template.labels())).build(), List.of());
  }

  /** Only the devices that have been allocated to the pods are taken. */
  private static Room bare(NodeShape declared, List<Pod> pods) {
    NodeShape shape = CountedGpus.asDevices(declared);
    Attachments attachments = Attachments.of(shape, pods);
    int[] devices = shape.gpus() == 0 ? NO_DEVICES : new int[shape.gpus()];
    Arrays.fill(devices, GpuRequest.WHOLE);
    Resources all = shape.allocatable();
    return new Room(
        shape,
        all.cpuMillis(),
        all.memoryBytes(),
        shape.maxPods(),
        attachments,
        lessClaimed(devices, shape, attachments));
  }

  private static int[] lessClaimed(int[] free, NodeShape shape, Attachments attachments) {
    return free.length > 0 && shape.gpuResource().equals(GpuRequest.DRA)
        ? attachments.devices().usage().lower(free)
        : free;
  }

  /**
   * What the node's pods leave. Our own taint is left out: the node's phase already reflects it.
   */
  public static Room of(Node node) {
    Room room = bare(withoutOwnTaint(shapeWithName(node)), node.pods());
    // Pods on known devices go first, so that the others are fitted around them.
    for (Pod pod : node.pods()) {
      if (!pod.devices().isEmpty()) {
        room = room.take(pod.shape(), Ints.toArray(pod.devices()), !pod.allocations().isEmpty());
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
      } else if (pod.allocations().isEmpty()) {
        room = room.take(pod.shape());
      } else {
        boolean fromPlugIn =
            !room.shape.gpuResource().equals(GpuRequest.DRA)
                && pod.shape().gpus().resource().equals(room.shape.gpuResource());
        room =
            room.take(
                pod.shape(),
                fromPlugIn ? room.devicesFor(pod.shape()) : NO_DEVICES,
                /* allocated= */ true);
      }
    }
    return new Room(
        room.shape,
        Math.max(0, room.cpuMillis - cpu),
        Math.max(0, room.memoryBytes - memory),
        room.podSlots - plainPods,
        room.attachments,
        room.devices);
  }

  /** Most pods take only CPU, memory and a slot, and so can be summed. */
  private static boolean isPlain(PodShape pod) {
    return pod.gpus().devices() == 0 && !Attachments.areUsedBy(pod);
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
    return bare(shape, List.of());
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
        && (hasDevicesFor(pod.gpus()) || claimsGpus(pod))
        && (!Attachments.areUsedBy(pod) || attachments.hasRoomFor(pod));
  }

  /** How many such pods, up to {@code most}, may be scheduled here together. */
  public int capacityFor(PodShape pod, int most) {
    if (!accepts(pod)) {
      return 0;
    }
    if (isPlain(pod)) {
      Resources wanted = pod.requests();
      return (int)
          Longs.min(
              most,
              podSlots,
              wanted.cpuMillis() == 0 ? most : cpuMillis / wanted.cpuMillis(),
              wanted.memoryBytes() == 0 ? most : memoryBytes / wanted.memoryBytes());
    }
    int count = 0;
    for (Room room = this; count < most && room.hasRoomFor(pod); room = room.take(pod)) {
      count++;
    }
    return count;
  }

  /** The name of the first resource of which there is too little. */
  public Optional<String> shortage(PodShape pod) {
    if (!hasDevicesFor(pod.gpus()) && !claimsGpus(pod)) {
      return Optional.of("GPU");
    } else if (pod.requests().cpuMillis() > cpuMillis) {
      return Optional.of("CPU");
    } else if (pod.requests().memoryBytes() > memoryBytes) {
      return Optional.of("memory");
    }
    return podSlots < 1 ? Optional.of("room for pods") : attachments.shortage(pod);
  }

  /** Why the pod's claims cannot be evaluated against the devices here, if they cannot. */
  public Optional<String> claimError(PodShape pod) {
    return pod.deviceClaims().flatMap(attachments.devices()::error);
  }

  /** The DRA devices that are in use. */
  public List<DeviceAllocation> allocations() {
    return attachments.devices().taken();
  }

  /** Whether the pod would take some GPU here, or a part of one. */
  public boolean givesGpuTo(PodShape pod) {
    if (pod.deviceClaims().isEmpty() || pod.gpus().devices() > 0) {
      return pod.gpus().devices() > 0;
    }
    List<DeviceAllocation> after = take(pod).allocations();
    return after.subList(allocations().size(), after.size()).stream()
        .anyMatch(
            taken ->
                GpuDevices.isGpuDriver(taken.device().substring(0, taken.device().indexOf('/'))));
  }

  /** How much of the GPUs the pod would take here, all its devices together. */
  public long gpuShareOf(PodShape pod) {
    return claimsGpus(pod) || (pod.deviceClaims().isPresent() && pod.gpus().devices() == 0)
        ? freeGpuShare - take(pod).freeGpuShare
        : (long) pod.gpus().devices() * pod.gpus().shareOf(shape.gpuMemoryMib());
  }

  /** What is left after the pod is added, on the devices of {@link #devicesFor}. */
  public Room take(PodShape pod) {
    return take(pod, devicesFor(pod), /* allocated= */ false);
  }

  /** The fullest devices that still have room for the pod's share; fewer if it does not fit. */
  public int[] devicesFor(PodShape pod) {
    int wanted = Math.min(pod.gpus().devices(), devices.length);
    if (wanted == 0 || claimsGpus(pod)) {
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
    if (claimsGpus(pod) || other.claimsGpus(pod)) {
      return freeGpuShare < other.freeGpuShare;
    }
    int mine = freeOnFullestDevice(pod);
    int theirs = other.freeOnFullestDevice(pod);
    return mine == theirs ? freeGpuShare < other.freeGpuShare : mine < theirs;
  }

  /**
   * kube-scheduler's default score for a pod that fits: high if much is left, and as much of CPU as
   * of memory.
   */
  double spreadScore(PodShape pod) {
    Resources all = shape.allocatable();
    return Math.min(
        1 - used(cpuMillis - pod.requests().cpuMillis(), all.cpuMillis()),
        1 - used(memoryBytes - pod.requests().memoryBytes(), all.memoryBytes()));
  }

  /**
   * The share in use: of the GPUs on a GPU node, else of CPU, memory or devices, whichever is
   * fullest.
   */
  double utilization() {
    DeviceUsage claimed = shape.devices().isEmpty() ? null : attachments.devices().usage();
    if (claimed != null
        && claimed.ofGpus().isPresent()
        && (devices.length == 0 || shape.gpuResource().equals(GpuRequest.DRA))) {
      // Pods that only count their GPUs show in the free shares alone.
      return Math.max(claimed.ofGpus().getAsDouble(), onlyWholeGpus() ? usedGpuShare() : 0);
    }
    if (devices.length > 0) {
      return usedGpuShare();
    }
    Resources all = shape.allocatable();
    return Doubles.max(
        used(cpuMillis, all.cpuMillis()),
        used(memoryBytes, all.memoryBytes()),
        claimed == null ? 0 : claimed.ofOthers());
  }

  private double usedGpuShare() {
    return used(freeGpuShare, (long) devices.length * GpuRequest.WHOLE);
  }

  private boolean onlyWholeGpus() {
    return shape.devices().size() == devices.length;
  }

  /** Whether the pod's claims, and not its count of GPUs, decide which of them it gets here. */
  private boolean claimsGpus(PodShape pod) {
    if (pod.deviceClaims().isEmpty() || pod.gpus().devices() == 0) {
      return false;
    }
    String resource = pod.gpus().resource();
    return resource.equals(GpuRequest.DRA)
        || (Attachments.mayClaim(pod, resource)
            && !(shape.gpus() > 0 && resource.equals(shape.gpuResource())));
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

  /** Stops at zero, since a real node can be overcommitted or lose a GPU under a running pod. */
  private Room take(PodShape pod, int[] onDevices, boolean allocated) {
    int[] left = onDevices.length == 0 ? devices : devices.clone();
    for (int device : onDevices) {
      if (device >= 0 && device < left.length) {
        left[device] = Math.max(0, left[device] - pod.gpus().shareOf(shape.gpuMemoryMib()));
      }
    }
    Attachments after = Attachments.areUsedBy(pod) ? attachments.take(pod, allocated) : attachments;
    Resources wanted = pod.requests();
    return new Room(
        shape,
        Math.max(0, cpuMillis - wanted.cpuMillis()),
        Math.max(0, memoryBytes - wanted.memoryBytes()),
        podSlots - 1,
        after,
        after.devices().equals(attachments.devices()) ? left : lessClaimed(left, shape, after));
  }
}
