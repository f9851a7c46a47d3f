package io.nodekeel.kubernetes.internal.report;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Sets;
import com.google.common.util.concurrent.AtomicDouble;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.engine.Decision;
import io.nodekeel.engine.PassResult;
import io.nodekeel.kubernetes.internal.PlainText;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The autoscaler's meters in a host's registry. */
public final class MicrometerGauges implements Gauges {
  private static final ImmutableList<Duration> WORK_BUCKETS =
      Stream.of(10, 50, 100, 250, 500, 1_000, 2_500, 5_000, 10_000, 30_000, 60_000)
          .map(Duration::ofMillis)
          .collect(toImmutableList());
  private static final ImmutableList<Duration> WAIT_BUCKETS =
      Stream.of(15, 30, 60, 120, 180, 240, 300, 450, 600, 900, 1_800, 3_600)
          .map(Duration::ofSeconds)
          .collect(toImmutableList());

  /** Their counters start at zero, since Prometheus sees no increase in a series' first sample. */
  private static final ImmutableList<Reason.Code> USUAL_REMOVALS =
      ImmutableList.of(
          Reason.Code.UNNEEDED,
          Reason.Code.CONSOLIDATION,
          Reason.Code.NODE_UNHEALTHY,
          Reason.Code.NODE_CONDITION,
          Reason.Code.NODE_DRIFTED,
          Reason.Code.NODE_EXPIRED,
          Reason.Code.NODE_PREEMPTED,
          Reason.Code.INTERRUPTION_NOTICE,
          Reason.Code.REPLACEMENT_REQUESTED);

  private final MeterRegistry registry;
  private final Tag owner;
  private final Map<Meter.Id, AtomicDouble> gauges = new HashMap<>();

  /**
   * The counters and timers. Their own lock keeps a slow reading of gauges from delaying a pass.
   */
  private final Set<Meter> cumulative = new HashSet<>();

  private PodWaits waits = new PodWaits();
  private @Nullable GaugeReadings readings;
  private Set<String> shownGroups = Set.of();
  private volatile boolean closed;
  private long droppedSoFar;

  /** Makes the meters of an autoscaler, given its name. */
  public static Function<String, Gauges> in(MeterRegistry registry) {
    return name -> new MicrometerGauges(registry, name);
  }

  private MicrometerGauges(MeterRegistry registry, String autoscalerName) {
    this.registry = registry;
    owner = Tag.of("autoscaler", autoscalerName);
    // Two autoscalers with the same meters would overwrite each other's values, and remove them on
    // closing.
    synchronized (registry) {
      if (registry.find(MeterName.LEADER.id).tags(List.of(owner)).meter() != null) {
        throw new ConfigException(
            "the registry already has the meters of an autoscaler '"
                + autoscalerName
                + "'; give this one another kubernetes.name, or pass a name with the registry");
      }
      set(MeterName.LEADER, 0);
    }
    USUAL_REMOVALS.forEach(code -> counter(MeterName.NODES_REMOVED, "reason", Status.word(code)));
    timer(MeterName.POD_TO_NODE_READY, WAIT_BUCKETS);
  }

  @Override
  public synchronized void count(Decision decision) {
    if (closed) {
      return;
    }
    String reason = Status.word(decision.reason().code());
    counter(MeterName.DECISIONS, "kind", Status.word(decision.kind()), "reason", reason)
        .increment();
    if (decision.kind() == Decision.Kind.GROW) {
      counter(MeterName.NODES_REQUESTED, "group", PlainText.of(decision.subject()))
          .increment(decision.count());
    } else if (decision.kind() == Decision.Kind.DELETE) {
      counter(MeterName.NODES_REMOVED, "reason", reason).increment();
    }
  }

  @Override
  public synchronized void follow(PassResult pass, Instant now) {
    waits
        .update(pass, now)
        .forEach(wait -> record(wait, MeterName.POD_TO_NODE_READY, WAIT_BUCKETS));
  }

