package io.nodekeel.simulator.internal.faults;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.nodekeel.api.provider.StateStore;
import io.nodekeel.simulator.internal.faults.check.CheckResults;
import io.nodekeel.simulator.internal.faults.check.Checker;
import io.nodekeel.simulator.internal.faults.world.Fault;
import io.nodekeel.simulator.internal.faults.world.Pool;
import io.nodekeel.simulator.internal.faults.world.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The autoscaler's replicas and their shared state store. At most one holds the lease. */
final class Replicas {
  private final World world;
  private final Checker checker;
  private final CheckResults results;
  private final Consumer<Duration> passTime;
  private final StateStore store = StateStore.inMemory();
  private final List<Replica> all = new ArrayList<>();
  private final Multiset<Pool> outages = HashMultiset.create();
  private final Map<String, String> keys = new HashMap<>();
  private @Nullable Replica leader;
  private boolean hanging;

  Replicas(World world, Checker checker, CheckResults results, Consumer<Duration> passTime) {
    this.world = world;
    this.checker = checker;
    this.results = results;
    this.passTime = passTime;
  }

  /** Starts a new process as the leader. */
  void elect() {
    Replica next = new Replica("P" + (all.size() + 1), world, checker, results, this);
    all.add(next);
    leader = next;
    world.context().log("%s leads", next);
    next.start(store);
  }

  Optional<Replica> leader() {
    return Optional.ofNullable(leader);
  }

  boolean leads(Replica replica) {
    return replica.equals(leader);
  }

  void crash(Replica replica) {
    world.context().recordFault(Fault.CRASH, replica);
    replica.die();
    vacate(replica);
  }

  void depose(Replica replica) {
    world.context().recordFault(Fault.DEPOSED_LEADER, replica);
    world.context().after(world.context().random().seconds(60, 240), replica::die);
    vacate(replica);
  }

  /** Only one call may hang at a time: all run on one thread, so a second would delay the first. */
  boolean mayHang() {
    return !hanging;
  }

  /** Lets the world run on while the calling task stands still. */
  void hang(Duration length) {
    hanging = true;
    passTime.accept(length);
    hanging = false;
  }

  void setReachable(Pool pool, boolean reachable) {
    world.context().log("group %s %s", pool.id(), reachable ? "answers again" : "stops answering");
    outages.setCount(pool, outages.count(pool) + (reachable ? -1 : 1));
  }

  boolean isReachable(Pool pool) {
    return !outages.contains(pool);
  }

  /**
   * Replaces the engine's random request key with one drawn from the seed. A cloud may name
   * instances after the key, and traces must be reproducible.
   */
  String seeded(String key) {
    return keys.computeIfAbsent(key, any -> world.context().random().uuid().toString());
  }

  void disconnect() {
    all.forEach(Replica::disconnect);
  }

  private void vacate(Replica replica) {
    if (leads(replica)) {
      leader = null;
      world
          .context()
          .after(
              world.context().random().seconds(0.5, world.context().random().among(List.of(3, 20))),
              this::elect);
    }
  }
}
