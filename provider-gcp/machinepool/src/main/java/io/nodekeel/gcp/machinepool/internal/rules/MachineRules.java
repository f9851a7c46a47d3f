package io.nodekeel.gcp.machinepool.internal.rules;

import static io.nodekeel.gcp.machinepool.internal.OptionalFields.or;

import com.google.common.base.Joiner;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.nodekeel.gcp.machinepool.GcpMachinePoolSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Values that are good alone and that Compute refuses together, most of them for some machine types
 * only. Unlike {@link SpecRules}, these change as Google adds to its offer.
 */
public final class MachineRules {
  public static final String DEFAULT_DISK_TYPE = "pd-standard";

  private static final ImmutableSet<String> NOT_BOOTABLE =
      ImmutableSet.of("local-ssd", "hyperdisk-extreme", "hyperdisk-ml", "hyperdisk-throughput");

  private static final ImmutableMap<String, List<String>> MACHINES_BY_GPU =
      ImmutableMap.<String, List<String>>builder()
          .put("nvidia-tesla-p4", List.of("n1"))
          .put("nvidia-tesla-p100", List.of("n1"))
          .put("nvidia-tesla-t4", List.of("n1"))
          .put("nvidia-tesla-v100", List.of("n1"))
          .put("nvidia-l4", List.of("g2"))
          .put("nvidia-rtx-pro-6000", List.of("g4"))
          .put("nvidia-tesla-a100", List.of("a2-highgpu", "a2-megagpu"))
          .put("nvidia-a100-80gb", List.of("a2-ultragpu"))
          .put("nvidia-h100-80gb", List.of("a3-highgpu", "a3-edgegpu"))
          .put("nvidia-h100-mega-80gb", List.of("a3-megagpu"))
          .put("nvidia-h200-141gb", List.of("a3-ultragpu"))
          .put("nvidia-b200", List.of("a4"))
          .put("nvidia-gb200", List.of("a4x"))
          .buildOrThrow();

  private static final ImmutableList<String> SEV_MACHINES =
      ImmutableList.of("n2d", "c2d", "c3d", "c4d", "g4-standard-48");
  private static final ImmutableMap<String, List<String>> CONFIDENTIAL_MACHINES =
      ImmutableMap.of(
          "Enabled",
          SEV_MACHINES,
          "AMDEncryptedVirtualization",
          SEV_MACHINES,
          "AMDEncryptedVirtualizationNestedPaging",
          List.of("n2d"),
          "IntelTrustedDomainExtensions",
          List.of("c3", "c4", "a3-highgpu-1g"));

  private final GcpMachinePoolSpec spec;
  private final MachineType machine;

  private MachineRules(GcpMachinePoolSpec spec) {
    this.spec = spec;
    machine = MachineType.of(spec);
  }

  public static void check(Field field, GcpMachinePoolSpec spec) {
    MachineRules rules = new MachineRules(spec);
    rules.checkDisks(field);
    field.at("guestAccelerators").each(spec.guestAccelerators, rules::checkGpus);
    rules.checkScheduling(field);
    rules.checkProtection(field);
  }

  /** Compute counts a Spot VM as preemptible too. */
  public static boolean isPreemptible(GcpMachinePoolSpec spec) {
    return Boolean.TRUE.equals(spec.preemptible) || "Spot".equals(spec.provisioningModel);
  }

  private void checkDisks(Field field) {
    Field root = field.at("rootDeviceType");
    if (NOT_BOOTABLE.contains(or(spec.rootDeviceType, ""))) {
      root.refuse("a VM cannot boot from this type of disk; use " + anyOf(machine.generalDisks()));
    } else {
      checkDiskType(root, spec.rootDeviceType);
    }
    field
        .at("additionalDisks")
        .each(
            spec.additionalDisks,
            (at, disk) -> checkDiskType(at.at("deviceType"), disk.deviceType));
  }

  private void checkDiskType(Field field, @Nullable String type) {
    if (machine.lacksDisk(or(type, DEFAULT_DISK_TYPE))) {
      field.refuse(
          "this instanceType cannot use %s; use %s"
              .formatted(
                  or(type, "").isEmpty()
                      ? "the default, " + DEFAULT_DISK_TYPE
                      : "this type of disk",
                  anyOf(machine.generalDisks())));
    }
  }

  private void checkGpus(Field field, GcpMachinePoolSpec.Accelerator gpus) {
    String type = or(gpus.type, "").replaceFirst("-vws$", "");
    List<String> machines = MACHINES_BY_GPU.get(type);
    long count = or(gpus.count, 0);
    if (machines == null) {
      return;
    } else if (!machine.isAnyOf(machines)) {
      field.at("type").refuse("this GPU needs an instanceType of " + anyOf(machines));
    } else if (count > 0) {
      List<Integer> counts =
          machine.hasGpus()
              ? machine.gpuCount().stream().toList()
              : type.endsWith("v100") ? List.of(1, 2, 4, 8) : List.of(1, 2, 4);
      if (!counts.isEmpty() && counts.stream().noneMatch(allowed -> allowed == count)) {
        field.at("count").refuse("must be " + anyOf(counts) + " for this GPU and instanceType");
      }
    }
  }

  private void checkScheduling(Field field) {
    field
        .at("preemptible")
        .require(
            !Boolean.TRUE.equals(spec.preemptible) || !"Standard".equals(spec.provisioningModel),
            "contradicts provisioningModel Standard; remove one of the two");
    if (isPreemptible(spec)) {
      return;
    }
    field
        .at("provisioningModel")
        .require(
            !machine.isAnyOf(List.of("a3-highgpu-1g", "a3-highgpu-2g", "a3-highgpu-4g")),
            "must be Spot, because a3-highgpu with fewer than 8 GPUs is not sold on demand");
    Field maintenance = field.at("onHostMaintenance");
    maintenance.require(
        !"Terminate".equals(spec.onHostMaintenance) || !machine.isAnyOf(List.of("e2")),
        "must be Migrate for the series e2, unless the VMs are Spot or preemptible");
    maintenance.require(
        !"Migrate".equals(spec.onHostMaintenance)
            || machine.hasGpus()
            || !(machine.isBareMetal() || machine.isAnyOf(List.of("h3", "h4d"))),
        "must be Terminate, because this instanceType cannot migrate");
  }

  private void checkProtection(Field field) {
    GcpMachinePoolSpec.Shielding shielding = spec.shieldedInstanceConfig;
    field
        .at("shieldedInstanceConfig")
        .at("integrityMonitoring")
        .require(
            shielding == null
                || !"Disabled".equals(shielding.virtualizedTrustedPlatformModule)
                || "Disabled".equals(shielding.integrityMonitoring),
            "must be Disabled too, because it needs virtualizedTrustedPlatformModule");
    List<String> machines = CONFIDENTIAL_MACHINES.get(or(spec.confidentialCompute, ""));
    if (machines != null) {
      field
          .at("onHostMaintenance")
          .require(
              "Terminate".equals(spec.onHostMaintenance),
              "must be Terminate for a Confidential VM");
      field
          .at("instanceType")
          .require(
              machine.isAnyOf(machines),
              "must be one of " + anyOf(machines) + " for this confidentialCompute");
    }
  }

  /** As {@code a, b or c}. */
  private static String anyOf(List<?> choices) {
    return Joiner.on(", ").join(choices).replaceFirst(", ([^,]*)$", " or $1");
  }
}
