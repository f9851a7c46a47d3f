package io.nodekeel.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.collect.Iterables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Builds the image on an empty base, in a registry on loopback. No container runs: the image's
 * files are unpacked, and its entry point is started on this machine's Java.
 */
class ImageIT {
  private static final Pattern PORT = Pattern.compile("serving on port (\\d+)");

  @TempDir Path folder;

  @Test
  void isWhatTheDockerfileDescribesAndItsEntryPointRuns() throws Exception {
    String crane = findCrane();
    try (Program registry =
        new Program(
            Jdk.current(),
            folder,
            Map.of(),
            crane,
            "registry",
            "serve",
            "--address",
            "127.0.0.1:0")) {
      registry.eventually(() -> assertThat(registry.output()).containsPattern(PORT));
      String host =
          "127.0.0.1:"
              + PORT.matcher(registry.output()).results().findFirst().orElseThrow().group(1);
      String image = host + "/nodekeel:test";
      Path plugin = folder.resolve("mine.jar");
      new JarOutputStream(Files.newOutputStream(plugin), new Manifest()).close();
      run("tar", "-cf", "base.tar", "--files-from", "/dev/null");
      run(crane, "append", "--new_layer", "base.tar", "--new_tag", host + "/base");

      run(
          Library.ROOT.resolve("bin/build-image"),
          "--base",
          host + "/base",
          "--archive",
          Archive.file(".tar.gz"),
          "--plugin",
          plugin,
          image);

      JsonNode config = new JsonMapper().readTree(run(crane, "config", image)).get("config");
      assertThat(dockerfileLines("USER|ENV|ENTRYPOINT|CMD"))
          .containsExactly(
              "USER " + config.get("User").asText(),
              "ENV " + config.get("Env").get(0).asText().replaceFirst("=(.*)", "=\"$1\""),
              "ENTRYPOINT " + config.get("Entrypoint"),
              "CMD " + config.get("Cmd").toString().replace(",", ", "));
      assertThat(Library.ROOT.resolve("bin/build-image"))
          .content()
          .contains(
              "base="
                  + Iterables.getLast(dockerfileLines("FROM")).substring("FROM ".length())
                  + " ");

      run(crane, "export", image, "files.tar");
      assertThat(run("tar", "-xvvf", "files.tar", "--numeric-owner").lines())
          .as("files that any user can read, and root alone can change")
          .allMatch(line -> line.matches(".rw.r-.r-. 0/0 .*"))
          .anyMatch(line -> line.endsWith("opt/nodekeel/plugins/mine.jar"));
      Archive.blockCacheOf(folder.resolve("opt/nodekeel"));
      assertThat(run(folder + config.get("Entrypoint").get(0).asText(), "--version"))
          .contains("nodekeel " + Staging.VERSION);
    }
  }

  private String findCrane() throws IOException, InterruptedException {
    try (Program search =
        new Program(
            Jdk.current(), folder, Map.of(), Library.ROOT.resolve("bin/find-tool"), "crane")) {
      assumeTrue(search.exitStatus() == 0 || "true".equals(System.getenv("CI")), search.output());
      return Iterables.getLast(search.output().lines().toList());
    }
  }

  private String run(Object... command) throws IOException, InterruptedException {
    return Program.run(Jdk.current(), folder, command);
  }

  private static List<String> dockerfileLines(String instructions) throws IOException {
    return Files.readAllLines(Library.ROOT.resolve("Dockerfile")).stream()
        .filter(line -> line.matches("(" + instructions + ") .*"))
        .toList();
  }
}
