package io.nodekeel.release.modules;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PackageCyclesTest {
  @TempDir Path directory;

  @Test
  void internalsMayUseTheValuesBesideTheirEntryPoint() throws IOException {
    assertThat(
            cycles(
                Map.of(
                    "a.Entry", "a.internal.Impl", "a.internal.Impl", "a.Value", "a.Value", "int")))
        .isEmpty();
  }

  @Test
  void aPublicClassThatLeadsBackMakesACycle() throws IOException {
    assertThat(
            cycles(
                Map.of(
                    "a.internal.Impl",
                    "a.Value",
                    "a.Value",
                    "a.internal.Text[]",
                    "a.internal.Text",
                    "int")))
        .containsExactly("a.internal: Impl -> Value, Value -> Text");
  }

  @Test
  void twoPackagesThatUseEachOtherMakeACycleThoughNoTwoClassesDo() throws IOException {
    assertThat(cycles(Map.of("a.A", "b.B", "b.B", "a.C", "a.C", "int")))
        .containsExactly("a: A -> B, B -> C", "b: B -> C, A -> B");
  }

  @Test
  void aSubpackageCountsOnItsOwn() throws IOException {
    assertThat(cycles(Map.of("a.internal.A", "a.internal.b.B", "a.internal.b.B", "a.internal.A")))
        .containsExactly("a.internal: A -> B, B -> A", "a.internal.b: B -> A, A -> B");
  }

  /** Compiles classes that each have one field of the given type. */
  private List<String> cycles(Map<String, String> fieldTypes) throws IOException {
    List<String> arguments = new ArrayList<>(List.of("-proc:none", "-cp", directory.toString()));
    for (Map.Entry<String, String> type : fieldTypes.entrySet()) {
      int dot = type.getKey().lastIndexOf('.');
      String name = type.getKey().substring(dot + 1);
      String source =
          "package %s; public class %s { %s field; }"
              .formatted(type.getKey().substring(0, dot), name, type.getValue());
      arguments.add(Files.writeString(directory.resolve(name + ".java"), source).toString());
    }
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, arguments.toArray(String[]::new)))
        .isZero();
    return PackageCycles.among(new ClassFileImporter().importPath(directory));
  }
}
