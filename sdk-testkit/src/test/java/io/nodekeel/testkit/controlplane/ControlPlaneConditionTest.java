package io.nodekeel.testkit.controlplane;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ControlPlaneConditionTest {
  @TempDir Path assets;
  @TempDir Path path;
  private final ByteArrayOutputStream console = new ByteArrayOutputStream();

  @Test
  void runsWhenTheBinariesAreSplitBetweenAssetsAndPath() throws IOException {
    install(assets, "etcd");
    install(path, "kube-apiserver");

    assertThat(evaluate("false").isDisabled()).isFalse();
    assertThat(console.toString(UTF_8)).isEmpty();
  }

  @Test
  void prefersAssetsToPath() throws IOException {
    install(path, "etcd");
    Path preferred = install(assets, "etcd");

    assertThat(new Binaries(environment("false")).require(Component.ETCD)).isEqualTo(preferred);
  }

  @Test
  void skipsLoudlyAndNamesWhatIsMissing() throws IOException {
    install(assets, "etcd");
    Files.createFile(path.resolve("kube-apiserver")); // Not executable.

    assertThat(evaluate("false", Component.SCHEDULER).isDisabled()).isTrue();
    assertThat(console.toString(UTF_8))
        .startsWith("*** SKIPPED DrainTest: kube-apiserver, kube-scheduler not found");
  }

  @Test
  void failsInsteadOfSkippingInCi() {
    assertThatThrownBy(() -> evaluate("true"))
        .isInstanceOf(ControlPlaneException.class)
        .hasMessageContaining("DrainTest may not be skipped in CI: etcd, kube-apiserver not found");
  }

  @Test
  void startNamesAMissingBinary() {
    assertThatThrownBy(new ControlPlane.Builder(environment("false"))::start)
        .isInstanceOf(ControlPlaneException.class)
        .hasMessageStartingWith("etcd not found in KUBEBUILDER_ASSETS or on PATH");
  }

  @ParameterizedTest
  @ValueSource(strings = {"--bind-address", "--secure_port=1"})
  void refusesFlagsThatMoveAListener(String flag) {
    assertThatThrownBy(() -> ControlPlane.builder().withFlags(Component.SCHEDULER, flag))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("loopback");
  }

  private ConditionEvaluationResult evaluate(String ci, Component... extras) {
    return ControlPlaneCondition.evaluate(
        "DrainTest", List.of(extras), environment(ci), new PrintStream(console, true, UTF_8));
  }

  private Map<String, String> environment(String ci) {
    return Map.of("KUBEBUILDER_ASSETS", assets.toString(), "PATH", path.toString(), "CI", ci);
  }

  private static Path install(Path directory, String binary) throws IOException {
    Path file = Files.createFile(directory.resolve(binary));
    assertThat(file.toFile().setExecutable(true)).isTrue();
    return file;
  }
}
