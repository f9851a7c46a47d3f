package io.nodekeel.simulator.internal.faults.world;

import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeCondition;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Taint;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The true state of a node, which the autoscaler sees only through a lagging watch. */
public final class ModelNode {
  private static final String MIG = "nvidia.com/mig-1g.10gb";

  private final String name;
  private final String providerId;
  private final Pool pool;
  private final NodeShape hardware;
  private final Instant createdAt;
  private final Runnable onChange;
  private final List<Taint> taints = new ArrayList<>();
  private final Map<String, Pod> pods = new LinkedHashMap<>();
  private final Map<String, Pod> nominees = new LinkedHashMap<>();
  private boolean running = true;
  private boolean reachable;
  private boolean showsGpus;
  private boolean showsDevice;
  private boolean refused;

  /** The whole GPUs that it offers once they show. */
  private int gpus;

  private boolean cordoned;
  private boolean excluded;
  private boolean replacementRequested;
  private @Nullable Instant faultySince;

  private final Map<String, Instant> detaching = new LinkedHashMap<>();

  private @Nullable Node described;

  ModelNode(
      String providerId, Pool pool, NodeShape hardware, Instant createdAt, Runnable onChange) {
    name = nameOf(providerId);
    this.providerId = providerId;
    this.pool = pool;
    this.hardware = hardware;
    gpus = hardware.gpus();
    this.createdAt = createdAt;
    this.onChange = onChange;
  }

  public static String nameOf(String providerId) {
    return providerId.substring(providerId.lastIndexOf('/') + 1);
  }

  public String name() {
    return name;
  }

  public String providerId() {
    return providerId;
  }

  public Pool pool() {
    return pool;
  }

  public boolean isReady() {
    return running && reachable;
  }

  /** Whether it is ready, and shows its GPUs. */
  public boolean works() {
    return isReady() && showsGpus;
  }

  public Optional<Taint> ownTaint() {
    return taints.stream().filter(taint -> taint.key().equals(Taint.OWN_KEY)).findFirst();
  }

  /** The same object until the node changes. */
  public Node describe() {
    if (described == null) {
      described =
          Node.builder(
                  name,
                  providerId,
                  hardware.toBuilder()
                      .label(NodeLabels.HOSTNAME, name)
                      .gpus(showsGpus ? gpus : 0)
                      .allocatable(
                          hardware
                              .allocatable()
                              .with(
                                  PodRequirements.DEVICE,
                                  showsDevice ? PodRequirements.DEVICES_PER_NODE : 0)
                              .with(MIG, gpus == 0 ? 7L * hardware.gpus() : 0))
                      .taints(taints)
                      .build())
              .createdAt(createdAt)
              .ready(isReady())
              .cordoned(cordoned)
              .excludedFromLoadBalancers(excluded)
              .replacementRequested(replacementRequested)
              .conditions(
                  faultySince == null
                      ? List.of()
                      : List.of(NodeCondition.of(Lifecycle.CONDITION, "True", faultySince)))
              .pods(pods.values())
              .build();
    }
    return described;
  }

  public void setReachable(boolean reachable) {
    this.reachable = reachable;
    changed();
  }

  public void setCordoned(boolean cordoned) {
    this.cordoned = cordoned;
    changed();
  }

  public boolean isExcluded() {
    return excluded;
  }

  /** Sets or removes our marks for load balancers. */
  public void setExcluded(boolean excluded) {
    this.excluded = excluded;
    changed();
  }

  public void setReplacementRequested(boolean requested) {
    replacementRequested = requested;
    changed();
  }

  /** Sets its bad condition, or clears it with null. */
  public void setFaultySince(@Nullable Instant time) {
    faultySince = time;
    changed();
  }

  /** The volumes that outlast their pods, with the time at which each pod ended. */
  public Map<String, Instant> detachingVolumes() {
    return Collections.unmodifiableMap(detaching);
  }

  void startDetaching(String volume, Instant time) {
    detaching.put(volume, time);
  }

  void detached(String volume) {
    detaching.remove(volume);
  }

  /** Whether it works and has all its GPUs. */
  public boolean isSound() {
    return works() && describe().shape().gpus() == pool().gpus();
  }

  /** Whether it has no pod but its DaemonSet's. */
  public boolean isIdle() {
    return pods.values().stream().allMatch(pod -> pod.mobility() == Pod.Mobility.NODE_BOUND);
  }

  /** Whether it has all that it will ever offer. */
  public boolean hasStarted() {
    return works() && showsDevice;
  }

  /** Turns the GPUs of an idle node into MIG devices, which no pod asks for. */
  public void splitGpus() {
    gpus = 0;
    changed();
  }

  /** Has the scheduler bind nothing more to it. */
  public void refuse() {
    refused = true;
  }

  /** Replaces any taint of the same key. */
  public void taint(Taint taint) {
    untaint(taint.key());
    taints.add(taint);
  }

  public void untaint(String key) {
    taints.removeIf(taint -> taint.key().equals(key));
    changed();
  }

  @Override
  public String toString() {
    return name;
  }

  void setRunning(boolean running) {
    this.running = running;
    changed();
  }

  void showGpus() {
    showsGpus = true;
    changed();
  }

  boolean isOpen() {
    return works() && !cordoned && taints.stream().allMatch(ModelNode::isSoft);
  }

  /** Whether the scheduler uses it only if no other node has room. */
  boolean isAvoided() {
    return taints.stream().anyMatch(ModelNode::isSoft);
  }

  private static boolean isSoft(Taint taint) {
    return taint.effect() == Taint.Effect.PREFER_NO_SCHEDULE;
  }

  void showDevice() {
    showsDevice = true;
    changed();
  }

  void loseHalfOfTheGpus() {
    gpus /= 2;
  }

  /** The room for such pods, whatever its taints. */
  public int placesFor(PodRequirements requirements) {
    if (refused || (requirements.device() && !showsDevice)) {
      return 0;
    }
    int share = requirements.gpus().shareOf(0);
    int[] left = freeShares();
    for (Pod nominee : nominees.values()) {
      GpuRequest request = nominee.shape().gpus();
      devicesFor(request, left).forEach(device -> left[device] -= request.shareOf(0));
    }
    return Arrays.stream(left).map(free -> free / share).sum() / requirements.gpus().devices();
  }

  long freeShare() {
    return Arrays.stream(freeShares()).asLongStream().sum();
  }

  /** The fullest devices that have room for the request. */
  List<Integer> devicesFor(GpuRequest request) {
    return devicesFor(request, freeShares());
  }

  private List<Integer> devicesFor(GpuRequest request, int[] free) {
    return IntStream.range(0, gpus)
        .filter(device -> free[device] >= request.shareOf(0))
        .boxed()
        .sorted(Comparator.comparingInt(device -> free[device]))
        .limit(request.devices())
        .toList();
  }

  private int[] freeShares() {
    int[] free = new int[gpus];
    Arrays.fill(free, GpuRequest.WHOLE);
    for (Pod pod : pods.values()) {
      pod.devices().forEach(device -> free[device] -= pod.shape().gpus().shareOf(0));
    }
    return free;
  }

  Collection<Pod> pods() {
    return pods.values();
  }

  void keepRoomFor(Pod nominee) {
    nominees.put(nominee.id(), nominee);
  }

  void freeRoomOf(String podId) {
    nominees.remove(podId);
  }

  void put(Pod pod) {
    pods.put(pod.id(), pod);
    changed();
  }

  void remove(String podId) {
    pods.remove(podId);
    changed();
  }

  private void changed() {
    described = null;
    onChange.run();
  }
}
