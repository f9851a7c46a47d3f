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

  /** One resource. Wanted minus running is pending; paid minus running is idle. */
  public record ResourceUsage(StepSeries wanted, StepSeries running, StepSeries paid) {
    ResourceUsage() {
      this(new StepSeries(), new StepSeries(), new StepSeries());
    }
  }

  public final ResourceUsage gpus = new ResourceUsage();
  public final ResourceUsage cores = new ResourceUsage();
  public final ResourceUsage pods = new ResourceUsage();
  public final StepSeries pricePerHour = new StepSeries();
  public final StepSeries nodes = new StepSeries();
  public final Disruptions disruptions = new Disruptions();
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
    count(ResourceUsage::running, time, job, change);
  }

  /** Counts the pod as demand only now, since a pod that fits no node would be demand for ever. */
  public void finish(Duration time, Job job, Duration wait) {
    run(time, job, -1);
    count(ResourceUsage::wanted, job.submit(), job, 1);
    count(ResourceUsage::wanted, time, job, -1);
    podsByWait[(int) WAIT_BANDS.stream().filter(end -> end.compareTo(wait) < 0).count()]++;
  }

  private void count(
      Function<ResourceUsage, StepSeries> series, Duration time, Job job, int change) {
    GpuRequest request = job.shape().gpus();
    double share = (double) request.shareOf(0) / GpuRequest.WHOLE;
    series.apply(gpus).change(time, change * request.devices() * share);
    series.apply(cores).change(time, change * job.shape().requests().cpuMillis() / 1000.0);
    series.apply(pods).change(time, change);
  }
}
