package io.nodekeel.release.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Converting source to baseline text and then to stubs keeps every change that japicmp must see.
 */
class CompatibilityTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          class A { public void f() {} }         | class A { void f() {} }                           | p.A.f: METHOD_REMOVED
          class A { public void f(int[] x) {} }  | class A { public void f(long[] x) {} }            | p.A.f: METHOD_REMOVED
          class A { public void f() {} }         | class A { public void f() throws Exception {} }   | p.A.f: METHOD_NOW_THROWS_CHECKED_EXCEPTION
          class A {}                             | final class A {}                                  | p.A: CLASS_NOW_NOT_EXTENDABLE
          class A { public static class B {} }   | class A {}                                        | p.A$B: CLASS_REMOVED
          interface A {}                         | interface A { void f(); }                         | p.A.f: METHOD_ADDED_TO_INTERFACE
          enum A { X, Y }                        | enum A { X }                                      | p.A.Y: FIELD_REMOVED
          record A(int x) {}                     | record A(int x, int y) {}                         | p.A.A: CONSTRUCTOR_REMOVED
          interface A { Iterable<A> f(); }       | interface A { Iterable<Long> f(); }               | p.A.f: METHOD_RETURN_TYPE_GENERICS_CHANGED
          interface A {}                         | interface A { default void f() {} }               |
          class A { void f() {} }                | class A { public int g; }                         |
          """)
  void findsJustTheBreaks(String before, String after, String expected) throws IOException {
    List<String> breaks = Compatibility.breaks(api("p", before), api("p", after), folder);

    assertThat(breaks).isEqualTo(expected == null ? List.of() : List.of(expected));
  }

  @ParameterizedTest
  @CsvSource({"p, true", "p.internal, false", "p.internal.q, false"})
  void internalPackagesAreNotApi(String name, boolean listed) throws IOException {
    assertThat(api(name, "class A {}").contains("class A")).isEqualTo(listed);
  }

  private String api(String packageName, String type) throws IOException {
    Path classes = Files.createTempDirectory(folder, "classes");
    Path source =
        Files.writeString(classes.resolve("A.java"), "package " + packageName + "; public " + type);
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(
                    null,
                    null,
                    null,
                    "-proc:none",
                    "-cp",
                    classes.toString(),
                    "-d",
                    classes.toString(),
                    source.toString()))
        .isZero();
    return ApiText.of(classes);
  }
}
