package io.nodekeel.kubernetes.internal.kai;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableSet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Reads the sources, since the compiler inlines KAI's constants and leaves no trace of them. */
class KaiIsolationTest {
  private static final Path MAIN = Path.of("src/main/java/io/nodekeel/kubernetes");
  private static final Pattern KAI_TYPE =
      Pattern.compile(
          "io\\.nodekeel\\.(scheduling|kubernetes\\.internal\\.kai)\\.([a-z0-9]+\\.)*(\\*|[A-Z]\\w*)");

  /** The helpers in the scheduling model that are about Kubernetes or NVIDIA, and not about KAI. */
  private static final ImmutableSet<String> NEUTRAL =
      ImmutableSet.of(
          "io.nodekeel.scheduling.client.DraVersion",
          "io.nodekeel.scheduling.client.ResourceClaimReader",
          "io.nodekeel.scheduling.constants.NodeLabels",
          "io.nodekeel.scheduling.model.GoDuration",
          "io.nodekeel.scheduling.resources.DraClaims",
          "io.nodekeel.scheduling.resources.ResourceLists");

  @Test
  void onlyTheListOfSourcesNamesATypeOfKaiOutsideItsPackage() throws IOException {
    List<String> uses = new ArrayList<>();
    try (Stream<Path> files = Files.walk(MAIN)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        if (!file.startsWith(MAIN.resolve("internal/kai"))) {
          KAI_TYPE
              .matcher(Files.readString(file))
              .results()
              .map(MatchResult::group)
              .filter(type -> !NEUTRAL.contains(type))
              .forEach(type -> uses.add(file.getFileName() + " names " + type));
        }
      }
    }

    assertThat(uses).containsExactly("GangSources.java names " + KaiSource.class.getName());
  }
}
