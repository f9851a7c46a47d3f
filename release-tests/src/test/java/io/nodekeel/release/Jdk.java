package io.nodekeel.release;

import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.nio.file.Path;
import java.util.Objects;

/** The Java on which a process runs. */
record Jdk(Path home) {
  /** The one that runs this build. */
  static Jdk current() {
    return new Jdk(Path.of(System.getProperty("java.home")));
  }

  /** The newest that is supported, which {@code bin/test} finds. Outside CI this one will do. */
  static Jdk newest() {
    String home = Objects.toString(System.getenv("JDK25_HOME"), "");
    if (home.isEmpty()) {
      assertNotEquals("true", System.getenv("CI"), "JDK25_HOME must be set in CI");
      return current();
    }
    return new Jdk(Path.of(home));
  }

  Path java() {
    return home.resolve("bin/java");
  }
}
