package io.nodekeel.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.provider.ProviderCatalog;
import io.nodekeel.cli.run.RunCommand;
import io.nodekeel.engine.Autoscaler;
import io.nodekeel.engine.Cluster;
import io.nodekeel.kubernetes.KubernetesAutoscaler;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The page on moving from Cluster Autoscaler gives only settings that {@code run} accepts. */
class MigrationPageTest {
  private static final Path PAGE =
      Path.of(System.getProperty("nodekeel.root"), "docs/migrating.md");

  /** A code span with a dotted key, or any key with a value. File names are neither. */
  private static final Pattern SETTING =
      Pattern.compile(
          "`([a-z][\\w-]*(?:\\.[\\w-]+)*: [^`]+|[a-z][\\w-]*(?:\\.[\\w-]+)+(?<!\\.csv|\\.yaml))`");

  static Stream<String> settingsOnThePage() throws IOException {
    return SETTING.matcher(Files.readString(PAGE)).results().map(span -> span.group(1)).distinct();
  }

  @ParameterizedTest
  @MethodSource("settingsOnThePage")
  void isAccepted(String setting) {
    assertThat(setting).as("a setting is written with a value").contains(": ");
    assertThatCode(() -> check(setting)).doesNotThrowAnyException();
  }

  @Test
  void anUnknownKeyWouldBeNoticed() {
    assertThatThrownBy(() -> check("scale-down.delay-after-add: 10m"))
        .isInstanceOf(ConfigException.class);
    assertThatThrownBy(() -> check("provider.groups.ID.size: 1"))
        .isInstanceOf(ConfigException.class);
  }

  /**
   * Building an autoscaler validates its settings. It is given a provider, so no cloud's is
   * created.
   */
  private static void check(String setting) {
    String[] keyAndValue = setting.split(": ", 2);
    List<Setting<?>> declared = new ArrayList<>(KubernetesAutoscaler.settings());
    declared.addAll(RunCommand.SETTINGS);
    ProviderCatalog catalog = ProviderCatalog.discover(MigrationPageTest.class.getClassLoader());
    Stream.of("gcp", "nebius")
        .flatMap(name -> catalog.factory(name).settings().stream())
        .forEach(own -> declared.add(own.under("provider.")));
    Autoscaler.builder()
        .cluster(unusedCluster())
        .provider(List::of)
        .hostSettings(declared)
        .settings(Settings.of(Map.of(keyAndValue[0], keyAndValue[1])))
        .build()
        .close();
  }

  private static Cluster unusedCluster() {
    return (Cluster)
        Proxy.newProxyInstance(
            Cluster.class.getClassLoader(),
            new Class<?>[] {Cluster.class},
            (cluster, method, arguments) -> {
              throw new AssertionError(method + " was called");
            });
  }
}
