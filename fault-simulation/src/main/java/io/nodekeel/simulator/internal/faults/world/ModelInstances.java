package io.nodekeel.simulator.internal.faults.world;

import com.google.common.collect.ImmutableMap;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.Instance;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The instances of a {@link ModelGroup}, which it keeps at its target while supply lasts. */
final class ModelInstances {
  private static final Duration FAILURE_SHOWS_AFTER = Duration.ofSeconds(20);

  private final Pool pool;
  private final SimulationContext context;
  private final CloudError shortage;
  private final Map<String, Cloud.State> states = new LinkedHashMap<>();
  private final Set<String> failed = new HashSet<>();
  private final Set<String> outdated = new HashSet<>();
  private final Set<String> knownAsPreempted = new HashSet<>();
  private final Set<String> restarted = new HashSet<>();
  private final Map<String, Instant> notices = new HashMap<>();
  private final Set<String> deleting = new LinkedHashSet<>();

  /** Instances that were asked for together, and wait for machines together. */
  private final List<List<String>> batches = new ArrayList<>();

  private Cloud.Supply supply = Cloud.Supply.NORMAL;
  private Cloud.@Nullable GroupSnapshot snapshot;
  private int target;
  private int serial;
  private int capacity = Integer.MAX_VALUE;

  ModelInstances(Pool pool, SimulationContext context, CloudError shortage) {
    this.pool = pool;
    this.context = context;
    this.shortage = shortage;
    while (target < pool.initial()) {
      target++;
      set(create(), Cloud.State.UP);
    }
  }

  /** The same object until something changes. */
  Cloud.GroupSnapshot snapshot() {
    if (snapshot == null) {
      snapshot = new Cloud.GroupSnapshot(target, ImmutableMap.copyOf(states));
    }
    return snapshot;
  }

  List<Instance> list() {
    List<Instance> listed = new ArrayList<>();
    states.forEach((id, state) -> listed.add(describe(id, state)));
    deleting.forEach(id -> listed.add(Instance.of(id, Instance.State.DELETING)));
    return listed;
  }

  Cloud.Supply supply() {
    return supply;
  }

  void setSupply(Cloud.Supply next) {
    supply = next;
    fill();
  }

  void setCapacity(int machines) {
    capacity = machines;
    fill();
  }

  void add(int count, boolean atomic) {
    target += count;
    // A group that grows by resize requests delivers each request whole, even if it is not atomic.
    if ((atomic && supply != Cloud.Supply.NORMAL) || (pool.atomic() && !hasMachines(count))) {
      batches.add(Stream.generate(this::create).limit(count).toList());
    }
    fill();
  }

  /** A lower target takes the newest instances, whatever runs on them. */
  void setTarget(int next) {
    while (states.size() > next) {
      delete(List.copyOf(states.keySet()).get(states.size() - 1));
    }
    target = next;
    fill();
  }

  /** Deleting one instance of a waiting batch deletes the whole batch. */
  void delete(String providerId) {
    List<String> going =
        batches.stream()
            .filter(batch -> batch.contains(providerId))
            .findFirst()
            .orElse(List.of(providerId));
    batches.remove(going);
    for (String id : going) {
      if (states.remove(id) != null) {
        target--;
        snapshot = null;
        deleting.add(id);
        context.after(context.random().seconds(5, 40), () -> deleting.remove(id));
      }
    }
  }

  /** Some clouds keep a preempted instance, and may say why it stopped. Others replace it. */
  void preempt(String providerId) {
    notices.remove(providerId);
    if (context.random().chance(0.6)) {
      if (context.random().chance(0.7)) {
        knownAsPreempted.add(providerId);
      }
      set(providerId, Cloud.State.STOPPED);
    } else {
      states.remove(providerId);
      fill();
    }
  }

  void outdateAll() {
    outdated.addAll(states.keySet());
  }

  void giveNotice(String providerId, Instant deadline) {
    notices.put(providerId, deadline);
  }

  void restart(String providerId) {
    notices.remove(providerId);
    restarted.add(providerId);
    boot(providerId);
  }

  private Instance describe(String id, Cloud.State state) {
    Instance instance =
        Instance.of(
            id,
            switch (state) {
              case WAITING, BOOTING ->
                  restarted.contains(id) ? Instance.State.REPAIRING : Instance.State.CREATING;
              case UP -> Instance.State.RUNNING;
              case STOPPED -> Instance.State.STOPPED;
            });
    instance = failed.contains(id) ? instance.withError(shortage) : instance;
    instance = outdated.contains(id) ? instance.withDrift("its image is old") : instance;
    instance = knownAsPreempted.contains(id) ? instance.asPreempted() : instance;
    Instant deadline = notices.get(id);
    return deadline == null ? instance : instance.withNotice(deadline, "a notice");
  }

  private boolean hasMachines(int count) {
    return states.values().stream().filter(state -> state != Cloud.State.WAITING).count() + count
        <= capacity;
  }

  private void fill() {
    snapshot = null;
    for (List<String> batch : List.copyOf(batches)) {
      if (supply == Cloud.Supply.NORMAL && hasMachines(batch.size())) {
        batches.remove(batch);
        batch.forEach(this::boot);
      }
    }
    while (states.size() < target
        && (supply == Cloud.Supply.NORMAL || supply == Cloud.Supply.STOCKOUT)) {
      String id = create();
      if (supply == Cloud.Supply.NORMAL && hasMachines(1)) {
        boot(id);
      } else {
        context.after(FAILURE_SHOWS_AFTER, () -> failed.add(id));
      }
    }
  }

  private String create() {
    String id = "model://" + pool.id() + "-" + ++serial;
    set(id, Cloud.State.WAITING);
    return id;
  }

  private void boot(String id) {
    set(id, Cloud.State.BOOTING);
    context.after(
        context.random().seconds(40, 110),
        () -> {
          if (states.containsKey(id)) {
            set(id, Cloud.State.UP);
          }
        });
  }

  private void set(String id, Cloud.State state) {
    states.put(id, state);
    snapshot = null;
  }
}
