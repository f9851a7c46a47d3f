package io.nodekeel.cli.serve;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.cli.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServeExternalGrpcTest {
  @TempDir Path directory;

  @Test
  void needsAPlaceForItsState() throws IOException {
    assertThat(refusalOf("")).contains("externalgrpc.state-directory");
  }

  @Test
  void needsTlsUnlessToldOtherwise() throws IOException {
    assertThat(refusalOf("externalgrpc.state-directory: " + directory))
        .contains("mutual TLS needs externalgrpc.certificate-file");
  }

  @ParameterizedTest
  @CsvSource({
    "dry-run, true",
    "limits.max-gpus, 8",
    "group-defaults.managed, false",
    "group-defaults.disruption-budgets, 0 during 09:00-17:00",
    "groups.h100.scale-down, false"
  })
  void refusesSafeguardsThatOnlyTheEngineWouldHonour(String key, String value) throws IOException {
    assertThat(refusalOf(key + ": " + value))
        .contains("bridge.yaml:2:1: setting '" + key + "' must be", "would not heed it");
  }

  private String refusalOf(String settings) throws IOException {
    Path file =
        Files.writeString(
            directory.resolve("bridge.yaml"), "provider.name: simulated\n" + settings);
    Run run = Run.of("serve-externalgrpc", "--config", file);
    assertThat(run.status()).isEqualTo(2);
    return run.err();
  }
}
