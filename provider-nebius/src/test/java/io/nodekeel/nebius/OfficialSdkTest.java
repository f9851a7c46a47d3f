package io.nodekeel.nebius;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import io.nodekeel.nebius.emulator.Call;
import io.nodekeel.nebius.emulator.Delay;
import io.nodekeel.nebius.emulator.GroupView;
import io.nodekeel.nebius.emulator.Method;
import io.nodekeel.nebius.emulator.NebiusEmulator;
import io.nodekeel.nebius.emulator.Quirk;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Has Nebius's own Python SDK, as an independent client, use the emulator. */
@EnabledIfSystemProperty(
    named = "nebius.python",
    matches = ".+",
    disabledReason = "-Dnebius.python names no Python that has the package 'nebius'")
class OfficialSdkTest {
  @TempDir private Path folder;

  @Test
  @Timeout(120)
  void understandsTheEmulator() throws Exception {
    try (NebiusEmulator nebius = NebiusEmulator.start(Clock.systemUTC())) {
      nebius.enable(Quirk.PAGES_ARE_SMALL);
      nebius.setDelay(Delay.DELETE, Duration.ofMillis(300));
      String id =
          nebius.addGroup(
              Rig.h100("train").autoscaling(3, 5).label("team", "ml").gpuCluster("fabric-a"));
      GroupView before = nebius.group(id);
      Map<String, String> settings = nebius.providerSettings();
      Path credentials =
          Files.writeString(
              folder.resolve("credentials.json"), nebius.authorize(CredentialsTest.newKeys()));
      settings.put("credentials", credentials.toString());
      Path output = folder.resolve("output");
      ProcessBuilder command =
          new ProcessBuilder(
              System.getProperty("nebius.python"),
              "src/test/python/check_emulator.py",
              new Gson().toJson(settings));
      command.environment().keySet().removeIf(name -> name.matches("(?i)NEBIUS_.*|.*_proxy"));

      Process python = command.redirectErrorStream(true).redirectOutput(output.toFile()).start();
      try {
        int status = python.waitFor();
        assertThat(status).as(Files.readString(output)).isZero();
      } finally {
        python.destroyForcibly();
      }

      assertThat(nebius.group(id).target()).isZero();
      assertThat(nebius.group(id).restOfSpec()).isEqualTo(before.restOfSpec());
      assertThat(nebius.takeCalls()).extracting(Call::method).contains(Method.values());
    }
  }
}
