package io.nodekeel.simulator.internal.timeline;

import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.simulator.internal.workload.GroupSpec;
import io.nodekeel.simulator.internal.workload.Job;
import java.time.Duration;
import java.util.function.Function;
import java.util.stream.Stream;

/** What a replay asked for, ran and paid for over time. It is only read once the replay ends. */
public final class Timeline {
  /** The upper ends of the bands in which waits are counted. One more band has the rest. */
  public static final ImmutableList<Duration> WAIT_BANDS =
      Stream.of(0, 1, 2, 5, 10, 30, 120).map(Duration::ofMinutes).collect(toImmutableList());

  /** One resource. What is wanted and not running waits; what is paid for and not running idles. */
  public record Use(Level wanted, Level running, Level paid) {
    Use() {
      this(new Level(), new Level(), new Level());
    }
  }

  public final Use gpus = new Use();
  public final Use cores = new Use();
  public final Use pods = new Use();
  public final Level pricePerHour = new Level();
  public final Level nodes = new Level();
  public final int[] podsByWait = new int[WAIT_BANDS.size() + 1];

  /** Notes that a node is asked for, with a {@code change} of 1, or deleted, with -1. */
  public void resize(Duration time, GroupSpec group, int change) {
    gpus.paid.change(time, change * group.shape().gpus());
    cores.paid.change(time, change * group.shape().allocatable().cpuMillis() / 1000.0);
    pricePerHour.change(time, change * group.pricePerHour().orElse(0));
    nodes.change(time, change);
  }

  /** Notes that a pod starts, with a {@code change} of 1, or stops, with -1. */
  public void run(Duration time, Job job, int change) {
    count(Use::running, time, job, change);
  }

  /** Only pods that finish count as demand: one that no node suits would be wanted for ever. */
  public void finish(Duration time, Job job, Duration wait) {
    run(time, job, -1);
    count(Use::wanted, job.submit(), job, 1);
    count(Use::wanted, time, job, -1);
    podsByWait[(int) WAIT_BANDS.stream().filter(end -> end.compareTo(wait) < 0).count()]++;
  }

  private void count(Function<Use, Level> level, Duration time, Job job, int change) {
    GpuRequest request = job.shape().gpus();
    double share = (double) request.shareOf(0) / GpuRequest.WHOLE;
    level.apply(gpus).change(time, change * request.devices() * share);
    level.apply(cores).change(time, change * job.shape().requests().cpuMillis() / 1000.0);
    level.apply(pods).change(time, change);
  }
}