  @Override
  public void onPassTimed(Duration length) {
    record(length, MeterName.PASS_DURATION, WORK_BUCKETS);
  }

  @Override
  public void onCloudCall(String operation, Duration length, Optional<CloudError.Kind> failure) {
    record(
        length,
        MeterName.CLOUD_CALLS,
        WORK_BUCKETS,
        "operation",
        operation,
        "outcome",
        failure.map(Status::word).orElse("ok"));
  }

  @Override
  public synchronized void show(
      Optional<PassResult> pass, int problems, long droppedEvents, Instant now) {
    if (closed) {
      return;
    }
    Set<Meter.Id> stale = new HashSet<>(gauges.keySet());
    stale.remove(set(MeterName.LEADER, pass.isPresent() ? 1 : 0));
    stale.remove(set(MeterName.PROBLEMS, problems));
    if (pass.isPresent()) {
      if (readings == null || !readings.areOf(pass.get())) {
        readings = new GaugeReadings(pass.get());
      }
      for (GaugeReadings.Reading reading : readings.at(now)) {
        stale.remove(set(reading.name(), reading.value(), reading.tags().toArray(String[]::new)));
      }
    } else if (readings != null) {
      // Another leader sees how these waits end.
      readings = null;
      waits = new PodWaits();
    }
    for (Meter.Id id : stale) {
      gauges.remove(id);
      registry.removeByPreFilterId(id);
    }
    pass.filter(result -> result.skipped().isEmpty()).ifPresent(this::followGroups);
    counter(MeterName.EVENTS_DROPPED).increment((double) (droppedEvents - droppedSoFar));
    droppedSoFar = droppedEvents;
  }

  @Override
  public synchronized void close() {
    closed = true;
    readings = null;
    gauges.keySet().forEach(registry::removeByPreFilterId);
    gauges.clear();
    synchronized (cumulative) {
      cumulative.forEach(registry::remove);
    }
  }

  /** A group's counter starts at zero when the group comes, and goes with it. */
  private void followGroups(PassResult pass) {
    Set<String> present =
        pass.snapshot().groups().keySet().stream().map(PlainText::of).collect(toImmutableSet());
    for (String changed : Sets.symmetricDifference(shownGroups, present)) {
      Counter requested = counter(MeterName.NODES_REQUESTED, "group", changed);
      if (!present.contains(changed)) {
        synchronized (cumulative) {
          cumulative.remove(requested);
        }
        registry.remove(requested);
      }
    }
    shownGroups = present;
  }

  private Meter.Id set(MeterName name, double value, String... tags) {
    Meter.Id id = new Meter.Id(name.id, Tags.of(tags).and(owner), null, null, Meter.Type.GAUGE);
    gauges
        .computeIfAbsent(
            id,
            key -> {
              AtomicDouble holder = new AtomicDouble(value);
              Gauge.builder(name.id, holder, AtomicDouble::get)
                  .description(name.help)
                  .baseUnit(name.unit)
                  .tags(key.getTags())
                  .register(registry);
              return holder;
            })
        .set(value);
    return id;
  }

  private void record(Duration length, MeterName name, List<Duration> buckets, String... tags) {
    synchronized (cumulative) {
      if (!closed) {
        timer(name, buckets, tags).record(length);
      }
    }
  }

  private Timer timer(MeterName name, List<Duration> buckets, String... tags) {
    return keep(
        Timer.builder(name.id)
            .description(name.help)
            .serviceLevelObjectives(buckets.toArray(Duration[]::new))
            .tags(Tags.of(tags).and(owner))
            .register(registry));
  }

  private Counter counter(MeterName name, String... tags) {
    return keep(
        Counter.builder(name.id)
            .description(name.help)
            .tags(Tags.of(tags).and(owner))
            .register(registry));
  }

  private <M extends Meter> M keep(M meter) {
    synchronized (cumulative) {
      cumulative.add(meter);
    }
    return meter;
  }
}
