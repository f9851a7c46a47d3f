package io.nodekeel.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The README shows only code that the build compiles and runs. */
class ReadmeSnippetsTest {
  private static final Path ROOT = Path.of(System.getProperty("nodekeel.root"));
  private static final Pattern SNIPPET =
      Pattern.compile("(?ms)^ *```(?:java|xml)\\b[^\n]*\n(.*?)\n *```");
  private static final Pattern REGION =
      Pattern.compile("(?ms)^ *(?://|<!--) region [^\n]*\n(.*?)\n *(?://|<!--) endregion");

  @Test
  void everyJavaOrXmlSnippetIsAMarkedRegionOfAnExample() throws IOException {
    List<String> regions = new ArrayList<>();
    try (Stream<Path> files =
        Files.find(ROOT.resolve("examples"), 16, (file, attributes) -> isSource(file))) {
      for (Path file : files.toList()) {
        regions.addAll(find(REGION, file));
      }
    }

    assertThat(find(SNIPPET, ROOT.resolve("README.md"))).isNotEmpty().isSubsetOf(regions);
  }

  private static boolean isSource(Path file) {
    return ROOT.relativize(file)
        .toString()
        .matches("examples/[^/]+/(src/main/.*\\.java|[^/]+\\.xml)");
  }

  private static List<String> find(Pattern pattern, Path file) throws IOException {
    return pattern
        .matcher(Files.readString(file))
        .results()
        .map(match -> match.group(1).stripIndent())
        .toList();
  }
}
