package io.nodekeel.testkit.contract;

import io.nodekeel.api.provider.CloudProvider;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A cloud that has every fault. It reaches a group's target whenever time passes. */
final class ToyCloud implements CloudFixture {
  static final String TOKEN = "toy-token-1234";

  /** A group, on the cloud's side. */
  static final class Pool {
    final int min;
    final int max;
    final List<String> machines = new ArrayList<>();
    int target;
    int image;
    int listedTarget;
    List<String> listedMachines = List.of();

    Pool(int min, int max) {
      this.min = min;
      this.max = max;
    }
  }

  final Map<String, Pool> pools = new LinkedHashMap<>();
  final Set<Fault> faults = EnumSet.noneOf(Fault.class);
  final Set<String> undeletable = new HashSet<>();
  final Map<String, Integer> images = new HashMap<>();
  final Map<String, Instant> deadlines = new HashMap<>();
  final Set<String> preempted = new HashSet<>();
  private Instant now = Instant.EPOCH;
  private final Set<Flaw> flaws;
  private int serial;

  ToyCloud(Set<Flaw> flaws) {
    this.flaws = flaws;
  }

  @Override
  public String addGroup(int minSize, int maxSize) {
    String id = "group-" + ++serial;
    pools.put(id, new Pool(minSize, maxSize));
    return id;
  }

  @Override
  public Optional<String> addForeignGroup() {
    pools.put("foreign", new Pool(0, 1));
    return Optional.of("foreign");
  }

  @Override
  public CloudProvider connect() {
    return new ToyProvider(this, flaws);
  }

  @Override
  public void elapse(Duration time) {
    now = now.plus(time);
    for (Pool pool : pools.values()) {
      while (pool.machines.size() < pool.target && !faults.contains(Fault.NO_NEW_INSTANCES)) {
        String machine = "toy://" + (1000 + ++serial);
        pool.machines.add(machine);
        images.put(machine, pool.image);
      }
      while (pool.machines.size() > pool.target) {
        pool.machines.remove(0);
      }
      if (!faults.contains(Fault.STALE_LISTINGS)) {
        pool.listedTarget = pool.target;
        pool.listedMachines = List.copyOf(pool.machines);
      }
    }
  }

  @Override
  public int targetSize(String groupId) {
    return pools.get(groupId).target;
  }

  @Override
  public Set<String> instances(String groupId) {
    return Set.copyOf(pools.get(groupId).machines);
  }

  @Override
  public boolean inject(Fault fault) {
    return faults.add(fault);
  }

  @Override
  public boolean refuseDeletionOf(String providerId) {
    return undeletable.add(providerId);
  }

  @Override
  public boolean changeImage(String groupId) {
    pools.get(groupId).image++;
    return true;
  }

  @Override
  public Optional<Instant> giveNotice(String providerId, Duration after) {
    deadlines.put(providerId, now.plus(after));
    return Optional.of(now.plus(after));
  }

  @Override
  public boolean preempt(String providerId) {
    return preempted.add(providerId);
  }

  @Override
  public void heal() {
    preempted.clear();
    faults.clear();
    undeletable.clear();
  }

  @Override
  public Set<String> secrets() {
    return Set.of(TOKEN);
  }
}
