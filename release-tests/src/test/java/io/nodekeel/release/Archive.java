package io.nodekeel.release;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The command line's archive, as this build has made it. */
final class Archive {
  static final String NAME = "nodekeel-" + Staging.VERSION;

  private Archive() {}

  static Path file(String extension) {
    return Library.ROOT.resolve("cli/target").resolve(NAME + extension);
  }

  /** Returns the folder that holds {@code bin}. Its path has a space, as users' paths do. */
  static Path unpackIn(Path folder) throws IOException, InterruptedException {
    Path tools = Files.createDirectory(folder.resolve("my tools"));
    Program.run(Jdk.current(), tools, "tar", "-xzf", file(".tar.gz"));
    blockCacheOf(tools.resolve(NAME));
    return tools.resolve(NAME);
  }

  /** As on a read-only file system, the launcher then starts no second JVM to outlive a test. */
  static void blockCacheOf(Path home) throws IOException {
    Files.createSymbolicLink(home.resolve("cache"), Path.of("/dev/null"));
  }
}
