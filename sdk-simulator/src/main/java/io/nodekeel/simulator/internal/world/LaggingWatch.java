package io.nodekeel.simulator.internal.world;

import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.engine.Cluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Shows the autoscaler each state of the cluster one second after it came about. */
final class LaggingWatch {
  private static final Duration LAG = Duration.ofSeconds(1);

  private final VirtualTime time;
  private final Supplier<ClusterState> currentState;
  private final List<Runnable> watchers = new ArrayList<>();
  private ClusterState visible;
  private boolean captureScheduled;

  LaggingWatch(VirtualTime time, ClusterState initial, Supplier<ClusterState> currentState) {
    this.time = time;
    this.currentState = currentState;
    visible = initial;
  }

  ClusterState visible() {
    return visible;
  }

  Cluster.Subscription subscribe(Runnable watcher) {
    watchers.add(watcher);
    return () -> watchers.remove(watcher);
  }

  void noteChange() {
    if (!captureScheduled) {
      captureScheduled = true;
      time.at(time.instant(), VirtualTime.Phase.WATCH_CAPTURE, this::capture);
    }
  }

  private void capture() {
    captureScheduled = false;
    ClusterState state = currentState.get();
    time.at(
        time.instant().plus(LAG),
        VirtualTime.Phase.WATCH_DELIVERY,
        () -> {
          visible = state;
          watchers.forEach(Runnable::run);
        });
  }
}
