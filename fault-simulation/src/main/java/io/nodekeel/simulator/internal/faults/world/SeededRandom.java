package io.nodekeel.simulator.internal.faults.world;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.Stream;

/** The only source of randomness in a simulation. */
public final class SeededRandom {
  private final SplittableRandom generator;

  public SeededRandom(long seed) {
    generator = new SplittableRandom(seed);
  }

  public boolean chance(double probability) {
    return generator.nextDouble() < probability;
  }

  /** Both ends are included. */
  public int between(int least, int most) {
    return generator.nextInt(least, most + 1);
  }

  public Duration seconds(double least, double most) {
    return Duration.ofMillis((long) (1000 * generator.nextDouble(least, most)));
  }

  public <T> T among(List<T> choices) {
    return choices.get(generator.nextInt(choices.size()));
  }

  /** Empty if there is no choice. */
  public <T> Optional<T> any(Stream<T> choices) {
    List<T> all = choices.toList();
    return all.isEmpty() ? Optional.empty() : Optional.of(among(all));
  }

  public UUID uuid() {
    return new UUID(generator.nextLong(), generator.nextLong());
  }
}
