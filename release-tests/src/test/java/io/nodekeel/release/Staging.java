package io.nodekeel.release;

import java.nio.file.Path;

/** The file repository to which this build has deployed. */
final class Staging {
  static final String VERSION = System.getProperty("nodekeel.version");
  static final Path REPOSITORY = Library.ROOT.resolve("bom/target/staging");
  static final Path GROUP = REPOSITORY.resolve("io/nodekeel");

  private Staging() {}

  /** A deployed file, whose name ends such as {@code -sources.jar}. */
  static Path file(String artifactId, String ending) {
    return GROUP.resolve(artifactId).resolve(VERSION).resolve(artifactId + "-" + VERSION + ending);
  }
}
