package io.nodekeel.scheduling;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.nodekeel.scheduling.internal.Json;
import io.nodekeel.scheduling.internal.kinds.Kinds;
import io.nodekeel.scheduling.model.KaiResource;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** Upstream's CRDs and examples, which are not part of this repository. */
public final class SharedData {
  public static final String TAG = "shared-data";

  private SharedData() {}

  /** One object of a file. */
  public record Document(String file, Map<String, Object> content) {
    public Optional<Class<? extends KaiResource<?, ?>>> kaiKind() {
      return Kinds.find((String) content.get("apiVersion"), (String) content.get("kind"));
    }

    @Override
    public String toString() {
      return file + " " + content.get("kind");
    }
  }

  public static List<Document> examples() {
    return documentsIn("examples");
  }

  public static List<CustomResourceDefinition> crds() {
    return documentsIn("crds").stream()
        .map(document -> Json.convert(document.content(), CustomResourceDefinition.class))
        .toList();
  }

  @SuppressWarnings("unchecked")
  public static List<Map<String, Object>> parse(String yaml) {
    List<Map<String, Object>> documents = new ArrayList<>();
    new Load(LoadSettings.builder().setSchema(new CoreSchema()).build())
        .loadAllFromString(yaml)
        .forEach(document -> documents.add((Map<String, Object>) document));
    documents.removeIf(Objects::isNull);
    return documents;
  }

  private static List<Document> documentsIn(String folder) {
    Path directory =
        Path.of(System.getProperty("nodekeel.shared", "shared"), "data", "kai", folder);
    if (!Files.isDirectory(directory)) {
      assertNotEquals("true", System.getenv("CI"), directory + " is required in CI");
      System.err.println("*** SKIPPED a test against upstream KAI: " + directory + " is absent");
    }
    assumeTrue(Files.isDirectory(directory), directory + " is absent");
    List<Document> documents = new ArrayList<>();
    try (Stream<Path> files = Files.list(directory)) {
      for (Path file : files.filter(path -> path.toString().endsWith(".yaml")).sorted().toList()) {
        parse(Files.readString(file))
            .forEach(
                content -> documents.add(new Document(file.getFileName().toString(), content)));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    assertThat(documents).isNotEmpty();
    return documents;
  }
}
