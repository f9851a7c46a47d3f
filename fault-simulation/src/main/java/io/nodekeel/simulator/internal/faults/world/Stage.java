package io.nodekeel.simulator.internal.faults.world;

import com.google.common.base.Strings;
import com.google.common.collect.Collections2;
import com.google.common.collect.EnumMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import io.nodekeel.simulator.internal.world.VirtualTime;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** What every part of one simulation shares: the true time, the dice, the faults and the trace. */
public final class Stage {
  private record Line(Duration time, String format, ImmutableList<Object> words) {
    @Override
    public String toString() {
      return String.format(
              Locale.ROOT,
              "%d:%02d:%02d.%d  ",
              time.toHours(),
              time.toMinutesPart(),
              time.toSecondsPart(),
              time.toMillisPart() / 100)
          + Strings.lenientFormat(format, words.toArray());
    }
  }

  private final VirtualTime time = new VirtualTime();
  private final Dice dice;
  private final Map<Fault, Double> intensities = new EnumMap<>(Fault.class);
  private final Multiset<Fault> fired = EnumMultiset.create(Fault.class);
  private final List<Line> trace = new ArrayList<>();
  private final NavigableMap<Instant, Duration> clockErrors =
      new TreeMap<>(Map.of(Instant.MIN, Duration.ZERO));
  private Duration clockError = Duration.ZERO;

  /** Each seed leaves some faults out, since one that is always there would hide others. */
  public Stage(long seed) {
    dice = new Dice(seed);
    double share = dice.among(List.of(0.3, 0.6, 0.9));
    for (Fault fault : Fault.values()) {
      if (dice.chance(fault == Fault.RECKLESS_PLAN ? 0.15 : share)) {
        intensities.put(fault, dice.among(List.of(0.5, 1.0, 2.0)));
      }
    }
  }

  public VirtualTime time() {
    return time;
  }

  public Instant now() {
    return time.instant();
  }

  public Dice dice() {
    return dice;
  }

  public void after(Duration delay, Runnable action) {
    time.at(now().plus(delay), VirtualTime.Phase.ARRIVALS, action);
  }

  /** Whether the fault is to happen now, given its usual chance. */
  public boolean tempts(Fault fault, double chance) {
    Double intensity = intensities.get(fault);
    return intensity != null && dice.chance(chance * intensity);
  }

  /** Notes a fault that has happened. */
  public void fire(Fault fault, Object subject) {
    fired.add(fault);
    log("FAULT %s: %s", fault, subject);
  }

  /** Draws the fault, and notes it if it happens. */
  public boolean strikes(Fault fault, double chance, Object subject) {
    boolean strikes = tempts(fault, chance);
    if (strikes) {
      fire(fault, subject);
    }
    return strikes;
  }

  public void stopFaults() {
    intensities.clear();
  }

  public ImmutableMultiset<Fault> fired() {
    return ImmutableMultiset.copyOf(fired);
  }

  /** The autoscalers' clock, which may be wrong. */
  public Clock hostClock() {
    InstantSource source = () -> now().plus(clockError);
    return source.withZone(ZoneOffset.UTC);
  }

  public void setClockError(Duration error) {
    clockError = error;
    clockErrors.put(now(), error);
  }

  /** The furthest that the autoscalers' clock has been from the true time since then. */
  public Duration worstClockErrorSince(Instant since) {
    return Collections.max(
        Collections2.transform(
            clockErrors.tailMap(clockErrors.floorKey(since)).values(), Duration::abs));
  }

  /** Adds a line to the trace. The words must not change, since few traces are ever written out. */
  public void log(String format, Object... words) {
    trace.add(new Line(time.elapsed(), format, ImmutableList.copyOf(words)));
  }

  public List<String> trace() {
    return Lists.transform(ImmutableList.copyOf(trace), Line::toString);
  }
}
