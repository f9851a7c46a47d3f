package io.nodekeel.nebius.internal.group;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A shrinking of one group that is under way. It is stored as JSON under these very names.
 *
 * @param key the key of the engine's request
 * @param from the group's count when it began
 * @param readyBefore the group's ready nodes when it began
 * @param victims the instances that we chose; none for a withdrawal
 * @param survivors the running instances that must still be there afterwards
 * @param lowered whether only the check of the survivors is left
 */
record Removal(
    int format,
    String key,
    long startedAtMillis,
    int from,
    int readyBefore,
    List<Victim> victims,
    List<String> survivors,
    boolean lowered) {
  static final int FORMAT = 1;

  /** {@code operation} is that of its deletion, and empty until Compute has accepted one. */
  record Victim(String id, boolean wasRunning, String operation) {
    Victim {
      requireNonNull(id);
      requireNonNull(operation);
    }
  }

  Removal {
    checkArgument(format == FORMAT && victims.size() <= from);
    requireNonNull(key);
    victims = List.copyOf(victims);
    survivors = List.copyOf(survivors);
  }

  static Removal of(
      String key, Instant now, GroupResource group, Collection<Vm> members, Set<String> chosen) {
    return new Removal(
        FORMAT,
        key,
        now.toEpochMilli(),
        group.count(),
        group.readyNodes(),
        members.stream()
            .filter(vm -> chosen.contains(vm.id()))
            .map(vm -> new Victim(vm.id(), vm.isRunning(), ""))
            .toList(),
        members.stream()
            .filter(vm -> vm.isRunning() && !chosen.contains(vm.id()))
            .map(Vm::id)
            .toList(),
        chosen.isEmpty());
  }

  int to() {
    return from - victims.size();
  }

  List<String> victimIds() {
    return victims.stream().map(Victim::id).toList();
  }

  /** The size that a group of this count is heading for. */
  int target(int count) {
    return !lowered && count == from ? to() : count;
  }

  boolean isOlderThan(Duration age, Instant now) {
    return !now.isBefore(Instant.ofEpochMilli(startedAtMillis).plus(age));
  }

  /** A running victim that is left out becomes a survivor, since its node returns to use. */
  Removal withVictims(List<Victim> left) {
    List<String> leftIds = left.stream().map(Victim::id).toList();
    Stream<String> spared =
        victims.stream()
            .filter(Victim::wasRunning)
            .map(Victim::id)
            .filter(id -> !leftIds.contains(id));
    List<String> staying = Stream.concat(survivors.stream(), spared).toList();
    return new Removal(format, key, startedAtMillis, from, readyBefore, left, staying, lowered);
  }

  Removal withSurvivors(List<String> left) {
    return new Removal(format, key, startedAtMillis, from, readyBefore, victims, left, lowered);
  }

  Removal asLowered() {
    return new Removal(format, key, startedAtMillis, from, readyBefore, victims, survivors, true);
  }
}
