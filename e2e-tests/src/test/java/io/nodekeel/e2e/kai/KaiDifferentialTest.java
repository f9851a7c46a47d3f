package io.nodekeel.e2e.kai;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.testkit.controlplane.Component;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.awaitility.core.ConditionTimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Random jobs are bought from zero beside a real KAI. Each has to start, or be refused with nothing
 * bought.
 */
@RequiresControlPlane(Component.CONTROLLER_MANAGER)
class KaiDifferentialTest {
  private static final int JOBS = Integer.getInteger("nodekeel.kai.jobs", 500);
  private static final int FIRST_SEED = Integer.getInteger("nodekeel.kai.seed", 0);
  private static final int AT_A_TIME = 50;
  private static final Set<Reason.Code> UNDER_WAY =
      Set.of(Reason.Code.BATCHING, Reason.Code.NODE_ON_ITS_WAY, Reason.Code.FITS_EXISTING_NODE);

  private final Multiset<String> outcomes = TreeMultiset.create();
  private final List<String> stuck = new ArrayList<>();

  @TempDir Path folder;

  @Test
  void noJobIsLeftBesideIdleNodes() throws IOException {
    try (RealKai kai = RealKai.start(folder)) {
      for (List<RandomJob> jobs :
          Lists.partition(
              IntStream.range(FIRST_SEED, FIRST_SEED + JOBS).mapToObj(RandomJob::of).toList(),
              AT_A_TIME)) {
        run(kai, jobs);
        System.out.println("KAI differential: " + outcomes);
      }
    }

    assertThat(stuck).isEmpty();
    // Buying nothing would leave no node idle either.
    assertThat(outcomes.count("topology: runs")).as("%s", outcomes).isGreaterThan(JOBS / 5);
    assertThat(outcomes.count("plain: runs")).as("%s", outcomes).isGreaterThan(JOBS / 4);
  }

  /**
   * No node is given back meanwhile, and the wait is too short for a trial on further nodes to hide
   * a wrong prediction.
   */
  private void run(RealKai kai, List<RandomJob> jobs) throws IOException {
    List<String> groups = jobs.stream().flatMap(job -> job.groups().stream()).toList();
    try (Site site = new Site(kai, folder, groups, Map.of("group-defaults.unneeded-time", "1h"))) {
      kai.apply(
          Work.queue("all", -1, -1, "")
              + jobs.stream().map(RandomJob::manifests).collect(joining()));
      try {
        kai.eventually()
            .pollInterval(Duration.ofSeconds(1))
            .during(Duration.ofSeconds(2))
            .until(() -> jobs.stream().noneMatch(job -> outcome(site, job).equals("stuck")));
      } catch (ConditionTimeoutException e) {
        jobs.stream()
            .filter(job -> outcome(site, job).equals("stuck"))
            .map(job -> describe(site, job))
            .forEach(stuck::add);
      }
      jobs.forEach(
          job -> outcomes.add((job.hasTopology() ? "topology: " : "plain: ") + outcome(site, job)));
    }
  }

  private static String outcome(Site site, RandomJob job) {
    int running = site.running(job.name()).size();
    if (running == job.pods()) {
      return "runs";
    }
    List<Optional<Reason.Code>> reasons =
        waiting(site, job).stream().map(pod -> site.whyWaiting(pod).map(Reason::code)).toList();
    if (running + reasons.size() < job.pods()
        || reasons.stream()
            .anyMatch(
                code ->
                    code.isEmpty()
                        || UNDER_WAY.contains(code.get())
                        || code.get() == Reason.Code.POD_HINDERED)) {
      return "stuck";
    } else if (running > 0) {
      return "runs in part";
    }
    return site.machines(job.name() + "-") > 0
        ? "stuck"
        : "nothing bought, " + reasons.get(0).orElseThrow();
  }

  private static List<Pod> waiting(Site site, RandomJob job) {
    return site.pods(job.name()).stream()
        .filter(pod -> pod.getSpec().getNodeName() == null)
        .toList();
  }

  private static String describe(Site site, RandomJob job) {
    return job.groups()
        + "\n"
        + job.manifests()
        + site.machines(job.name() + "-")
        + " nodes\n"
        + site.pods(job.name()).stream()
            .map(
                pod ->
                    pod.getMetadata().getName()
                        + " on "
                        + pod.getSpec().getNodeName()
                        + ": "
                        + site.whyWaiting(pod)
                        + Lists.transform(
                            pod.getStatus().getConditions(), PodCondition::getMessage))
            .collect(joining("\n"));
  }
}
