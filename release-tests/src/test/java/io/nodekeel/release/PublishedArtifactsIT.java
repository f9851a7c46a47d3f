package io.nodekeel.release;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** What {@code deploy} has put into a file repository. */
class PublishedArtifactsIT {
  private static final List<String> LIBRARIES =
      Library.ALL.stream().map(Library::artifactId).toList();

  @Test
  void onlyTheLibrariesAndTheirTwoPomsArePublished() {
    assertThat(Staging.GROUP.toFile().list())
        .containsExactlyInAnyOrderElementsOf(
            Iterables.concat(LIBRARIES, List.of("nodekeel-bom", "nodekeel-parent")));
  }

  @Test
  void theBomManagesEveryLibraryAndNothingElse() throws IOException {
    String bom = Files.readString(Staging.file("nodekeel-bom", ".pom"));

    assertThat(bom).doesNotContain("<parent>");
    assertThat(
            Pattern.compile("(?s)<dependency>.*?<artifactId>(.*?)<")
                .matcher(bom)
                .results()
                .map(match -> match.group(1)))
        .hasSameElementsAs(LIBRARIES);
  }

  @ParameterizedTest(name = "{0}")
  @FieldSource("io.nodekeel.release.Library#ALL")
  void aLibraryIsAModuleNamedAfterItsPackages(Library library) {
    ModuleDescriptor module =
        Iterables.getOnlyElement(
                ModuleFinder.of(Staging.file(library.artifactId(), ".jar")).findAll())
            .descriptor();

    assertThat(module.name()).isEqualTo(library.moduleName());
    assertThat(module.packages()).isNotEmpty().allMatch(name -> name.startsWith(module.name()));
  }

  @ParameterizedTest(name = "{0}")
  @FieldSource("io.nodekeel.release.Library#ALL")
  void aLibraryComesWithSourcesJavadocAndItsLicence(Library library) throws IOException {
    assertHolds(library, ".jar", ".class");
    assertHolds(library, "-sources.jar", ".java");
    assertHolds(library, "-javadoc.jar", ".html");
  }

  private static void assertHolds(Library library, String jar, String extension)
      throws IOException {
    String folder = library.moduleName().replace('.', '/');
    try (ZipFile contents = new ZipFile(Staging.file(library.artifactId(), jar).toFile())) {
      assertThat(contents.stream().map(ZipEntry::getName))
          .as(library + jar)
          .contains("META-INF/LICENSE", "META-INF/NOTICE")
          .anyMatch(name -> name.contains(folder) && name.endsWith(extension));
      // All entries must have the same fixed timestamp, or the build is not reproducible.
      // Shaded classes keep the time that they were published with.
      assertThat(
              contents.stream()
                  .filter(entry -> !entry.getName().contains("/shaded/"))
                  .map(ZipEntry::getTimeLocal)
                  .distinct())
          .as(library + jar)
          .hasSize(1);
    }
  }
}
