package io.nodekeel.cli.serve;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.cli.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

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

  @Test
  void refusesSettingsThatOnlyTheEngineWouldHonour() throws IOException {
    assertThat(refusalOf("dry-run: true")).contains("dry-run");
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
