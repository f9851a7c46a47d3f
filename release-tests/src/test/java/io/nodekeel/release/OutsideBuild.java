package io.nodekeel.release;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * The embedding and the provider, built as other people's projects: outside the checkout, without
 * our parent pom, and from an empty local repository that {@link Staging} fills.
 */
record OutsideBuild(Path folder, String output) {
  static OutsideBuild in(Path folder) throws IOException, InterruptedException {
    assertThat(folder.toRealPath().startsWith(Library.ROOT.toRealPath()))
        .as("in the checkout")
        .isFalse();
    copyExample("provider", folder);
    copyExample("embedding", folder);
    Files.writeString(
        folder.resolve("pom.xml"),
        """
        <project>
          <modelVersion>4.0.0</modelVersion>
          <groupId>com.example</groupId>
          <artifactId>both</artifactId>
          <version>1.0</version>
          <packaging>pom</packaging>
          <modules><module>provider</module><module>embedding</module></modules>
        </project>
        """);
    // As global settings, so that the user's own mirrors and proxies still apply.
    Files.writeString(
        folder.resolve("settings.xml"),
        """
        <settings>
          <profiles><profile>
            <id>staging</id>
            <repositories><repository>
              <id>staging</id><url>%s</url><releases><checksumPolicy>fail</checksumPolicy></releases>
            </repository></repositories>
          </profile></profiles>
          <activeProfiles><activeProfile>staging</activeProfile></activeProfiles>
        </settings>
        """
            .formatted(Staging.REPOSITORY.toUri()));
    Path thirdParties = thirdPartiesIn(folder.resolve("third-parties"));
    String output =
        Program.run(
            Jdk.current(),
            folder,
            Library.ROOT.resolve("mvnw"),
            "--batch-mode",
            "--global-settings=settings.xml",
            "-Dmaven.repo.local=" + folder.resolve("repository"),
            "-Dmaven.repo.local.tail=" + thirdParties,
            "package");
    // JUnit would warn of each link. This deletes the links, and follows none.
    MoreFiles.deleteRecursively(thirdParties, RecursiveDeleteOption.ALLOW_INSECURE);
    return new OutsideBuild(folder, output);
  }

  Path providerJar() {
    return folder.resolve("provider/target/acme-provider-1.0.jar");
  }

  Path hostJar() {
    return folder.resolve("embedding/target/embedding.jar");
  }

  private static void copyExample(String name, Path folder) throws IOException {
    Path example = Library.ROOT.resolve("examples").resolve(name);
    Path copy = Files.createDirectory(folder.resolve(name));
    Files.copy(example.resolve("standalone.xml"), copy.resolve("pom.xml"));
    try (Stream<Path> sources = Files.walk(example.resolve("src"))) {
      for (Path source : sources.toList()) {
        Files.copy(source, copy.resolve(example.relativize(source)));
      }
    }
  }

  /** A view of the usual local repository without {@code io/nodekeel}, which saves downloads. */
  private static Path thirdPartiesIn(Path view) throws IOException {
    Path usual = Path.of(System.getProperty("nodekeel.localRepository"));
    linkAllBut("io", usual, view);
    linkAllBut("nodekeel", usual.resolve("io"), view.resolve("io"));
    return view;
  }

  private static void linkAllBut(String name, Path from, Path to) throws IOException {
    Files.createDirectory(to);
    for (Path entry : MoreFiles.listFiles(from)) {
      if (!entry.endsWith(name)) {
        Files.createSymbolicLink(to.resolve(entry.getFileName()), entry);
      }
    }
  }
}
