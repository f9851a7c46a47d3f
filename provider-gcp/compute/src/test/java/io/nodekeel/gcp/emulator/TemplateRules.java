package io.nodekeel.gcp.emulator;

import com.google.cloud.compute.v1.AcceleratorConfig;
import com.google.cloud.compute.v1.AttachedDisk;
import com.google.cloud.compute.v1.InstanceProperties;
import com.google.cloud.compute.v1.Scheduling;
import com.google.cloud.compute.v1.ShieldedInstanceConfig;
import com.google.common.collect.ImmutableMap;
import java.util.Optional;

/**
 * Combinations of properties that Compute refuses. It reports some of them only when a group or a
 * VM is made from the template; here all are refused when the template is inserted. The messages
 * about disk types, GPU types, preemption and E2 are those that users have recorded. Thread-safe.
 */
public final class TemplateRules {
  private static final String HYPERDISK_ONLY =
      "(a3-ultragpu|a4x?|c4[ad]?|ct6e|g4|h4d|m4|n4[ad]?|tpu7x|x4)-.*|.*-metal";
  private static final String NO_HYPERDISK = "(c2d?|e2|n1|custom|t2a)-.*";

  /** For each disk type, the machine types that cannot use it. */
  private static final ImmutableMap<String, String> REFUSED_BY =
      ImmutableMap.of(
          "pd-standard", HYPERDISK_ONLY + "|(a3|c3d?|h3|z3)-.*",
          "pd-balanced", HYPERDISK_ONLY,
          "pd-ssd", HYPERDISK_ONLY + "|h3-.*",
          "pd-extreme", HYPERDISK_ONLY,
          "hyperdisk-balanced", NO_HYPERDISK + "|(g2|n2d|t2d)-.*",
          "hyperdisk-extreme", NO_HYPERDISK,
          "hyperdisk-ml", NO_HYPERDISK,
          "hyperdisk-throughput", NO_HYPERDISK,
          "local-ssd", "(e2|h3|m2|m4|n4[ad]?|t2[ad]|x4)-.*|(c3d?|c4[ad]?)-(?!.*-lssd).*");

  /** For each GPU type, the machine types that take it. */
  private static final ImmutableMap<String, String> GPU_HOSTS =
      ImmutableMap.of(
          "nvidia-tesla-t4", "(n1|custom)-.*",
          "nvidia-tesla-v100", "(n1|custom)-.*",
          "nvidia-l4", "g2-.*",
          "nvidia-tesla-a100", "a2-(high|mega)gpu-.*",
          "nvidia-a100-80gb", "a2-ultragpu-.*",
          "nvidia-h100-80gb", "a3-(high|edge)gpu-.*",
          "nvidia-h200-141gb", "a3-ultragpu-.*",
          "nvidia-b200", "a4-.*");

  private static final ImmutableMap<String, String> CONFIDENTIAL_HOSTS =
      ImmutableMap.of(
          "SEV", "(n2d|c2d|c3d|c4d)-.*|g4-standard-48",
          "SEV_SNP", "n2d-.*",
          "TDX", "c[34]-.*|a3-highgpu-1g");

  private TemplateRules() {}

  /** Compute's message, or empty if it takes these properties. */
  public static Optional<String> refusalOf(InstanceProperties vm) {
    try {
      check(vm);
      return Optional.empty();
    } catch (Refusal refusal) {
      return Optional.of(refusal.getMessage());
    }
  }

  static void check(InstanceProperties vm) {
    vm.getDisksList().forEach(disk -> checkDisk(vm.getMachineType(), disk));
    vm.getGuestAcceleratorsList().forEach(gpus -> checkGpus(vm.getMachineType(), gpus));
    checkScheduling(vm);
    checkProtection(vm);
  }

  private static void checkDisk(String machine, AttachedDisk disk) {
    String type = disk.getInitializeParams().getDiskType();
    Refusal.unless(
        !REFUSED_BY.containsKey(type) || !machine.matches(REFUSED_BY.get(type)),
        type + " disk type cannot be used by " + machine + " machine type.");
    Refusal.unless(
        !disk.getBoot() || !type.matches("local-ssd|hyperdisk-(extreme|ml|throughput)"),
        type + " cannot be used as a boot disk.");
  }

  private static void checkGpus(String machine, AcceleratorConfig gpus) {
    String type = gpus.getAcceleratorType();
    if (GPU_HOSTS.containsKey(type)) {
      Refusal.unless(
          machine.matches(GPU_HOSTS.get(type)),
          "[" + machine + ", " + type + "] features are not compatible for creating instance.");
      int count = gpus.getAcceleratorCount();
      Refusal.unless(
          type.matches("nvidia-tesla-(t4|v100)")
              ? Integer.bitCount(count) == 1 && count <= (type.endsWith("t4") ? 4 : 8)
              : count == Catalog.machineType(machine).getAccelerators(0).getGuestAcceleratorCount(),
          machine + " cannot have " + count + " accelerators of type " + type + ".");
    }
  }

  private static void checkScheduling(InstanceProperties vm) {
    String machine = vm.getMachineType();
    Scheduling scheduling = vm.getScheduling();
    String model = scheduling.getProvisioningModel();
    Refusal.unless(
        !scheduling.getPreemptible() || model.matches("SPOT|"),
        "For preemptible, only allowed provisioning_model value is SPOT.");
    Refusal.unless(
        !model.equals("SPOT") || !scheduling.hasPreemptible() || scheduling.getPreemptible(),
        "preemptible=false and provisioning_model=SPOT is contradicting.");
    boolean preemptible = scheduling.getPreemptible() || model.equals("SPOT");
    Refusal.unless(
        !preemptible || !scheduling.getAutomaticRestart(),
        "Scheduling must have preemptible be false when AutomaticRestart is true.");
    Refusal.unless(
        preemptible || model.equals("FLEX_START") || !machine.matches("a3-highgpu-[124]g"),
        machine + " is offered only as a Spot or flex-start VM.");
    Refusal.unless(
        preemptible
            || !machine.startsWith("e2-")
            || !scheduling.getOnHostMaintenance().equals("TERMINATE"),
        "e2 instances do not support onHostMaintenance=TERMINATE unless they are preemptible.");
    Refusal.unless(
        !scheduling.getOnHostMaintenance().equals("MIGRATE")
            || !(preemptible
                || vm.getGuestAcceleratorsCount() > 0
                || machine.matches("(a[234]x?|g[24]|h3|h4d)-.*|.*-metal")),
        "This instance does not support live migration.");
  }

  private static void checkProtection(InstanceProperties vm) {
    ShieldedInstanceConfig shielding = vm.getShieldedInstanceConfig();
    Refusal.unless(
        !shielding.getEnableIntegrityMonitoring()
            || !shielding.hasEnableVtpm()
            || shielding.getEnableVtpm(),
        "Integrity monitoring needs the vTPM.");
    String type = vm.getConfidentialInstanceConfig().getConfidentialInstanceType();
    if (!type.isEmpty() || vm.getConfidentialInstanceConfig().getEnableConfidentialCompute()) {
      Refusal.unless(
          vm.getMachineType().matches(CONFIDENTIAL_HOSTS.get(type.isEmpty() ? "SEV" : type)),
          vm.getMachineType() + " does not support this confidential instance type.");
      Refusal.unless(
          vm.getScheduling().getOnHostMaintenance().equals("TERMINATE"),
          "Confidential instances do not support live migration.");
    }
  }
}
