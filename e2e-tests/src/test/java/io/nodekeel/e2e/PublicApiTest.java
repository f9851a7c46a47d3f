package io.nodekeel.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** What every library promises of its public types. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PublicApiTest {
  private static final Path ROOT = Path.of(System.getProperty("nodekeel.root"));
  private static final Pattern MODULE =
      Pattern.compile("<module>(?!examples/|cli<|fault-simulation<|benchmarks<)(.+)</module>");

  private PublicApi libraries;

  @BeforeAll
  void readTheLibraries() throws IOException {
    List<Path> sources = new ArrayList<>();
    Matcher module = MODULE.matcher(Files.readString(ROOT.resolve("pom.xml")));
    while (module.find()) {
      Path main = ROOT.resolve(module.group(1)).resolve("src/main/java");
      if (Files.isDirectory(main)) {
        try (Stream<Path> tree = Files.walk(main)) {
          tree.filter(file -> file.getFileName().toString().matches("\\w+\\.java"))
              .sorted()
              .forEach(sources::add);
        }
      }
    }
    libraries = new PublicApi(sources);
    assertThat(libraries.typeNames())
        .contains(
            "io.nodekeel.api.policy.Action.Grow", "io.nodekeel.gcp.machinepool.GcpMachinePool");
  }

  @AfterAll
  void close() throws IOException {
    libraries.close();
  }

  @Test
  void everyPublicTypeHasJavadoc() {
    assertThat(libraries.withoutJavadoc()).isEmpty();
  }

  @Test
  void everyPublicTypeStatesItsThreadSafety() {
    assertThat(libraries.silentOnThreadSafety())
        .as("types whose Javadoc says neither \"immutable\" nor anything of threads")
        .isEmpty();
  }

  @Test
  void noPublicSignatureExposesAnInternalType() {
    assertThat(libraries.exposingInternals()).isEmpty();
  }

  @Test
  void theChecksFindFaults(@TempDir Path directory) throws IOException {
    Path hidden =
        Files.writeString(
            directory.resolve("Part.java"),
            "package io.nodekeel.sample.internal; public class Part {}");
    Path leaky =
        Files.writeString(
            directory.resolve("Leaky.java"),
            """
        package io.nodekeel.sample;
        import io.nodekeel.sample.internal.Part;
        class Base { protected Part[] inherited; }
        /** Does things. */
        public class Leaky extends Base {
          public java.util.List<? extends Part> nested() { return null; }
          public <T extends Part> void bounded(T part) {}
          Part notPublic() { return null; }
          public enum Bare {}
          /** Thread-safe. */
          public static class Child extends Part {}
        }
        """);

    try (PublicApi sample = new PublicApi(List.of(hidden, leaky))) {
      assertThat(sample.withoutJavadoc()).containsExactly("io.nodekeel.sample.Leaky.Bare");
      assertThat(sample.silentOnThreadSafety()).containsExactly("io.nodekeel.sample.Leaky");
      assertThat(sample.exposingInternals())
          .map(line -> line.replace("io.nodekeel.sample.", ""))
          .containsExactlyInAnyOrder(
              "Leaky#inherited exposes internal.Part",
              "Leaky#nested exposes internal.Part",
              "Leaky#bounded exposes internal.Part",
              "Leaky.Child exposes internal.Part");
    }
  }
}
