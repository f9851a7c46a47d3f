package io.nodekeel.nebius;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import io.nodekeel.nebius.emulator.AdviceDefinition;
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
import java.time.Instant;
import java.util.ArrayList;
import java.util.Map;
import java.util.OptionalLong;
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
      nebius.addGpuCluster("fabric-a", "fabric-2");
      nebius.setPricingPolicy("pricingpolicy-cap", true);
      nebius.advise(AdviceDefinition.of(Rig.H100, Rig.EIGHT_GPUS, "fabric-2").available(1, 2, 3));
      nebius.setQuota(
          NebiusEmulator.TENANT_ID,
          NebiusEmulator.REGION,
          "compute.instance.count",
          OptionalLong.of(0),
          3);
      nebius.scheduleMaintenance(
          nebius.group(id).instances().get(2), Instant.parse("2100-01-01T00:00:00Z"));
      nebius.objectInPreflight(id, false, "mind the gap");
      GroupView before = nebius.group(id);
      Map<String, String> settings = nebius.providerSettings();
      Path credentials =
          Files.writeString(
              folder.resolve("credentials.json"), nebius.authorize(CredentialsTest.newKeys()));
      settings.put("credentials", credentials.toString());
      settings.put(
          "rows",
          Files.write(folder.resolve("rows.tsv"), WireFormatTest.rows(new ArrayList<>()))
              .toString());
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
