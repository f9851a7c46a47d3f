package io.nodekeel.simulator.internal.faults.world;

import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Taint;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A node as it really is. */
public final class Host {
  private final String name;
  private final String providerId;
  private final Pool pool;
  private final NodeShape hardware;
  private final Instant createdAt;
  private final Runnable onChange;
  private final List<Taint> taints = new ArrayList<>();
  private final Map<String, Pod> pods = new LinkedHashMap<>();
  private boolean running = true;
  private boolean reachable;
  private boolean showsGpus;
  private boolean cordoned;
  private @Nullable Node described;

  Host(String providerId, Pool pool, NodeShape hardware, Instant createdAt, Runnable onChange) {
    name = nameOf(providerId);
    this.providerId = providerId;
    this.pool = pool;
    this.hardware = hardware;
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

  /** Whether it is ready with all its GPUs. */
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
                      .gpus(showsGpus ? hardware.gpus() : 0)
                      .taints(taints)
                      .build())
              .createdAt(createdAt)
              .ready(isReady())
              .cordoned(cordoned)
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
    return works() && !cordoned && taints.isEmpty();
  }

  int freeGpus() {
    int free = hardware.gpus();
    for (Pod pod : pods.values()) {
      free -= pod.shape().gpus().devices();
    }
    return free;
  }

  Collection<Pod> pods() {
    return pods.values();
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
