package io.nodekeel.simulator.internal.faults.world;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.Stream;

/** The only source of chance in a simulation. */
public final class Dice {
  private final SplittableRandom random;

  public Dice(long seed) {
    random = new SplittableRandom(seed);
  }

  public boolean chance(double probability) {
    return random.nextDouble() < probability;
  }

  /** Both ends are included. */
  public int between(int least, int most) {
    return random.nextInt(least, most + 1);
  }

  public Duration seconds(double least, double most) {
    return Duration.ofMillis((long) (1000 * random.nextDouble(least, most)));
  }

  public <T> T among(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** Empty if there is no choice. */
  public <T> Optional<T> any(Stream<T> choices) {
    List<T> all = choices.toList();
    return all.isEmpty() ? Optional.empty() : Optional.of(among(all));
  }

  public UUID uuid() {
    return new UUID(random.nextLong(), random.nextLong());
  }
}
