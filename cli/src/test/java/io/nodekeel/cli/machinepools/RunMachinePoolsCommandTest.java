package io.nodekeel.cli.machinepools;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.nodekeel.cli.Run;
import io.nodekeel.cli.webhook.TestCertificate;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RunMachinePoolsCommandTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      machine-pools.resync-interval: hunter2 | nodekeel.yaml:2:1: setting 'machine-pools.resync-interval' must be a duration
      machine-pools.namspace: a | did you mean 'machine-pools.namespace'?
      dry-run: true | setting 'dry-run' must be false, because the controller has no dry run
      webhook.address: 127.0.0.1:0 | setting 'webhook.certificate-file' is required
      webhook.certificate-file: tls.crt | setting 'webhook.key-file' is required
      webhook: {certificate-file: hunter2, key-file: hunter2} | webhook.certificate-file names no file
      "" | there is no kubeconfig
      """)
  void badSettingsAreNamedBeforeTheClusterIsAsked(String setting, String words) throws IOException {
    Run run = run(setting);

    assertThat(run.err()).contains(words).doesNotContain("hunter2");
    assertThat(run.status()).isEqualTo(2);
  }

  @Test
  void theWebhookAloneNeedsACertificateAndNoCluster() throws Exception {
    assertThat(run("", "--webhook-only").err())
        .contains("setting 'webhook.certificate-file' is required");
    TestCertificate.create(folder, "EC").writeTo(folder);
    Path log = folder.resolve("log");

    Process process =
        Run.inOwnJvm(
            log,
            arguments(
                "webhook: {address: '127.0.0.1:0', certificate-file: '%1$s/tls.crt', key-file: '%1$s/tls.key'}"
                    .formatted(folder),
                "--webhook-only"));
    try {
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> !process.isAlive() || Files.readString(log).contains("Serving probes"));
      process.destroy();
      assertThat(process.waitFor()).as(Files.readString(log)).isZero();
      assertThat(Files.readString(log)).contains("Serving the webhook on 127.0.0.1");
    } finally {
      process.destroyForcibly();
    }
  }

  private Run run(String setting, String... options) throws IOException {
    return Run.of(arguments(setting, options));
  }

  private Object[] arguments(String setting, String... options) throws IOException {
    Path config =
        Files.writeString(folder.resolve("nodekeel.yaml"), "http.address: 127.0.0.1:0\n" + setting);
    return Stream.concat(
            Stream.of(
                "run-machine-pools", "--config", config, "--kubeconfig", folder.resolve("absent")),
            Stream.of(options))
        .toArray();
  }
}
