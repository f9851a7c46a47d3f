package io.nodekeel.nebius.internal.group;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A shrinking of one group that is under way. It is stored as JSON under these very names.
 *
 * @param key the key of the engine's request
 * @param from the group's count when it began
 * @param readyBefore the group's ready nodes when it began
 * @param victims the instances that we chose; none for a withdrawal
 * @param survivors the running instances that must still be there afterwards
 * @param lowered whether only the check of the survivors is left
 * @param expected absent in what release 0.1.0 stored
 */
record Removal(
    int format,
    String key,
    long startedAtMillis,
    int from,
    int readyBefore,
    List<Victim> victims,
    List<String> survivors,
    boolean lowered,
    @Nullable Expected expected) {
  static final int FORMAT = 1;

  /** {@code operation} is that of its deletion, and empty until Compute has accepted one. */
  record Victim(String id, boolean wasRunning, String operation) {
    Victim {
      requireNonNull(id);
      requireNonNull(operation);
    }
  }

  /**
   * The group as far as this removal accounts for it, by which another's changes are told from
   * ours.
   *
   * @param count the count that we last saw or sent
   * @param version the group's version when we last looked
   */
  record Expected(int count, long version) {
    /** Each change raises the version, so after two the count may have been anything in between. */
    boolean hasMissedAChangeOf(GroupResource group) {
      return group.version() > version + 1;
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
        chosen.isEmpty(),
        new Expected(group.count(), group.version()));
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

  /** Whether this count, which is not the one that it began with, may be of our sending. */
  boolean mayHaveSent(int count) {
    return expected == null ? count == to() : expected.count() < from;
  }

  /**
   * The instances that Nebius has made in the victims' places and that do not run. The lower count
   * will remove them, so they are no part of the target.
   */
  Set<String> failingReplacements(int count, List<Vm> members) {
    List<Vm> others = members.stream().filter(vm -> !victimIds().contains(vm.id())).toList();
    return others.stream()
        .sorted(Vm.OLDEST_FIRST.reversed())
        .limit(lowered || count != from ? 0 : Math.max(0, others.size() - to()))
        .filter(vm -> !vm.isRunning() && !survivors.contains(vm.id()))
        .map(Vm::id)
        .collect(toImmutableSet());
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
    return new Removal(
        format, key, startedAtMillis, from, readyBefore, left, staying, lowered, expected);
  }

  Removal withSurvivors(List<String> left) {
    return new Removal(
        format, key, startedAtMillis, from, readyBefore, victims, left, lowered, expected);
  }

  Removal asLowered() {
    return new Removal(
        format, key, startedAtMillis, from, readyBefore, victims, survivors, true, expected);
  }

  Removal expecting(int count, long version) {
    return new Removal(
        format,
        key,
        startedAtMillis,
        from,
        readyBefore,
        victims,
        survivors,
        lowered,
        new Expected(count, version));
  }

  /** This removal, with victims of an earlier one that are gone and whose places still count. */
  Removal alsoFor(List<String> goneIds) {
    Stream<Victim> gone = goneIds.stream().map(id -> new Victim(id, /* wasRunning= */ false, ""));
    return new Removal(
        format,
        key,
        startedAtMillis,
        from,
        readyBefore,
        Stream.concat(gone, victims.stream()).toList(),
        survivors,
        lowered,
        expected);
  }
}
