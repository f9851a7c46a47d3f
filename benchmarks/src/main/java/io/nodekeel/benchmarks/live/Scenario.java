package io.nodekeel.benchmarks.live;

import static com.google.common.base.Preconditions.checkArgument;

import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.simulator.internal.workload.JobsFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/**
 * The groups and pods that every autoscaler is given.
 *
 * @param groups the text of a groups file
 * @param nodes how many the only group starts with, the pods spread evenly over them; if 0, the
 *     pods are pending
 */
record Scenario(String groups, List<PodShape> pods, int nodes) {
  static final String GROUPS_HEADER =
      "name,cpu_milli,memory_mib,gpus,gpu_model,max_pods,min,max,price_per_hour,boot_s\n";

  /** The first jobs of a trace that ask for whole GPUs of any model, on the trace's groups. */
  static Scenario trace(Path workload, int size) throws IOException {
    List<PodShape> pods =
        JobsFile.read(workload.resolve("jobs.csv")).stream()
            .filter(job -> job.replicas() == 1 && asksForWholeGpusOnly(job.shape()))
            .map(job -> job.shape())
            .limit(size)
            .toList();
    checkArgument(!pods.isEmpty(), "no job of %s asks for whole GPUs of any model", workload);
    return new Scenario(Files.readString(workload.resolve("groups.csv")), pods, 0);
  }

  /** Twenty services of seeded sizes, a fifth of them with a GPU, on six groups. */
  static Scenario burst(int size) {
    Random random = new Random(1);
    List<PodShape> services = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      int cpuMillis = 500 * (1 + random.nextInt(8));
      services.add(
          PodShape.of(
              Resources.ofMib(cpuMillis, cpuMillis * (1L + random.nextInt(8))),
              i % 5 == 0 ? GpuRequest.whole(1) : GpuRequest.NONE));
    }
    List<PodShape> pods = new ArrayList<>();
    for (int i = 0; i < size; i++) {
      pods.add(services.get(i % services.size()));
    }
    String groups =
        """
        compute,64000,131072,0,,110,0,1000,1.664,0
        general,64000,262144,0,,110,0,1000,2.048,0
        memory,64000,524288,0,,110,0,1000,2.816,0
        small,16000,65536,0,,110,0,1000,0.512,0
        t4x4,48000,196608,4,T4,110,0,1000,2.936,0
        v100x8,64000,262144,8,V100,110,0,1000,14.048,0
        """;
    return new Scenario(GROUPS_HEADER + groups, pods, 0);
  }

  /** Nodes that are 40% used by eight pods each, so that three in five can go. */
  static Scenario scaleDown(int size) {
    checkArgument(size >= 40, "a scale-down needs 40 pods or more");
    PodShape pod = PodShape.of(Resources.ofMib(1_000, 4_096), GpuRequest.NONE);
    return new Scenario(
        GROUPS_HEADER + "general,20000,81920,0,,110,0,10000,0.64,0\n",
        Collections.nCopies(size, pod),
        size / 8);
  }

  boolean shrinks() {
    return nodes > 0 && !pods.isEmpty();
  }

  private static boolean asksForWholeGpusOnly(PodShape pod) {
    int devices = pod.gpus().devices();
    return devices > 0 && pod.equals(PodShape.of(pod.requests(), GpuRequest.whole(devices)));
  }
}
