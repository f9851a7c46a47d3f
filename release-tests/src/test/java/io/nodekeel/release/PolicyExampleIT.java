package io.nodekeel.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PolicyExampleIT {
  @Test
  void showsThatTheScheduleEndsTheWait(@TempDir Path folder) throws Exception {
    Path example = Library.ROOT.resolve("examples/policy");
    Files.copy(example.resolve("jobs.csv"), folder.resolve("jobs.csv"));
    Files.copy(example.resolve("groups.csv"), folder.resolve("groups.csv"));
    Jdk jdk = Jdk.newest();

    String output =
        Program.run(
            jdk,
            folder,
            jdk.java(),
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
            "-jar",
            example.resolve("target/policy.jar"));

    assertThat(output)
        .matches(
            "default: +mean wait [1-9]\\d\\d s, cost .*\nscale ahead: mean wait \\d s, cost .*\n");
  }
}
