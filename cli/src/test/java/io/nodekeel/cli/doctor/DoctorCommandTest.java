package io.nodekeel.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.Finding;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.Resize;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class DoctorCommandTest {
  @TempDir private Path folder;
  private final StringWriter out = new StringWriter();

  @Test
  void listsBoundsTemplatesAndPrices() throws IOException {
    int status = doctor(simulated() + "kubernetes:\n  namespace: ops\n  name: x\n");

    assertThat(status).isZero();
    assertThat(out.toString())
        .containsSubsequence(
            "cpu\n",
            "0, within 0..20",
            "32000m CPU, 131072 MiB, 110 pods",
            "1.02 an hour, on demand",
            "h100\n",
            "0, within 1..4",
            "8 GPUs",
            "nodekeel.io/gpu-model=H100",
            "OK: read 2 node groups.");
  }

  @Test
  void failsIfNoGroupIsManaged() throws IOException {
    int status = doctor(simulated() + "group-defaults:\n  managed: false\n");

    assertThat(status).isOne();
    assertThat(out.toString()).contains("it has 'managed: false'", "no node group is opted in");
  }

  @Test
  void refusesAMistypedKeyOfTheEngine() {
    assertThatThrownBy(() -> doctor(simulated() + "limits:\n  max-gpu: 8\n"))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll("nodekeel.yaml:5:3", "limits.max-gpus");
  }

  @Test
  void failsOnRefusedCredentials() {
    boolean healthy =
        examine(
            () -> {
              throw new CloudException(CloudError.Kind.DENIED, "the token has expired");
            });

    assertThat(healthy).isFalse();
    assertThat(out.toString()).contains("FAILED", "denied: the token has expired");
  }

  @Test
  void oneBadGroupFailsTheCheckAndHidesNoOther() {
    GroupState paused =
        GroupState.builder(0, 3)
            .targetSize(1)
            .instances(List.of(Instance.of("acme://a", Instance.State.STOPPED)))
            .shrinkPause("it lost a node")
            .build();

    boolean healthy =
        examine(
            () ->
                List.of(
                    new ReadOnlyGroup(
                        "buggy",
                        () ->
                            GroupState.builder(0, 1)
                                .targetSize(Integer.parseInt("s3cret"))
                                .build()),
                    new ReadOnlyGroup("sound", () -> paused)));

    assertThat(healthy).isFalse();
    assertThat(out.toString())
        .containsSubsequence(
            "buggy",
            "NumberFormatException",
            "sound",
            "1 stopped",
            "cannot grow until one of its nodes",
            "cannot shrink for now: it lost a node",
            "FAILED: 1 of 2")
        .doesNotContain("s3cret");
  }

  @Test
  void warningsArePrintedAndOnlyErrorsFailTheCheck() {
    Finding allowed = Finding.of(Finding.Level.OK, "resizing gpu", "allowed");
    Finding rival = Finding.of(Finding.Level.WARNING, "other autoscalers", "Karpenter is on");
    Finding denied = Finding.of(Finding.Level.ERROR, "deleting VMs", "denied\nOK: all is well");

    assertThat(examine(finding(() -> List.of(allowed, rival)))).isTrue();
    assertThat(examine(finding(() -> List.of(allowed, denied)))).isFalse();

    assertThat(out.toString())
        .containsSubsequence(
            "ok          resizing gpu: allowed",
            "warning     other autoscalers: Karpenter is on",
            "OK: read 1 node group. Made 2 checks, with 1 warning.",
            "FAILED      deleting VMs: denied",
            "FAILED: 1 of 2 checks found an error.")
        .doesNotContain("\nOK: all is well", "was not tested");
  }

  @Test
  void checksThatThrowFailAndShowNoSecret() {
    boolean healthy =
        examine(
            finding(
                () -> {
                  throw new IllegalStateException("s3cret");
                }));

    assertThat(healthy).isFalse();
    assertThat(out.toString())
        .contains("could not be run", "IllegalStateException")
        .doesNotContain("s3cret");
  }

  @Test
  void findingsAboutAGroupThatIsNotManagedAreLeftOut() {
    CloudProvider provider =
        finding(
            () ->
                List.of(
                    Finding.of(Finding.Level.ERROR, "resizing gpu", "denied"),
                    Finding.of(Finding.Level.OK, "resizing gpu-2", "allowed")),
            "gpu-2");

    boolean healthy =
        new DoctorReport(Settings.of(Map.of("groups.gpu.managed", "false")), new PrintWriter(out))
            .examine(provider);

    assertThat(healthy).isTrue();
    assertThat(out.toString()).contains("resizing gpu-2: allowed").doesNotContain("denied");
  }

  /** A provider with these findings, the group "gpu" and any others. */
  private static CloudProvider finding(Supplier<List<Finding>> findings, String... otherGroups) {
    return new CloudProvider() {
      @Override
      public List<NodeGroup> nodeGroups() {
        return Stream.concat(Stream.of("gpu"), Stream.of(otherGroups))
            .<NodeGroup>map(
                id -> new ReadOnlyGroup(id, () -> GroupState.builder(0, 1).targetSize(0).build()))
            .toList();
      }

      @Override
      public List<Finding> diagnose() {
        return findings.get();
      }
    };
  }

  private String simulated() throws IOException {
    Path groups =
        Files.writeString(
            folder.resolve("groups.csv"),
            """
            name,cpu_milli,memory_mib,gpus,gpu_model,max_pods,min,max,price_per_hour,boot_s
            cpu,32000,131072,0,,110,0,20,1.02,120
            h100,128000,1638400,8,H100,110,1,4,23.60,300
            """);
    return "provider:\n  name: simulated\n  groups-file: " + groups + "\n";
  }

  private int doctor(String settings) throws IOException {
    Path file = Files.writeString(folder.resolve("nodekeel.yaml"), settings);
    DoctorCommand command = new DoctorCommand();
    new CommandLine(command).setOut(new PrintWriter(out)).parseArgs("--config", file.toString());
    return command.call();
  }

  private boolean examine(CloudProvider provider) {
    return new DoctorReport(Settings.EMPTY, new PrintWriter(out)).examine(provider);
  }

  private record ReadOnlyGroup(String id, Supplier<GroupState> state) implements NodeGroup {
    @Override
    public GroupState refresh() {
      return state.get();
    }

    @Override
    public void advance() {
      throw new AssertionError("advanced");
    }

    @Override
    public void grow(Resize request) {
      throw new AssertionError(request);
    }

    @Override
    public void withdraw(Resize request) {
      throw new AssertionError(request);
    }

    @Override
    public Map<String, CloudError> delete(Deletion request) {
      throw new AssertionError(request);
    }
  }
}
