package io.nodekeel.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code bin/nodekeel} as a process, on the jars that this build has just made. */
class LauncherTest {
  @Test
  void runsThroughALinkFromAnotherDirectoryAndPassesOnTheExitStatus(@TempDir Path folder)
      throws IOException, InterruptedException {
    Path link =
        Files.createSymbolicLink(
            folder.resolve("nk"), Path.of(System.getProperty("nodekeel.root"), "bin", "nodekeel"));
    Files.writeString(folder.resolve("my jobs.csv"), "nonsense\n");

    Process process =
        new ProcessBuilder(
                link.toString(), "plan", "--jobs", "my jobs.csv", "--groups", "groups.csv")
            .directory(folder.toFile())
            .start();

    assertThat(process.getErrorStream())
        .asString(UTF_8)
        .startsWith("nodekeel: my jobs.csv:1:1: there is no header");
    assertThat(process.getInputStream()).isEmpty();
    assertThat(process.waitFor()).isEqualTo(2);
  }
}
