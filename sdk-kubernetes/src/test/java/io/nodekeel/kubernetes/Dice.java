package io.nodekeel.kubernetes;

import java.util.Random;

/** Seeded choices among pieces of YAML. */
final class Dice {

  private final Random random;

  Dice(long seed) {
    random = new Random(seed);
  }

  int nextInt(int bound) {
    return random.nextInt(bound);
  }

  boolean chance(int percent) {
    return random.nextInt(100) < percent;
  }

  String any(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  String maybe(int percent, String piece) {
    return chance(percent) ? piece : "";
  }
}
