package io.nodekeel.simulator.testkit;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static com.google.common.collect.ImmutableSet.toImmutableSet;

import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Queue;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.engine.Autoscaler;
import io.nodekeel.engine.AutoscalerListener;
import io.nodekeel.engine.Decision;
import io.nodekeel.engine.PassResult;
import io.nodekeel.simulator.Replay;
import io.nodekeel.simulator.internal.SimulatedAutoscaler;
import io.nodekeel.simulator.internal.workload.GroupSpec;
import io.nodekeel.simulator.internal.workload.Job;
import io.nodekeel.simulator.internal.world.SimulatedCluster;
import io.nodekeel.simulator.internal.world.VirtualTime;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The real autoscaler between a simulated cloud and a simulated cluster, on a clock that the test
 * moves from {@link Replay#START}. Not thread-safe; everything runs on the thread that calls it.
 *
 * <pre>{@code
 * try (FakeCluster cluster = FakeCluster.builder().group("gpu", group, bootTime).start()) {
 *   cluster.submit(pod, Duration.ofHours(1));
 *   cluster.advance(Duration.ofMinutes(10));
 *   assertEquals(1, cluster.size("gpu"));
 * }
 * }</pre>
 */
public final class FakeCluster implements AutoCloseable {
  private final VirtualTime time = new VirtualTime();
  private final SimulatedCluster cluster;
  private final SimulatedAutoscaler simulated;
  private final Set<String> queues;
  private final Set<String> submitted = new HashSet<>();
  private @Nullable PassResult lastPass;

  /** Thrown later, because the engine catches what its listeners throw. */
  private @Nullable RuntimeException failure;

  private FakeCluster(Builder builder) {
    cluster = new SimulatedCluster(time, builder.queues, event -> {});
    queues = builder.queues.stream().map(Queue::name).collect(toImmutableSet());
    Autoscaler.Builder engine = Autoscaler.builder();
    builder.adjustment.accept(engine);
    simulated =
        SimulatedAutoscaler.assemble(
            engine.cluster(cluster).listener(new Observer()),
            time,
            List.copyOf(builder.groups.values()),
            builder.settings);
    simulated.connect(cluster, time, builder.settings);
    simulated.autoscaler().start();
  }

  /** Starts describing a cluster without groups. */
  public static Builder builder() {
    return new Builder();
  }

  /**
   * Creates a pod now, which ends once it has run for {@code duration}. If it is evicted, it is
   * pending again 30 seconds later.
   *
   * @throws IllegalArgumentException if its id was used before, its queue is not known, or it has a
   *     constraint that the simulated scheduler cannot heed
   */
  public void submit(Pod pod, Duration duration) {
    checkArgument(pod.gang().isEmpty(), "pod %s is in a gang; use submitGang", pod);
    submitGang(pod, 1, duration);
  }

  /**
   * As {@link #submit}, for pods like this one that start together. Several are called {@code ID#0}
   * and so on.
   */
  public void submitGang(Pod pod, int replicas, Duration duration) {
    checkArgument(
        replicas > 0 && !duration.isNegative(),
        "a job needs a pod, and a duration that is not negative");
    PodShape shape = pod.shape();
    PodShape simple =
        PodShape.of(
                Resources.of(shape.requests().cpuMillis(), shape.requests().memoryBytes()),
                shape.gpus())
            .withSelector(shape.selector())
            .withTolerations(shape.tolerations());
    checkArgument(
        shape.equals(simple) && pod.disruptionBudgets().isEmpty(),
        "the simulated scheduler heeds only CPU, memory, GPUs, selectors and tolerations, and pod %s has more",
        pod);
    checkArgument(
        pod.queue().map(queues::contains).orElse(true),
        "the queue of pod %s was not added to the builder",
        pod);
    checkArgument(submitted.add(pod.id()), "two pods are called %s", pod);
    cluster.submit(Job.like(pod, replicas, time.elapsed(), duration));
  }

  /**
   * Lets time pass, in which nodes boot, pods run and the autoscaler acts.
   *
   * @throws IllegalStateException if the policy throws, or the autoscaler ends a pod that it must
   *     not
   * @throws ConfigException if the settings name a group that is not here
   */
  public void advance(Duration length) {
    checkArgument(!length.isNegative(), "time cannot go back");
    time.runUntil(time.instant().plus(length));
    if (failure != null) {
      throw failure;
    }
    checkState(
        cluster.violations().isEmpty(), "the autoscaler broke a promise: %s", cluster.violations());
  }

  /** The simulated time, for a host's own code. */
  public Clock clock() {
    return time;
  }

  /** How many nodes the group has in the cloud, those that boot included. */
  public int size(String groupId) {
    return simulated.cloud().groups().stream()
        .filter(group -> group.id().equals(groupId))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("there is no group " + groupId))
        .target();
  }

  /** The nodes with their pods, and the pending pods. */
  public ClusterState state() {
    return cluster.currentState();
  }

  /**
   * The latest plan, with its reasons.
   *
   * @throws IllegalStateException before the first {@link #advance}
   */
  public PassResult lastPass() {
    checkState(lastPass != null, "there has been no pass yet; call advance first");
    return lastPass;
  }

  /** The running autoscaler, on which a host's code can set the brake. */
  public Autoscaler autoscaler() {
    return simulated.autoscaler();
  }

  @Override
  public void close() {
    simulated.autoscaler().close();
  }

  private final class Observer implements AutoscalerListener {
    @Override
    public void onDecision(Decision decision) {
      SimulatedAutoscaler.defectIn(decision).ifPresent(defect -> failure = defect);
    }

    @Override
    public void onPass(PassResult result) {
      lastPass = result;
    }
  }

  /** Describes a {@link FakeCluster}. Not thread-safe. */
  public static final class Builder {
    private final Map<String, GroupSpec> groups = new LinkedHashMap<>();
    private final List<Queue> queues = new ArrayList<>();
    private Settings settings = Settings.EMPTY;
    private Consumer<Autoscaler.Builder> adjustment = engine -> {};

    private Builder() {}

    /**
     * Adds a group with the bounds, template, price and capacity type of this state. The nodes of
     * its minimum begin to boot at the start.
     */
    public Builder group(String id, GroupState state, Duration bootTime) {
      checkArgument(!groups.containsKey(id), "there are two groups called %s", id);
      checkArgument(!bootTime.isNegative(), "the boot time of group %s is negative", id);
      groups.put(id, GroupSpec.of(id, state, bootTime));
      return this;
    }

    /** Adds a queue, after its parent if it has one. */
    public Builder queue(Queue queue) {
      checkArgument(
          queue
              .parent()
              .map(parent -> queues.stream().anyMatch(other -> other.name().equals(parent)))
              .orElse(true),
          "add the parent of queue %s first",
          queue.name());
      queues.add(queue);
      return this;
    }

    /**
     * Adds a layer of settings, which mean what they do {@linkplain Replay#settings in a replay}.
     */
    public Builder settings(Settings layer) {
      settings = settings.overriddenBy(layer);
      return this;
    }

    /**
     * Gives the engine a policy or a listener. Its cluster, provider, clock and threads are ours.
     */
    public Builder engine(Consumer<Autoscaler.Builder> step) {
      adjustment = adjustment.andThen(step);
      return this;
    }

    /**
     * Starts the autoscaler. Nothing happens until {@link FakeCluster#advance}.
     *
     * @throws ConfigException if the settings are bad
     */
    public FakeCluster start() {
      return new FakeCluster(this);
    }
  }
}
