package io.nodekeel.simulator.internal.faults.world;

import com.google.common.collect.Comparators;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.simulator.internal.world.VirtualTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** What the autoscalers' watches show: each state of the cluster, in order, and late. */
public final class Watch {
  private final SimulationContext context;
  private final Supplier<ClusterState> truth;
  private final List<Runnable> watchers = new ArrayList<>();
  private Optional<ClusterState> visible = Optional.empty();
  private Instant notBefore = Instant.MIN;

  Watch(SimulationContext context, Supplier<ClusterState> truth) {
    this.context = context;
    this.truth = truth;
  }

  public Optional<ClusterState> visible() {
    return visible;
  }

  public void subscribe(Runnable watcher) {
    watchers.add(watcher);
  }

  public void unsubscribe(Runnable watcher) {
    watchers.remove(watcher);
  }

  /** Holds back every change for so long. */
  public void stall(Duration length) {
    notBefore = Comparators.max(notBefore, context.now().plus(length));
  }

  void noteChange() {
    Optional<ClusterState> state = Optional.of(truth.get());
    stall(context.random().seconds(0.1, 1));
    context
        .time()
        .at(
            notBefore,
            VirtualTime.Phase.WATCH_DELIVERY,
            () -> {
              visible = state;
              watchers.forEach(Runnable::run);
            });
  }
}
