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
import java.util.Optional;
import java.util.TreeMap;

/** What all parts of one simulation share: the true time, randomness, fault rates and the trace. */
public final class SimulationContext {
  private record TraceLine(Duration time, String format, ImmutableList<Object> arguments) {
    @Override
    public String toString() {
      return String.format(
              Locale.ROOT,
              "%d:%02d:%02d.%d  ",
              time.toHours(),
              time.toMinutesPart(),
              time.toSecondsPart(),
              time.toMillisPart() / 100)
          + Strings.lenientFormat(format, arguments.toArray());
    }
  }

  private final VirtualTime time = new VirtualTime();
  private final SeededRandom random;
  private final boolean steered;
  private final long seed;
  private final Map<Fault, Double> intensities = new EnumMap<>(Fault.class);
  private final Multiset<Fault> injectedFaults = EnumMultiset.create(Fault.class);
  private final List<TraceLine> trace = new ArrayList<>();
  private final NavigableMap<Instant, Duration> clockErrors =
      new TreeMap<>(Map.of(Instant.MIN, Duration.ZERO));
  private Duration clockError = Duration.ZERO;

  /** Each seed leaves some faults out, since one that is always there would hide others. */
  public SimulationContext(long seed) {
    random = new SeededRandom(seed);
    this.seed = seed;
    steered = seed % 3 == 0;
    double share = random.among(List.of(0.3, 0.6, 0.9));
    for (Fault fault : Fault.values()) {
      if (random.chance(fault == Fault.RECKLESS_PLAN ? 0.15 : share)) {
        intensities.put(fault, random.among(List.of(0.5, 1.0, 2.0)));
      }
    }
  }

  public VirtualTime time() {
    return time;
  }

  public Instant now() {
    return time.instant();
  }

  /** Whether the autoscaler steers the scheduler, which it does in every third seed. */
  public boolean isSteered() {
    return steered;
  }

  /**
   * Every fifth seed limits cost or GPU models. It draws those limits from a generator of their
   * own, so that the rest of its scenario does not depend on them.
   */
  Optional<SeededRandom> randomForSpendingLimits() {
    return seed % 5 == 1 ? Optional.of(new SeededRandom(~seed)) : Optional.empty();
  }

  public SeededRandom random() {
    return random;
  }

  public void after(Duration delay, Runnable action) {
    time.at(now().plus(delay), VirtualTime.Phase.ARRIVALS, action);
  }

  /**
   * Draws whether the fault happens now, from its usual chance and this seed's intensity for it.
   */
  public boolean shouldInject(Fault fault, double chance) {
    Double intensity = intensities.get(fault);
    return intensity != null && random.chance(chance * intensity);
  }

  /** Notes a fault that has happened. */
  public void recordFault(Fault fault, Object subject) {
    injectedFaults.add(fault);
    log("FAULT %s: %s", fault, subject);
  }

  /** Draws the fault, and notes it if it happens. */
  public boolean maybeInject(Fault fault, double chance, Object subject) {
    boolean injected = shouldInject(fault, chance);
    if (injected) {
      recordFault(fault, subject);
    }
    return injected;
  }

  public void stopFaults() {
    intensities.clear();
  }

  public ImmutableMultiset<Fault> injectedFaults() {
    return ImmutableMultiset.copyOf(injectedFaults);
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

  /**
   * Adds a line to the trace. The arguments must be immutable, because lines are formatted lazily.
   */
  public void log(String format, Object... arguments) {
    trace.add(new TraceLine(time.elapsed(), format, ImmutableList.copyOf(arguments)));
  }

  public List<String> trace() {
    return Lists.transform(ImmutableList.copyOf(trace), TraceLine::toString);
  }
}
