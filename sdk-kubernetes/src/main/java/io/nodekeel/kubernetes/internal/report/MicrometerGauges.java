package io.nodekeel.kubernetes.internal.report;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import com.google.common.util.concurrent.AtomicDouble;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.NodeView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.Decision;
import io.nodekeel.engine.PassResult;
import io.nodekeel.kubernetes.internal.PlainText;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** The autoscaler's meters in a host's registry. */
public final class MicrometerGauges implements Gauges {
  private static final String LEADER = "nodekeel.leader";
  private static final String REQUESTED = "nodekeel.nodes.requested";

  private final MeterRegistry registry;
  private final Tag owner;
  private final Map<Meter.Id, AtomicDouble> gauges = new HashMap<>();
  private final Set<Meter> counters = new HashSet<>();
  private Set<String> shownGroups = Set.of();
  private boolean closed;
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
      if (registry.find(LEADER).tags(List.of(owner)).meter() != null) {
        throw new ConfigException(
            "the registry already has the meters of an autoscaler '"
                + autoscalerName
                + "'; give this one another kubernetes.name, or pass a name with the registry");
      }
      set(LEADER, 0);
    }
  }

  @Override
  public synchronized void count(Decision decision) {
    if (closed) {
      return;
    }
    counter(
            "nodekeel.decisions",
            "kind",
            Status.word(decision.kind()),
            "reason",
            Status.word(decision.reason().code()))
        .increment();
    if (decision.kind() == Decision.Kind.GROW) {
      counter(REQUESTED, "group", PlainText.of(decision.subject())).increment(decision.count());
    }
  }

  @Override
  public synchronized void show(Optional<PassResult> pass, int problems, long droppedEvents) {
    if (closed) {
      return;
    }
    Set<Meter.Id> stale = new HashSet<>(gauges.keySet());
    GaugeValues values = (name, value, tags) -> stale.remove(set(name, value, tags));
    values.put(LEADER, pass.isPresent() ? 1 : 0);
    values.put("nodekeel.problems", problems);
    pass.ifPresent(result -> read(result, values));
    for (Meter.Id id : stale) {
      gauges.remove(id);
      registry.removeByPreFilterId(id);
    }
    pass.filter(result -> result.skipped().isEmpty()).ifPresent(this::forgetGoneGroups);
    counter("nodekeel.events.dropped").increment((double) (droppedEvents - droppedSoFar));
    droppedSoFar = droppedEvents;
  }

  @Override
  public synchronized void close() {
    closed = true;
    gauges.keySet().forEach(registry::removeByPreFilterId);
    gauges.clear();
    counters.forEach(registry::remove);
  }

  private void forgetGoneGroups(PassResult pass) {
    Set<String> present =
        pass.snapshot().groups().keySet().stream().map(PlainText::of).collect(toImmutableSet());
    for (String gone : Sets.difference(shownGroups, present)) {
      Counter requested = counter(REQUESTED, "group", gone);
      counters.remove(requested);
      registry.remove(requested);
    }
    shownGroups = present;
  }

  private interface GaugeValues {
    void put(String name, double value, String... tags);
  }

  private static void read(PassResult pass, GaugeValues values) {
    Map<String, Multiset<NodeView.Phase>> phases = Status.phasesByGroup(pass.snapshot());
    for (GroupView group : pass.snapshot().groups().values()) {
      String[] tag = {"group", PlainText.of(group.id())};
      values.put("nodekeel.group.size", group.size(), tag);
      values.put("nodekeel.group.min.size", group.state().minSize(), tag);
      values.put("nodekeel.group.max.size", group.state().maxSize(), tag);
      values.put("nodekeel.group.upcoming", group.upcoming(), tag);
      values.put("nodekeel.group.growth.blocked", group.growthBlocked().isPresent() ? 1 : 0, tag);
      group
          .state()
          .pricePerHour()
          .ifPresent(
              price -> values.put("nodekeel.group.cost.per.hour", price * group.size(), tag));
      for (NodeView.Phase phase : NodeView.Phase.values()) {
        values.put(
            "nodekeel.nodes",
            phases.getOrDefault(group.id(), ImmutableMultiset.of()).count(phase),
            "group",
            PlainText.of(group.id()),
            "phase",
            Status.word(phase));
      }
    }
    Status.dueByGroup(pass.snapshot())
        .forEach(
            (group, codes) ->
                codes.forEachEntry(
                    (code, count) ->
                        values.put(
                            "nodekeel.nodes.due",
                            count,
                            "group",
                            PlainText.of(group),
                            "reason",
                            Status.word(code))));
    values.put("nodekeel.pods.pending", pass.snapshot().cluster().pendingPods().size());
    values.put(
        "nodekeel.pods.nominated",
        (double)
            pass.snapshot().cluster().pendingPods().stream()
                .filter(pod -> pod.nominatedNode().isPresent())
                .count());
    readReasons("nodekeel.pods.waiting", pass.plan().waitingPods(), values);
    readReasons("nodekeel.nodes.kept", pass.plan().keptNodes(), values);
  }

  private static void readReasons(String name, Map<String, Reason> reasons, GaugeValues values) {
    Multiset<Reason.Code> counts = EnumMultiset.create(Reason.Code.class);
    reasons.values().forEach(reason -> counts.add(reason.code()));
    counts.forEachEntry((code, count) -> values.put(name, count, "reason", Status.word(code)));
  }

  private Meter.Id set(String name, double value, String... tags) {
    Meter.Id id = new Meter.Id(name, Tags.of(tags).and(owner), null, null, Meter.Type.GAUGE);
    gauges
        .computeIfAbsent(
            id,
            key -> {
              AtomicDouble holder = new AtomicDouble(value);
              Gauge.builder(name, holder, AtomicDouble::get).tags(key.getTags()).register(registry);
              return holder;
            })
        .set(value);
    return id;
  }

  private Counter counter(String name, String... tags) {
    Counter counter = registry.counter(name, Tags.of(tags).and(owner));
    counters.add(counter);
    return counter;
  }
}
