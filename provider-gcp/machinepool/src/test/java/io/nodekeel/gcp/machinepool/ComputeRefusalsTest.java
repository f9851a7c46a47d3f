package io.nodekeel.gcp.machinepool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.cloud.compute.v1.InstanceProperties;
import com.google.cloud.compute.v1.InstanceTemplate;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.io.Resources;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.gcp.emulator.ComputeEmulator;
import io.nodekeel.gcp.emulator.Delay;
import io.nodekeel.gcp.emulator.TemplateRules;
import io.nodekeel.gcp.internal.api.ComputeApi;
import io.nodekeel.gcp.machinepool.internal.cloud.VmProperties;
import java.time.Clock;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Validation refuses a pool exactly if Compute would refuse its template. */
class ComputeRefusalsTest {
  private static final PoolValidator VALIDATOR = PoolValidator.create();
  private static final ImmutableList<String> MACHINES =
      ImmutableList.of(
          "e2-standard-8",
          "n1-standard-8",
          "custom-4-8192",
          "n2-standard-8",
          "n2d-standard-8",
          "n4-standard-8",
          "t2d-standard-8",
          "c3-standard-8",
          "c3-standard-8-lssd",
          "c3-standard-192-metal",
          "c4-standard-8",
          "c4a-standard-8",
          "c4d-standard-8",
          "h3-standard-88",
          "g2-standard-8",
          "g2-standard-24",
          "g4-standard-48",
          "a2-highgpu-2g",
          "a2-ultragpu-1g",
          "a3-highgpu-1g",
          "a3-highgpu-8g",
          "a3-ultragpu-8g",
          "a4-highgpu-8g",
          "a4x-highgpu-4g",
          "q9-future-8");

