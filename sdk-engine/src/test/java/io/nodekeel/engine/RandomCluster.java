package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.C16;
import static io.nodekeel.engine.Shapes.G1;
import static io.nodekeel.engine.Shapes.G4;
import static io.nodekeel.engine.Shapes.G8;
import static io.nodekeel.engine.Shapes.cpus;
import static io.nodekeel.engine.Shapes.gpus;
import static io.nodekeel.engine.Shapes.labelled;
import static io.nodekeel.engine.Shapes.pod;
import static io.nodekeel.engine.Shapes.selecting;

import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Queue;
import io.nodekeel.api.cluster.Quota;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.cluster.Toleration;
import io.nodekeel.api.provider.CapacityType;
import java.util.List;
import java.util.Random;

/** A small cluster with a bit of everything, drawn from a seed. */
final class RandomCluster {
  private static final double[] FRACTIONS = {0.1, 0.25, 0.5, 0.6};
  private static final Taint DEDICATED = Taint.parse("dedicated:NoSchedule");

  final World world =
      new World()
          .set("group-defaults.unneeded-time", 0)
          .set("group-defaults.disruption-budget", "100%");
  final int queueGpus;
  private final Random random;

  RandomCluster(long seed, String policy) {
    random = new Random(seed);
    queueGpus = random.nextInt(20);
    world.set("policy", policy).set("limits.max-nodes", 5 + random.nextInt(40));
    world.cluster.queues.add(Queue.named("q").withLimit(Quota.ofGpus(queueGpus)));
    for (int i = random.nextInt(5); i >= 0; i--) {
      addGroup("g" + i);
    }
    for (int i = random.nextInt(14); i > 0; i--) {
      addJob("job" + i);
    }
  }

  private void addGroup(String id) {
    NodeShape shape =
        labelled(List.of(G8, G4, G1, C16).get(random.nextInt(4)), NodeLabels.ZONE, zone())
            .toBuilder()
            .maxPods(2 + random.nextInt(20))
            .taints(random.nextInt(5) == 0 ? List.of(DEDICATED) : List.of())
            .build();
    CapacityType type = List.of(CapacityType.values()).get(random.nextInt(3));
    FakeGroup group =
        world
            .group(id, shape)
            .bounds(0, 3 + random.nextInt(10))
            .with(state -> state.capacityType(type));
    if (random.nextInt(4) > 0) {
      group.price(1 + random.nextInt(30));
    }
    world.set("groups." + id + ".priority", random.nextInt(2));
    for (int i = random.nextInt(4); i > 0; i--) {
      Pod.Builder running =
          pod(
              id + "-pod" + i,
              shape.gpus() > 0 && random.nextBoolean() ? gpus(1) : cpus(1 + random.nextInt(8)));
      if (random.nextInt(4) == 0) {
        group.addNode();
      } else {
        group.addNode(
            running.devices(running.build().shape().gpus().devices() > 0 ? List.of(0) : List.of()));
      }
    }
  }

  private void addJob(String name) {
    GpuRequest gpus =
        random.nextBoolean()
            ? GpuRequest.whole((1 << random.nextInt(5)) / 2)
            : GpuRequest.fraction(FRACTIONS[random.nextInt(FRACTIONS.length)]);
    PodShape shape =
        PodShape.of(Resources.ofMib(500L << random.nextInt(6), 1024L << random.nextInt(7)), gpus)
            .withTolerations(
                random.nextBoolean() ? List.of(Toleration.exists(DEDICATED.key())) : List.of());
    int replicas = 1 + random.nextInt(5);
    Gang gang = replicas > 1 && random.nextInt(3) == 0 ? Gang.of(name, replicas) : null;
    int priority = random.nextInt(2);
    boolean queued = random.nextInt(3) == 0;
    world.pend(
        replicas,
        random.nextInt(4) == 0 ? selecting(shape, NodeLabels.ZONE, zone()) : shape,
        pod -> {
          Pod.Builder detailed = (queued ? pod.queue("q") : pod).priority(priority);
          return gang == null ? detailed : detailed.gang(gang);
        });
  }

  private String zone() {
    return "z" + random.nextInt(2);
  }
}
