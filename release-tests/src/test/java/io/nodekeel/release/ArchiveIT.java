package io.nodekeel.release;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The command line's archive, unpacked outside the checkout. {@link HostsIT} gives it a plug-in.
 */
class ArchiveIT {
  private static Path home;

  @TempDir Path folder;

  @BeforeAll
  static void unpack(@TempDir Path shared) throws IOException, InterruptedException {
    home = Archive.unpackIn(shared);
  }

  @Test
  void runsThroughALinkFromAnotherFolder() throws Exception {
    Path link = Files.createSymbolicLink(folder.resolve("nk"), home.resolve("bin/nodekeel"));

    assertThat(Program.run(Jdk.current(), folder, link, "providers"))
        .startsWith("gcp\nnebius\nsimulated\n");
  }

  @Test
  void saysWhatToDoWithoutJava() throws Exception {
    try (Program program =
        new Program(new Jdk(folder), folder, Map.of(), home.resolve("bin/nodekeel"))) {
      assertThat(program.exitStatus()).isEqualTo(127);
      assertThat(program.output()).contains("cannot find " + folder, "Java 17 or later");
    }
  }

  @Test
  void theZipHoldsTheSameFilesAndNothingForTests() throws IOException {
    try (ZipFile zip = new ZipFile(Archive.file(".zip").toFile());
        Stream<Path> unpacked = Files.walk(home)) {
      List<String> files =
          unpacked
              .filter(Files::isRegularFile)
              .map(file -> home.getParent().relativize(file).toString())
              .toList();

      assertThat(zip.stream().filter(entry -> !entry.isDirectory()).map(ZipEntry::getName))
          .containsExactlyInAnyOrderElementsOf(files);
      assertThat(files)
          .contains(
              Archive.NAME + "/bin/nodekeel.cmd",
              Archive.NAME + "/LICENSE",
              Archive.NAME + "/NOTICE")
          .noneMatch(file -> file.contains("junit") || file.contains("testkit"));
    }
  }

  /**
   * Google's client stays on the class path, because it splits a package. Automatic modules can
   * still read it there.
   */
  @Test
  void providersAreFoundWhenOurJarsAreModules() throws Exception {
    List<String> jars =
        MoreFiles.listFiles(home.resolve("lib")).stream().map(Path::toString).toList();
    Predicate<String> isLibrary = jar -> jar.matches(".*/nodekeel-(?!cli)[^/]*");
    Jdk jdk = Jdk.newest();

    String output =
        Program.run(
            jdk,
            folder,
            jdk.java(),
            "--module-path",
            String.join(":", jars.stream().filter(isLibrary).toList()),
            "--class-path",
            String.join(":", jars.stream().filter(isLibrary.negate()).toList()),
            "--add-modules",
            "io.nodekeel.api",
            "io.nodekeel.cli.Nodekeel",
            "providers");

    assertThat(output).startsWith("gcp\nnebius\nsimulated\n");
  }
}
