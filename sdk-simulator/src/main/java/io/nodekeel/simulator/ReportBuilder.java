package io.nodekeel.simulator;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.config.Settings;
import io.nodekeel.simulator.internal.timeline.PodCosts;
import io.nodekeel.simulator.internal.timeline.Timeline;
import io.nodekeel.simulator.internal.workload.GroupSpec;
import io.nodekeel.simulator.internal.workload.Job;
import io.nodekeel.simulator.internal.workload.ReplayInputs;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Works a replay's figures out from its events alone. */
final class ReportBuilder implements Consumer<ReplayEvent> {
  private static final double MILLIS_PER_HOUR = 3_600_000;

  private static final class Bill {
    int bought;
    int nodes;
    int peak;

    /** The sum of the nodes' removal times, minus the sum of their request times. */
    long millis;
  }

  private final Workload workload;
  private final Map<String, Job> jobs;
  private final Map<String, GroupSpec> groups;
  private final Timeline timeline = new Timeline();
  private final PodCosts podCosts = new PodCosts();
  private final Map<String, Bill> bills = new HashMap<>();
  private final long[] waitMillis;
  private int finished;
  private final Multiset<ReplayEvent.Kind> counts = EnumMultiset.create(ReplayEvent.Kind.class);
  private int nodes;
  private int peakNodes;
  private Duration last = Duration.ZERO;

  ReportBuilder(Workload workload) {
    this.workload = workload;
    jobs = Maps.uniqueIndex(workload.jobs, Job::name);
    groups = Maps.uniqueIndex(workload.groups, GroupSpec::name);
    waitMillis = new long[workload.podCount()];
  }

  @Override
  public void accept(ReplayEvent event) {
    last = event.time();
    counts.add(event.kind());
    switch (event.kind()) {
      case REQUEST -> resize(event, 1);
      case REMOVE -> {
        resize(event, -1);
        timeline.disruptions.remove(event.time(), event.node());
      }
      case OUTDATED -> timeline.disruptions.outdate(event.time(), event.node());
      case BIND -> run(event, 1);
      case EVICT -> run(event, -1);
      case INTERRUPT -> {
        run(event, -1);
        timeline.disruptions.interrupt(event.time());
      }
      case FINISH -> {
        Job job = jobOf(event);
        Duration wait = event.time().minus(job.submit()).minus(job.duration());
        waitMillis[finished++] = wait.toMillis();
        timeline.finish(event.time(), job, wait);
        podCosts.run(event.time(), job, event.group(), -1);
      }
      default -> {}
    }
  }

  int finishedPods() {
    return finished;
  }

  /** Bills the nodes that are left up to the last event. */
  ReplayReport report(List<UnplacedJob> unplaced, Settings settings, Pod.Scoring scoring) {
    List<ReplayReport.GroupUsage> usage = new ArrayList<>();
    int nodesLeft = 0;
    for (GroupSpec group : workload.groups) {
      Bill bill = bills.get(group.name());
      if (bill != null) {
        nodesLeft += Math.max(0, bill.nodes - group.min());
        double hours = (bill.millis + bill.nodes * last.toMillis()) / MILLIS_PER_HOUR;
        usage.add(
            new ReplayReport.GroupUsage(
                group.name(),
                bill.bought,
                bill.peak,
                hours,
                hours * group.pricePerHour().orElse(0)));
      }
    }
    return new ReplayReport(
        last,
        usage,
        peakNodes,
        nodesLeft,
        counts,
        Arrays.stream(waitMillis, 0, finished).sorted().toArray(),
        unplaced,
        timeline,
        podCosts.shares(groups),
        new ReplayInputs(workload.groups, workload.recordedNodes, settings, scoring));
  }

  private void run(ReplayEvent event, int change) {
    Job job = jobOf(event);
    timeline.run(event.time(), job, change);
    podCosts.run(event.time(), job, event.group(), change);
  }

  private Job jobOf(ReplayEvent event) {
    return requireNonNull(jobs.get(event.job()));
  }

  private void resize(ReplayEvent event, int change) {
    timeline.resize(event.time(), requireNonNull(groups.get(event.group())), change);
    Bill bill = bills.computeIfAbsent(event.group(), group -> new Bill());
    bill.bought += Math.max(0, change);
    bill.nodes += change;
    bill.peak = Math.max(bill.peak, bill.nodes);
    bill.millis -= change * event.time().toMillis();
    nodes += change;
    peakNodes = Math.max(peakNodes, nodes);
  }
}
