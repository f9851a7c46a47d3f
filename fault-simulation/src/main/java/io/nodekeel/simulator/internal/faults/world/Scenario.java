package io.nodekeel.simulator.internal.faults.world;

import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeLabels;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** A small cluster and its work, drawn from a seed. */
public record Scenario(
    ImmutableList<Pool> pools,
    OptionalInt maxNodes,
    OptionalInt maxGpus,
    ImmutableList<SpendingLimit> spendingLimits,
    Quotas quotas,
    ImmutableList<Workload> work,
    Lifecycle lifecycle) {
  /** How long workloads arrive and faults are injected. */
  public static final Duration FAULT_PHASE = Duration.ofMinutes(30);

  /** The autoscaler's timers are short, so that many of them expire during the fault phase. */
  public static final Duration UNNEEDED_TIME = Duration.ofMinutes(3);

  public static final Duration PROVISION_TIMEOUT = Duration.ofMinutes(6);
  public static final Duration STALE_AFTER = Duration.ofMinutes(3);

  public static final Duration DETACH_TIMEOUT = Duration.ofMinutes(2);

  /** The age of the nodes and the work that are there from the start. */
  static final Duration OLD = Duration.ofHours(5);

  /** Draws a scenario, and adds its groups to the cloud. */
  public static Scenario draw(SimulationContext context, Cloud cloud) {
    SeededRandom random = context.random();
    List<Pool> pools = new ArrayList<>();
    for (String name : List.of("a", "b", "c").subList(0, random.between(2, 3))) {
      pools.add(cloud.add(drawPool(name, pools.isEmpty() || random.chance(0.5) ? 8 : 1, random)));
    }
    if (random.chance(0.6)) {
      pools.add(
          cloud.add(
              new Pool("foreign", 1, "z1", 0, 9, random.between(1, 2), 0.1, false, false, false)));
    }
    int nodes = pools.stream().mapToInt(Pool::initial).sum();
    int gpus = pools.stream().mapToInt(pool -> pool.initial() * pool.gpus()).sum();
    return new Scenario(
        ImmutableList.copyOf(pools),
        random.chance(0.3) ? OptionalInt.of(nodes + random.between(1, 5)) : OptionalInt.empty(),
        random.chance(0.3) ? OptionalInt.of(gpus + random.between(8, 36)) : OptionalInt.empty(),
        context
            .randomForSpendingLimits()
            .map(own -> SpendingLimit.draw(own, pools, cloud))
            .orElse(ImmutableList.of()),
        new Quotas(
            random.between(8, 32),
            ImmutableMap.of("q1", random.between(2, 16), "q2", random.between(8, 32))),
        IntStream.rangeClosed(1, random.between(5, 12))
            .mapToObj(serial -> drawWork("w" + serial, pools, random))
            .collect(toImmutableList()),
        Lifecycle.draw(random));
  }

  public List<Pool> managedPools() {
    return pools.stream().filter(Pool::optedIn).toList();
  }

  public Map<String, Object> settings() {
    Map<String, Object> settings = new TreeMap<>();
    settings.put("group-defaults.unneeded-time", UNNEEDED_TIME);
    settings.put("group-defaults.unhealthy-time", "3m");
    settings.put("group-defaults.provision-timeout", PROVISION_TIMEOUT);
    settings.put(
        "group-defaults.template.resources",
        PodRequirements.DEVICE + "=" + PodRequirements.DEVICES_PER_NODE);
    settings.put("cloud.stale-after", STALE_AFTER);
    settings.put("scale-up.backoff", "1m");
    settings.put("scale-up.max-backoff", "4m");
    settings.put("scale-down.drain-timeout", "4m");
    settings.put("scale-down.detach-timeout", DETACH_TIMEOUT);
    lifecycle.settings().forEach((key, value) -> settings.put("group-defaults." + key, value));
    maxNodes.ifPresent(limit -> settings.put("limits.max-nodes", limit));
    maxGpus.ifPresent(limit -> settings.put("limits.max-gpus", limit));
    spendingLimits.forEach(limit -> settings.put(limit.key(), limit.value()));
    return settings;
  }

  /** What is fixed from the start, a line each. */
  public List<String> describe() {
    List<String> lines = Lists.newArrayList(Lists.transform(pools, Pool::toString));
    lines.add(quotas.toString());
    lines.add(lifecycle.settings().toString());
    maxNodes.ifPresent(limit -> lines.add("At most " + limit + " nodes"));
    maxGpus.ifPresent(limit -> lines.add("At most " + limit + " GPUs"));
    spendingLimits.forEach(limit -> lines.add(limit.key() + ": " + limit.value()));
    return lines;
  }

  private static Pool drawPool(String name, int gpus, SeededRandom random) {
    int min = random.chance(0.7) ? 0 : random.between(1, 2);
    int max = min > 0 && random.chance(0.1) ? min : min + random.between(2, 6);
    boolean spot = random.chance(0.3);
    return new Pool(
        name,
        gpus,
        random.among(List.of("z1", "z2")),
        min,
        max,
        Math.min(max, min + random.between(0, 2)),
        gpus * random.between(20, 40) / 10.0,
        spot,
        !spot && random.chance(0.3),
        true);
  }

  private static Workload drawWork(String name, List<Pool> pools, SeededRandom random) {
    boolean gang = random.chance(0.3);
    int replicas = gang ? random.among(List.of(2, 2, 3, 4, 12)) : random.between(1, 3);
    Duration submit =
        random.chance(0.2)
            ? OLD.negated()
            : random.seconds(0, (double) FAULT_PHASE.toSeconds() - 120);
    boolean fraction = !gang && random.chance(0.15);
    boolean zoned = pools.stream().noneMatch(pool -> pool.zone().isEmpty());
    PodRequirements requirements =
        new PodRequirements(
            fraction
                ? GpuRequest.fraction(random.among(List.of(0.3, 0.5, 0.6)))
                : GpuRequest.whole(
                    random.among(gang ? List.of(8, 8, 4, 1) : List.of(8, 8, 4, 2, 1, 1))),
            random.chance(0.25),
            gang || !random.chance(0.2)
                ? ""
                : zoned && random.chance(0.5) ? NodeLabels.ZONE : NodeLabels.HOSTNAME);
    return new Workload(
        name,
        replicas,
        requirements,
        gang ? replicas + (random.chance(0.15) ? 1 : 0) : 0,
        !gang && random.chance(0.25),
        !gang && random.chance(0.3)
            ? OptionalInt.of(random.among(List.of(0, 1, 1)))
            : OptionalInt.empty(),
        // The queues count whole GPUs.
        fraction ? "" : random.among(List.of("", "", "", "q1", "q2")),
        submit,
        random.chance(0.25)
            ? Optional.empty()
            : Optional.of(Comparators.max(submit, Duration.ZERO).plus(random.seconds(30, 720))));
  }
}