  @Test
  void computeRefusesThreeOfTheSamplePoolsAndValidationSaysWhy() throws Exception {
    List<GcpMachinePool> pools =
        Splitter.on("---\n")
            .splitToStream(Resources.toString(getClass().getResource("pools.yaml"), UTF_8))
            .skip(1)
            .map(yaml -> Manifests.JSON.unmarshal(yaml, GcpMachinePool.class))
            .toList();

    assertThat(pools)
        .map(pool -> VALIDATOR.validateCreate(pool).toString())
        .containsExactly(
            "[spec.rootDeviceType: this instanceType cannot use the default, pd-standard; use hyperdisk-balanced]",
            "[spec.preemptible: contradicts provisioningModel Standard; remove one of the two]",
            "[spec.onHostMaintenance: must be Migrate for the series e2, unless the VMs are Spot or preemptible]",
            "[]");
    try (ComputeEmulator compute = ComputeEmulator.start(Clock.systemUTC());
        ComputeApi api = Rig.connect(compute)) {
      compute.setDelay(Delay.OPERATION, Duration.ZERO);
      assertThatThrownBy(() -> insert(api, templateOf(pools.get(0))))
          .hasMessageContaining(
              "pd-standard disk type cannot be used by a4-highgpu-8g machine type");
      assertThatThrownBy(() -> insert(api, templateOf(pools.get(1))))
          .hasMessageContaining("For preemptible, only allowed provisioning_model value is SPOT");
      assertThatThrownBy(() -> insert(api, templateOf(pools.get(2))))
          .hasMessageContaining("e2 instances do not support onHostMaintenance=TERMINATE");
      InstanceProperties.Builder contradictory = templateOf(pools.get(3));
      contradictory.getSchedulingBuilder().setPreemptible(false);
      assertThatThrownBy(() -> insert(api, contradictory))
          .hasMessageContaining("preemptible=false and provisioning_model=SPOT is contradicting");

      insert(api, templateOf(pools.get(3)));
      assertThat(compute.templates()).hasSize(1);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      c3-standard-8, rootDeviceType: pd-standard | spec.rootDeviceType: this instanceType cannot use this type of disk; use pd-balanced, pd-ssd or hyperdisk-balanced
      n4-standard-8, rootDeviceType: hyperdisk-balanced, additionalDisks: [{}] | spec.additionalDisks[0].deviceType: this instanceType cannot use the default, pd-standard; use hyperdisk-balanced
      n2-standard-8, rootDeviceType: hyperdisk-extreme | spec.rootDeviceType: a VM cannot boot from this type of disk; use pd-balanced, pd-ssd, hyperdisk-balanced or pd-standard
      n2-standard-8, guestAccelerators: [{type: nvidia-tesla-t4, count: 1}] | spec.guestAccelerators[0].type: this GPU needs an instanceType of n1
      n1-standard-8, guestAccelerators: [{type: nvidia-tesla-t4-vws, count: 3}] | spec.guestAccelerators[0].count: must be 1, 2 or 4 for this GPU and instanceType
      g2-standard-48, guestAccelerators: [{type: nvidia-l4, count: 1}] | spec.guestAccelerators[0].count: must be 4 for this GPU and instanceType
      a3-highgpu-2g, rootDeviceType: pd-ssd | spec.provisioningModel: must be Spot, because a3-highgpu with fewer than 8 GPUs is not sold on demand
      h3-standard-88, rootDeviceType: pd-balanced, onHostMaintenance: Migrate | spec.onHostMaintenance: must be Terminate, because this instanceType cannot migrate
      n2-standard-8, shieldedInstanceConfig: {virtualizedTrustedPlatformModule: Disabled} | spec.shieldedInstanceConfig.integrityMonitoring: must be Disabled too, because it needs virtualizedTrustedPlatformModule
      """)
  void aProblemSaysWhatWouldWork(String spec, String expected) {
    assertThat(VALIDATOR.validateManifest(Manifests.parsed("instanceType: " + spec)))
        .singleElement()
        .hasToString(expected);
  }

  @Test
  void validationAndTheEmulatorAgreeOnDisks() throws Exception {
    List<String> types =
        List.of(
            "null",
            "pd-standard",
            "pd-balanced",
            "pd-ssd",
            "pd-extreme",
            "hyperdisk-balanced",
            "hyperdisk-ml",
            "local-ssd",
            "future-disk");
    assertAgreement("provisioningModel: Spot, rootDeviceType: %s", List.of(types));
    assertAgreement(
        "provisioningModel: Spot, rootDeviceType: future-disk, additionalDisks: [{deviceType: %s}]",
        List.of(types));
  }

  @Test
  void validationAndTheEmulatorAgreeOnScheduling() throws Exception {
    assertAgreement(
        "rootDeviceType: future-disk, provisioningModel: %s, preemptible: %s, onHostMaintenance: %s",
        List.of(
            List.of("null", "Standard", "Spot"),
            List.of("null", "false", "true"),
            List.of("null", "Migrate", "Terminate")));
  }

  @Test
  void validationAndTheEmulatorAgreeOnGpus() throws Exception {
    assertAgreement(
        "provisioningModel: Spot, rootDeviceType: future-disk, guestAccelerators: [{type: nvidia-%s, count: %s}]",
        List.of(
            List.of("tesla-t4", "tesla-v100", "l4", "tesla-a100", "h100-80gb", "b200", "future"),
            List.of("1", "2", "8")));
  }

  @Test
  void validationAndTheEmulatorAgreeOnProtection() throws Exception {
    assertAgreement(
        "provisioningModel: Spot, rootDeviceType: future-disk, onHostMaintenance: Terminate, confidentialCompute: %s",
        List.of(
            List.of(
                "Disabled",
                "Enabled",
                "AMDEncryptedVirtualization",
                "AMDEncryptedVirtualizationNestedPaging",
                "IntelTrustedDomainExtensions")));
    assertAgreement(
        "provisioningModel: Spot, rootDeviceType: future-disk, shieldedInstanceConfig: {virtualizedTrustedPlatformModule: %s, integrityMonitoring: %s}",
        List.of(List.of("null", "Disabled"), List.of("null", "Disabled")));
  }

  /** Tries each machine type with each combination of the values. */
  private static void assertAgreement(String format, List<List<String>> values) throws Exception {
    Set<Boolean> verdicts = new HashSet<>();
    for (List<String> combination : Lists.cartesianProduct(values)) {
      GcpMachinePool pool = Manifests.typed(format.formatted(combination.toArray()));
      for (String machine : MACHINES) {
        pool.getSpec().instanceType = machine;
        List<PoolProblem> problems = VALIDATOR.validateCreate(pool);
        Optional<String> refusal = TemplateRules.refusalOf(templateOf(pool).build());
        assertThat(problems.isEmpty())
            .as("%s with %s: %s, %s", machine, combination, problems, refusal)
            .isEqualTo(refusal.isEmpty());
        verdicts.add(refusal.isEmpty());
      }
    }
    assertThat(verdicts).containsExactlyInAnyOrder(true, false);
  }

  private static InstanceProperties.Builder templateOf(GcpMachinePool pool) throws Exception {
    return VmProperties.of(pool.getSpec(), VmPropertiesTest.OWNERS);
  }

  private static void insert(ComputeApi api, InstanceProperties.Builder vm) throws CloudException {
    api.templates()
        .insert(
            ComputeEmulator.PROJECT,
            InstanceTemplate.newBuilder().setName("sample").setProperties(vm).build(),
            vm.toString());
  }
}
