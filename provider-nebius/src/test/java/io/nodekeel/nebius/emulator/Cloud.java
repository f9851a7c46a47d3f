package io.nodekeel.nebius.emulator;

import java.time.Clock;
import java.time.Duration;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** All that the emulator knows. Its monitor guards it and everything that it refers to. */
final class Cloud {
  final Agenda agenda;
  final Set<Quirk> quirks = EnumSet.noneOf(Quirk.class);
  final Map<Delay, Duration> delays = new EnumMap<>(Delay.class);
  final Map<String, Group> groups = new LinkedHashMap<>();
  final Map<String, Vm> vms = new LinkedHashMap<>();
  final Market market = new Market(this);
  final Errors errors = new Errors(quirks);
  final Operations groupOperations = new Operations(this);
  final Operations instanceOperations = new Operations(this);
  final Random random = new Random(1);
  VictimOrder victimOrder = VictimOrder.UNHEALTHY_FIRST;
  private int serial;

  Cloud(Clock clock) {
    agenda = new Agenda(clock);
  }

  boolean has(Quirk quirk) {
    return quirks.contains(quirk);
  }

  Duration lengthOf(Delay delay) {
    return delays.getOrDefault(delay, delay.usual);
  }

  void after(Delay delay, Runnable action) {
    agenda.after(lengthOf(delay), action);
  }

  String newId(String kind) {
    return String.format(Locale.ROOT, "%s-e00%06d", kind, ++serial);
  }

  Group group(String id) {
    return existing(groups, id);
  }

  Vm vm(String id) {
    return existing(vms, id);
  }

  <T> T existing(Map<String, T> resources, String id) {
    T resource = resources.get(id);
    if (resource == null) {
      throw Errors.thrown(errors.notFound(id));
    }
    return resource;
  }
}
