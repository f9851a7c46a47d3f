package io.nodekeel.kubernetes;

import static io.nodekeel.kubernetes.fixtures.Manifests.UNSCHEDULABLE;
import static io.nodekeel.kubernetes.fixtures.Manifests.annotated;
import static io.nodekeel.kubernetes.fixtures.Manifests.asking;
import static io.nodekeel.kubernetes.fixtures.Manifests.inGroup;
import static io.nodekeel.kubernetes.fixtures.Manifests.labelled;
import static io.nodekeel.kubernetes.fixtures.Manifests.node;
import static io.nodekeel.kubernetes.fixtures.Manifests.offering;
import static io.nodekeel.kubernetes.fixtures.Manifests.on;
import static io.nodekeel.kubernetes.fixtures.Manifests.pod;
import static io.nodekeel.kubernetes.fixtures.Manifests.podGroup;
import static io.nodekeel.kubernetes.fixtures.Manifests.queue;
import static io.nodekeel.kubernetes.fixtures.Manifests.with;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.engine.Autoscaler;
import io.nodekeel.kubernetes.fixtures.Plans;
import io.nodekeel.kubernetes.fixtures.Scene;
import io.nodekeel.scheduling.model.podgroup.Preemptibility;
import io.nodekeel.scheduling.predict.Charge;
import io.nodekeel.scheduling.predict.QueueTree;
import io.nodekeel.scheduling.predict.Refusal;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * With room to spare, KAI's queue tree admits the jobs that the planner does, and then none of the
 * others.
 */
class QuotaDifferentialTest {
  private static final KubernetesSerialization JSON = new KubernetesSerialization();
  private static final long DEVICE_MIB = 81_500;
  private static final int QUEUES = 6;

  private static final ImmutableList<String> GPUS =
      ImmutableList.of(
          asking("cpu: 500m, memory: 3G"),
          asking("cpu: 1, nvidia.com/gpu: 1"),
          asking("memory: 1Gi, nvidia.com/gpu: 2"),
          asking("nvidia.com/mig-2g.10gb: 1"),
          annotated("gpu-fraction", "0.334"),
          annotated("gpu-fraction", "0.25") + "\n" + asking("cpu: 250m"),
          annotated("gpu-memory", "20500"),
          annotated("gpu-memory", "27000"));

  @Test
  void thePlannersLedgerAgreesWithTheQueueTree() {
    Multiset<String> outcomes = TreeMultiset.create();
    for (int seed = 0; seed < 200; seed++) {
      compare(seed, outcomes);
    }

    assertThat(outcomes.count("ADMITTED")).as("%s", outcomes).isGreaterThan(400);
    assertThat(Refusal.Reason.values())
        .allSatisfy(
            reason ->
                assertThat(outcomes.count(reason.name())).as("%s", outcomes).isGreaterThan(20));
  }

  private static void compare(int seed, Multiset<String> outcomes) {
    Random random = new Random(seed);
    List<HasMetadata> objects = new ArrayList<>();
    IntStream.range(0, QUEUES).forEach(index -> objects.add(randomQueue(index, random)));
    QueueTree tree =
        QueueTree.of(
            objects.stream()
                .map(
                    queue ->
                        JSON.convertValue(queue, io.nodekeel.scheduling.model.queue.Queue.class))
                .toList());
    objects.add(
        node(
            "vast",
            offering(
                "cpu: 999, memory: 9Ti, pods: 999, nvidia.com/gpu: 256, nvidia.com/mig-2g.10gb: 99"),
            labelled(
                "nvidia.com/gpu.memory: '81559', node-role.kubernetes.io/mig-enabled: 'false'")));

    Map<List<String>, Supplier<Optional<Refusal>>> waiting = new LinkedHashMap<>();
    for (int job = 0; job < 14; job++) {
      boolean running = job < 3;
      String name = "job" + job;
      String queue =
          "q"
              + (random.nextInt(4) == 0
                  ? random.nextInt(QUEUES + 1)
                  : QUEUES - 1 - random.nextInt(2));
      int size = random.nextInt(4) == 0 ? 2 + random.nextInt(2) : 1;
      Preemptibility preemptibility =
          random.nextInt(3) == 0 ? Preemptibility.NON_PREEMPTIBLE : Preemptibility.PREEMPTIBLE;
      objects.add(
          podGroup(
              name,
              "queue: %s, minMember: %s, preemptibility: %s"
                  .formatted(queue, size, preemptibility)));
      GenericKubernetesResource template =
          pod(
              name,
              inGroup(name),
              running ? on("vast") : UNSCHEDULABLE,
              GPUS.get(random.nextInt(GPUS.size())),
              "metadata: {creationTimestamp: '%s'}".formatted(Instant.EPOCH.plusSeconds(job)));
      IntStream.range(0, size)
          .forEach(
              replica ->
                  objects.add(with(template, "metadata: {name: %s-%s}".formatted(name, replica))));
      Charge charge =
          Charge.of(
                  JSON.convertValue(template, io.fabric8.kubernetes.api.model.Pod.class),
                  List.of(),
                  DEVICE_MIB)
              .times(size);
      if (running) {
        tree.charge(queue, charge, preemptibility);
      } else {
        waiting.put(
            IntStream.range(0, size)
                .mapToObj(replica -> "default/" + name + "-" + replica)
                .toList(),
            () -> tree.admit(queue, charge, preemptibility));
      }
    }

    ScalingPlan plan =
        Plans.of(Autoscaler.builder(), objects, Clock.fixed(Scene.START, ZoneOffset.UTC));

    List<String> placed = plan.assignments().stream().map(each -> each.pod().id()).toList();
    for (boolean admitted : new boolean[] {true, false}) {
      for (List<String> pods : waiting.keySet()) {
        if (placed.containsAll(pods) == admitted) {
          Optional<Refusal> refusal = waiting.get(pods).get();
          assertThat(pods)
              .as(
                  "seed %s: the tree says %s, and the planner %s",
                  seed, refusal, plan.waitingPods())
              .allMatch(pod -> placed.contains(pod) == refusal.isEmpty());
          outcomes.add(refusal.map(each -> each.reason().name()).orElse("ADMITTED"));
        }
      }
    }
  }

  /** Mostly a tree; now and then a parent is missing or closes a cycle. */
  private static HasMetadata randomQueue(int index, Random random) {
    int parent =
        random.nextInt(12) == 0
            ? random.nextInt(QUEUES + 1)
            : random.nextInt(Math.min(index, QUEUES - 2) + 1) - 1;
    return queue(
        "q" + index,
        bound(random, 1),
        bound(random, 1.5),
        parent < 0 ? "" : "spec: {parentQueue: q" + parent + "}",
        "spec: {resources: {cpu: {quota: %s, limit: %s}, memory: {limit: %s}}}"
            .formatted(bound(random, 2000), bound(random, 4000), bound(random, 4000)));
  }

  private static double bound(Random random, double unit) {
    return random.nextBoolean() ? -1 : unit * random.nextInt(5);
  }
}
