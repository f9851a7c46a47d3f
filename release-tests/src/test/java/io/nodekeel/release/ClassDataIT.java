package io.nodekeel.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Lists;
import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * How the launcher makes and uses class-data archives. Most tests give it a JVM that only echoes.
 */
class ClassDataIT {
  private static final String USES_ARCHIVE = "-XX:SharedArchiveFile=";

  @TempDir Path folder;
  private Path home;

  @BeforeEach
  void unpack() throws IOException, InterruptedException {
    home = Archive.unpackIn(folder);
    Files.delete(home.resolve("cache"));
  }

  @Test
  void thePlannerIsLoadedFromThePreparedArchive() throws Exception {
    // Java 17 does not archive the classes of a jar whose path has a space.
    home = Files.move(home, folder.resolve("nodekeel"));
    assertThat(launch(Jdk.current(), "", "--prepare")).isEmpty();

    Path workload = Library.ROOT.resolve("examples/workload");
    String output =
        launch(
            Jdk.current(),
            "-Xlog:class+load",
            "plan",
            "--jobs",
            workload.resolve("jobs.csv"),
            "--groups",
            workload.resolve("groups.csv"));
    assertThat(output).contains("Planned in", ".DefaultPolicy source: shared objects file");

    // The JVM refuses the archive with this option, which must not show among the results.
    assertThat(launch(Jdk.current(), "-XX:-UseCompressedOops", "providers")).startsWith("gcp\n");
  }

  @Test
  void eachJvmGetsItsOwnInTheBackgroundAndAChangedJarANewOne() throws Exception {
    for (Jdk jdk : List.of(echoingJvm("17"), echoingJvm("25"))) {
      assertThat(launch(jdk, "", "providers")).doesNotContain(USES_ARCHIVE);
      awaitArchive(jdk);
    }

    Path jar =
        MoreFiles.listFiles(home.resolve("lib")).stream()
            .filter(file -> file.toString().contains("nodekeel-cli"))
            .findAny()
            .orElseThrow();
    FileTime date = Files.getLastModifiedTime(jar);
    Files.write(jar, new byte[(int) Files.size(jar)]);
    Files.setLastModifiedTime(jar, date);
    Jdk first = new Jdk(folder.resolve("17"));
    assertThat(launch(first, "", "providers")).doesNotContain(USES_ARCHIVE);
    awaitArchive(first);

    assertThat(launch(first, "-XX:+UseG1GC -Xshare:off", "providers"))
        .doesNotContain(USES_ARCHIVE, "-Xmn");
  }

  private void awaitArchive(Jdk jdk) {
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () -> {
              assertThat(launch(jdk, "", "providers")).contains(USES_ARCHIVE);
              try (Stream<Path> files = Files.walk(home.resolve("cache"))) {
                assertThat(files).noneMatch(file -> file.toString().endsWith(".log"));
              }
            });
  }

  private Jdk echoingJvm(String version) throws IOException {
    Jdk jdk = new Jdk(folder.resolve(version));
    MoreFiles.createParentDirectories(jdk.java());
    Files.writeString(
        jdk.java(),
        """
        #!/bin/sh
        echo %s "$@"
        for option; do
          case $option in -XX:ArchiveClassesAtExit=*) echo classes >"${option#*=}" ;; esac
        done
        """
            .formatted(version));
    assertThat(jdk.java().toFile().setExecutable(true)).isTrue();
    return jdk;
  }

  private String launch(Jdk jdk, String options, Object... arguments)
      throws IOException, InterruptedException {
    Object[] command = Lists.asList(home.resolve("bin/nodekeel"), arguments).toArray();
    try (Program program = new Program(jdk, folder, Map.of("JAVA_OPTS", options), command)) {
      assertThat(program.exitStatus()).as(program.output()).isZero();
      return program.output();
    }
  }
}
