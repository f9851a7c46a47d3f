package io.nodekeel.simulator.internal.faults;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.nodekeel.api.provider.StateStore;
import io.nodekeel.simulator.internal.faults.check.Checker;
import io.nodekeel.simulator.internal.faults.check.Verdict;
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

/** The autoscaler's processes, of which one at most holds the lease, and what they share. */
final class Replicas {
  private final World world;
  private final Checker checker;
  private final Verdict verdict;
  private final Consumer<Duration> passTime;
  private final StateStore store = StateStore.inMemory();
  private final List<Replica> all = new ArrayList<>();
  private final Multiset<Pool> outages = HashMultiset.create();
  private final Map<String, String> keys = new HashMap<>();
  private @Nullable Replica leader;
  private boolean hanging;

  Replicas(World world, Checker checker, Verdict verdict, Consumer<Duration> passTime) {
    this.world = world;
    this.checker = checker;
    this.verdict = verdict;
    this.passTime = passTime;
  }

  /** Starts a new process as the leader. */
  void elect() {
    Replica next = new Replica("P" + (all.size() + 1), world, checker, verdict, this);
    all.add(next);
    leader = next;
    world.stage().log("%s leads", next);
    next.start(store);
  }

  Optional<Replica> leader() {
    return Optional.ofNullable(leader);
  }

  boolean leads(Replica replica) {
    return replica.equals(leader);
  }

  void crash(Replica replica) {
    world.stage().fire(Fault.CRASH, replica);
    replica.die();
    vacate(replica);
  }

  void depose(Replica replica) {
    world.stage().fire(Fault.DEPOSED_LEADER, replica);
    world.stage().after(world.stage().dice().seconds(60, 240), replica::die);
    vacate(replica);
  }

  /** Calls that hang nest on one thread, where the inner would hold up the outer. */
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
    world.stage().log("group %s %s", pool.id(), reachable ? "answers again" : "stops answering");
    outages.setCount(pool, outages.count(pool) + (reachable ? -1 : 1));
  }

  boolean isReachable(Pool pool) {
    return !outages.contains(pool);
  }

  /** The engine's keys are random, and a cloud may name instances after them. */
  String seeded(String key) {
    return keys.computeIfAbsent(key, any -> world.stage().dice().uuid().toString());
  }

  void disconnect() {
    all.forEach(Replica::disconnect);
  }

  private void vacate(Replica replica) {
    if (leads(replica)) {
      leader = null;
      world
          .stage()
          .after(
              world.stage().dice().seconds(0.5, world.stage().dice().among(List.of(3, 20))),
              this::elect);
    }
  }
}
