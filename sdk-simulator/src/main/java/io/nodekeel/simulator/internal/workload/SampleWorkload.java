package io.nodekeel.simulator.internal.workload;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.LabelRequirement;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.provider.CapacityType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalDouble;
import java.util.Random;
import java.util.function.Supplier;

/** A made-up working day of a small GPU team, drawn from a seed. */
public final class SampleWorkload {
  /** The group that large jobs prefer, since it is the cheapest. */
  public static final String CHEAP_TRAINING_GROUP = "h100x8-a";

  /** When the morning's gangs arrive. */
  public static final Duration FIRST_GANG = Duration.ofMinutes(45);

  private static final Duration DAY = Duration.ofHours(8);
  private static final double[] FRACTIONS = {0.25, 0.25, 0.5, 0.6};

  private final Random random;
  private final List<Job> jobs = new ArrayList<>();

  private SampleWorkload(long seed) {
    random = new Random(seed);
  }

  public static ImmutableList<GroupSpec> groups() {
    return ImmutableList.of(
        group("cpu-32", 32, 128, 0, "", "a", 1.02),
        group("l4x1", 16, 64, 1, "L4", "a", 1.11),
        group("l4x4", 64, 256, 4, "L4", "a", 4.25),
        group(CHEAP_TRAINING_GROUP, 128, 1600, 8, "H100", "a", 23.6),
        group("h100x8-b", 128, 1600, 8, "H100", "b", 24.8));
  }

  public static ImmutableList<Job> jobs(long seed) {
    SampleWorkload day = new SampleWorkload(seed);
    day.addGangs();
    day.addStream(
        "notebook",
        60,
        90,
        true,
        () -> shape(3, 12, GpuRequest.fraction(FRACTIONS[day.random.nextInt(FRACTIONS.length)])));
    day.addStream("finetune", 24, 50, false, () -> shape(12, 48, GpuRequest.whole(1)));
    day.addStream(
        "etl", 40, 30, true, () -> shape(4L << day.random.nextInt(2), 24, GpuRequest.NONE));
    return ImmutableList.sortedCopyOf(Comparator.comparing(Job::submit), day.jobs);
  }

  private void addGangs() {
    PodShape worker =
        shape(96, 1200, GpuRequest.whole(8))
            .withSelector(
                NodeSelector.allOf(List.of(LabelRequirement.in(NodeLabels.GPU_MODEL, "H100"))));
    for (int i = 0; i < 4; i++) {
      Duration submit = FIRST_GANG.plusMinutes(110L * i + random.nextInt(10));
      jobs.add(
          Job.of(
              "train-" + (i + 1),
              submit,
              Duration.ofMinutes(30L + random.nextInt(40)),
              2 + random.nextInt(3),
              worker,
              false));
    }
  }

  private void addStream(
      String kind, int count, int meanMinutes, boolean movable, Supplier<PodShape> shapes) {
    long[] submits = random.longs(count, 0, DAY.toSeconds()).sorted().toArray();
    for (int i = 0; i < count; i++) {
      Duration duration =
          Duration.ofSeconds(
              120 + (long) (-60 * meanMinutes * Math.log(1 - 0.95 * random.nextDouble())));
      jobs.add(
          Job.of(
              kind + "-" + (i + 1),
              Duration.ofSeconds(submits[i]),
              duration,
              1,
              shapes.get(),
              movable));
    }
  }

  private static PodShape shape(long cpus, long memoryGib, GpuRequest gpus) {
    return PodShape.of(Resources.ofMib(cpus * 1000, memoryGib << 10), gpus);
  }

  private static GroupSpec group(
      String name, long cpus, long memoryGib, int gpus, String model, String zone, double price) {
    NodeShape shape =
        NodeShape.builder(Resources.ofMib(cpus * 1000, memoryGib << 10))
            .gpus(gpus)
            .label(NodeLabels.GPU_MODEL, model)
            .label(NodeLabels.ZONE, zone)
            .build();
    return new GroupSpec(
        name,
        shape,
        0,
        20,
        OptionalDouble.of(price),
        Duration.ofMinutes(gpus == 0 ? 2 : 4),
        CapacityType.ON_DEMAND);
  }
}
