package io.nodekeel.e2e.kai;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * A job with node groups and a topology of its own, so that it is bought from zero whatever runs
 * beside it.
 *
 * @param groups as {@link Site} takes them; their names start with the job's and a hyphen
 */
record RandomJob(
    String name, List<String> groups, String manifests, int pods, boolean hasTopology) {
  static RandomJob of(int seed) {
    Random random = new Random(seed * 0x9E3779B97F4A7C15L);
    String name = "j" + seed;
    List<String> groups = new ArrayList<>();
    int largest = 0;
    for (int i = 0, count = 1 + random.nextInt(3); i < count; i++) {
      int gpus = i == 0 ? pick(random, 4, 8, 8) : pick(random, 0, 1, 2, 4, 8);
      largest = Math.max(largest, gpus);
      groups.add(
          "%1$s-g%2$d,%3$d,%4$d,%5$d,job=%1$s|%1$s/block=b%6$d|%1$s/rack=r%7$d"
              .formatted(
                  name,
                  i,
                  gpus,
                  2 + random.nextInt(7),
                  1 + gpus * (2 + random.nextInt(3)),
                  random.nextInt(2),
                  random.nextInt(2)));
    }

    boolean hasTopology = random.nextBoolean();
    boolean withHosts = random.nextInt(4) > 0;
    int sets = pick(random, 1, 1, 2, 2, 3);
    boolean inSubGroups = sets > 1 && random.nextBoolean();
    boolean onSubGroups = hasTopology && inSubGroups && random.nextBoolean();
    StringBuilder pods = new StringBuilder();
    List<String> subGroups = new ArrayList<>();
    int total = 0;
    for (int set = 0; set < sets; set++) {
      int count = 1 + random.nextInt(sets == 1 ? 4 : 3);
      int gpus =
          Math.min(largest, set == 0 ? pick(random, 1, 2, 4, 8) : pick(random, 0, 1, 1, 2, 4, 8));
      total += count;
      pods.append(
          Work.pods(
              name,
              inSubGroups ? "s" + set : "",
              "s" + set + "-",
              count,
              gpus,
              "nodeSelector: {job: " + name + "}"));
      subGroups.add(
          "{name: s%d, minMember: %d, %s}"
              .formatted(
                  set,
                  minimum(random, count),
                  onSubGroups && (set == 0 || random.nextBoolean())
                      ? constraint(random, name, withHosts)
                      : ""));
    }
    String spec =
        "queue: all, priorityClassName: build, "
            + (inSubGroups ? "subGroups: " + subGroups : "minMember: " + minimum(random, total))
            + ", "
            + (hasTopology && (!onSubGroups || random.nextBoolean())
                ? constraint(random, name, withHosts)
                : "");
    // The PodGroup is last, so that KAI sees the job whole.
    return new RandomJob(
        name,
        groups,
        (hasTopology ? Work.topology(name, withHosts) : "") + pods + Work.podGroup(name, spec),
        total,
        hasTopology);
  }

  private static int minimum(Random random, int pods) {
    return random.nextInt(5) == 0 ? 1 + random.nextInt(pods) : pods;
  }

  private static String constraint(Random random, String topology, boolean withHosts) {
    String levels =
        switch (random.nextInt(withHosts ? 8 : 7)) {
          case 0, 1 -> "requiredTopologyLevel: %1$s/block";
          case 2, 3 -> "requiredTopologyLevel: %1$s/rack";
          case 4 -> "preferredTopologyLevel: %1$s/block";
          case 5 -> "preferredTopologyLevel: %1$s/rack";
          case 6 -> "requiredTopologyLevel: %1$s/block, preferredTopologyLevel: %1$s/rack";
          default -> "requiredTopologyLevel: kubernetes.io/hostname";
        };
    return "topologyConstraint: {topology: " + topology + ", " + levels.formatted(topology) + "}";
  }

  private static int pick(Random random, int... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
