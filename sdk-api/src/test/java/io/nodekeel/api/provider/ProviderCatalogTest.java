package io.nodekeel.api.provider;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nodekeel.api.config.ConfigException;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

public class ProviderCatalogTest {
  @TempDir Path classes;

  public static class Good implements CloudProviderFactory {
    @Override
    public String name() {
      return "good";
    }

    @Override
    public CloudProvider create(ProviderContext context) {
      throw new AssertionError("discovery must not create a provider");
    }
  }

  public static final class Twin extends Good {}

  public static final class Other extends Good {
    @Override
    public String name() {
      return "other";
    }
  }

  public static final class FailsToConstruct extends Good {
    public FailsToConstruct() {
      throw new IllegalStateException("no licence");
    }
  }

  public static final class Nameless extends Good {
    @Override
    public String name() {
      return null;
    }
  }

  @Test
  void aBrokenPlugInIsNamedAndHidesNoOther() throws IOException {
    Files.write(classes.resolve("Corrupt.class"), new byte[] {1, 2, 3, 4, 5, 6, 7, 8});

    ProviderCatalog catalog =
        discover(
            "no.such.Factory",
            FailsToConstruct.class.getName(),
            "Corrupt",
            Nameless.class.getName(),
            getClass().getName(),
            Good.class.getName());

    assertThat(catalog.factories()).containsOnlyKeys("good");
    assertThat(catalog.problems())
        .satisfiesExactly(
            problem -> assertThat(problem).contains("no.such.Factory"),
            problem -> assertThat(problem).contains("FailsToConstruct", "no licence"),
            problem -> assertThat(problem).contains("Corrupt cannot be loaded"),
            problem -> assertThat(problem).contains("Nameless", "no name"),
            problem -> assertThat(problem).contains("ProviderCatalogTest not a subtype"));
  }

  @Test
  void twoOfOneNameAreAnErrorThatNamesBoth() throws IOException {
    ProviderCatalog catalog =
        discover(Good.class.getName(), Twin.class.getName(), Other.class.getName());

    assertThatThrownBy(() -> catalog.factory("good"))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll("$Good", "$Twin");
    assertThat(catalog.factory("other")).isInstanceOf(Other.class);
  }

  @Test
  void anUnknownNameGetsASuggestionAndTheBrokenPlugIns() throws IOException {
    ProviderCatalog catalog =
        discover(Good.class.getName(), Other.class.getName(), "no.such.Factory");

    assertThatThrownBy(() -> catalog.factory("othr"))
        .hasMessageContainingAll("did you mean 'other'?", "no.such.Factory");
  }

  @Test
  void looksOnlyWhereItIsTold() {
    assertThat(ProviderCatalog.discover(getClass().getClassLoader()).factories()).isEmpty();
  }

  private ProviderCatalog discover(String... classNames) throws IOException {
    Path services = Files.createDirectories(classes.resolve("META-INF/services"));
    Files.write(services.resolve(CloudProviderFactory.class.getName()), List.of(classNames));
    try (URLClassLoader loader =
        new URLClassLoader(new URL[] {classes.toUri().toURL()}, getClass().getClassLoader())) {
      return ProviderCatalog.discover(loader);
    }
  }
}
