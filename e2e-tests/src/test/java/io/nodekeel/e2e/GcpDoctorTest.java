package io.nodekeel.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Joiner;
import io.nodekeel.gcp.emulator.Call;
import io.nodekeel.gcp.emulator.ComputeEmulator;
import io.nodekeel.gcp.emulator.GroupDefinition;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code nodekeel doctor} as a process, with both clouds' libraries on its class path. */
class GcpDoctorTest {
  @Test
  void describesOneGroupAndSaysWhyAnotherIsRefused(@TempDir Path folder) throws Exception {
    try (ComputeEmulator compute = ComputeEmulator.start(Clock.systemUTC())) {
      compute.addGroup(GroupDefinition.zonal("gpu-h100", "a3-highgpu-8g").spot());
      compute.addGroup(
          GroupDefinition.zonal("gpu-l4", "g2-standard-8")
              .editGroup(group -> group.getStatusBuilder().setAutoscaler("by-cpu")));
      Path config =
          Files.writeString(
              folder.resolve("nodekeel.yaml"),
              Joiner.on('\n').withKeyValueSeparator(": ").join(compute.providerSettings())
                  + "\nprovider.name-prefixes: [gpu-]\nprovider.group-defaults: {max-size: 4, price-per-hour: 30}\n");

      Process doctor =
          new ProcessBuilder(
                  LiveCluster.ROOT.resolve("bin/nodekeel").toString(),
                  "doctor",
                  "--config",
                  config.toString())
              .redirectErrorStream(true)
              .start();

      assertThat(doctor.getInputStream())
          .asString(UTF_8)
          .containsSubsequence(
              "gpu-h100_us-central1-a",
              "0..4",
              "8 GPUs",
              "spot",
              "gpu-l4_us-central1-a",
              "autoscaler by-cpu is attached")
          .doesNotContain(ComputeEmulator.TOKEN, ComputeEmulator.USER_DATA);
      assertThat(doctor.waitFor()).isOne();
      assertThat(compute.takeCalls()).isNotEmpty().noneMatch(Call::isChange);
    }
  }
}
