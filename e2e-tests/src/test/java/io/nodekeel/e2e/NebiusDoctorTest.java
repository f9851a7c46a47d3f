package io.nodekeel.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Joiner;
import io.nodekeel.cli.doctor.DoctorCommand;
import io.nodekeel.nebius.emulator.Call;
import io.nodekeel.nebius.emulator.CallFault;
import io.nodekeel.nebius.emulator.GroupDefinition;
import io.nodekeel.nebius.emulator.Method;
import io.nodekeel.nebius.emulator.NebiusEmulator;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

/** The {@code doctor} command, through the Nebius provider, on its emulator. */
class NebiusDoctorTest {
  @AutoClose private final NebiusEmulator nebius = NebiusEmulator.start(Clock.systemUTC());
  @TempDir private Path folder;

  @ParameterizedTest
  @CsvSource({
    "LIST_ADVICE, 0, 'warning     reading capacity advice', 'OK: read 1 node group.'",
    "PREFLIGHT_CHECK, 1, 'FAILED      resizing mk8snodegroup-', 'FAILED: 1 of'"
  })
  void onlyAPermissionThatScalingNeedsFailsIt(
      Method denied, int exitCode, String finding, String verdict) throws IOException {
    nebius.addGroup(
        GroupDefinition.of("train", "gpu-h100-sxm", "8gpu-128vcpu-1600gb")
            .drivers("cuda13.0")
            .autoscaling(1, 4));
    nebius.inject(CallFault.DENIED, Integer.MAX_VALUE, denied);
    Map<String, String> settings = nebius.providerSettings();
    settings.put("provider.groups.train.adopt", "true");
    Path file =
        Files.writeString(
            folder.resolve("nodekeel.yaml"),
            Joiner.on('\n').withKeyValueSeparator(": ").join(settings));
    StringWriter out = new StringWriter();

    int status =
        new CommandLine(new DoctorCommand())
            .setOut(new PrintWriter(out))
            .execute("--config", file.toString());

    assertThat(out.toString())
        .containsSubsequence("81559 MiB each", finding, verdict)
        .doesNotContain(nebius.issuedTokens());
    assertThat(status).isEqualTo(exitCode);
    assertThat(nebius.takeCalls()).isNotEmpty().noneMatch(Call::isChange);
  }
}
