package io.nodekeel.benchmarks.speed;

import static com.google.common.base.Preconditions.checkState;

import io.fabric8.kubernetes.api.model.Pod;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.config.Settings;
import io.nodekeel.engine.Autoscaler;
import io.nodekeel.engine.PassResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * A running autoscaler on a large, busy cluster. A run takes in 100 watch events, brings the view
 * up to date, and makes one acting pass. Each event is a step in the replacement of a pod: 25 are
 * deleted, 25 are unschedulable, 25 are bound and 25 start.
 */
final class PassBenchmark implements SpeedBenchmark {
  private static final int REPLACED_PER_PASS = 25;

  /** Shares no factor with the number of pods, so no pod is picked twice. */
  private static final int STRIDE = 7_919;

  private final SimulatedEnvironment environment = new SimulatedEnvironment();
  private final LargeCluster objects;
  private final StoredCluster cluster;
  private final Autoscaler autoscaler;
  private final List<Pod> deleted = new ArrayList<>();
  private final List<Pod> changed = new ArrayList<>();
  private int round;

  PassBenchmark(int nodes) {
    objects = new LargeCluster(environment, nodes);
    cluster = new StoredCluster(environment.clock(), objects::node);
    for (int node = 0; node < nodes; node++) {
      cluster.put(objects.node(LargeCluster.nodeName(node)));
    }
    for (int slot = 0; slot < objects.slots(); slot++) {
      cluster.put(objects.pod(slot, 0, LargeCluster.PodPhase.RUNNING));
    }
    autoscaler = environment.autoscaler(cluster, Settings.EMPTY);
    // Fills the pipeline of replacements, and lets the autoscaler read the cloud.
    for (int i = 0; i < 2; i++) {
      prepare();
      run();
    }
  }

  @Override
  public void prepare() {
    deleted.clear();
    changed.clear();
    for (int i = 0; i < REPLACED_PER_PASS; i++) {
      deleted.add(objects.pod(slot(round, i), 0, LargeCluster.PodPhase.RUNNING));
      for (LargeCluster.PodPhase phase : LargeCluster.PodPhase.values()) {
        if (round >= phase.passesOld()) {
          changed.add(objects.pod(slot(round - phase.passesOld(), i), 1, phase));
        }
      }
    }
    round++;
    environment.clock().advance(Duration.ofSeconds(2));
  }

  private int slot(int ofRound, int index) {
    return (int) (((long) ofRound * REPLACED_PER_PASS + index) * STRIDE % objects.slots());
  }

  @Override
  public PassResult run() {
    deleted.forEach(cluster::remove);
    changed.forEach(cluster::put);
    return autoscaler.step();
  }

  @Override
  public String check(PassResult result) {
    ClusterState seen = result.snapshot().cluster();
    int bound = seen.nodes().stream().mapToInt(node -> node.pods().size()).sum();
    int placed = result.plan().assignments().size();
    String outcome =
        seen.nodes().size() + " nodes, " + bound + " pods bound and " + placed + " placed";
    checkState(
        bound == objects.slots() - REPLACED_PER_PASS
            && placed >= REPLACED_PER_PASS
            && seen.pendingPods().stream()
                .map(pod -> pod.id().substring(pod.id().indexOf('/') + 1))
                .allMatch(name -> changed.stream().anyMatch(pod -> isNamed(pod, name))),
        "wrong pass: %s",
        outcome);
    return outcome;
  }

  private static boolean isNamed(Pod pod, String name) {
    return pod.getMetadata().getName().equals(name);
  }

  @Override
  public void close() {
    autoscaler.close();
  }
}
