package io.nodekeel.gcp.emulator;

import com.google.cloud.compute.v1.MachineType;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Machine types. */
final class Catalog {
  private Catalog() {}

  static MachineType machineType(String name) {
    Matcher custom = Pattern.compile("(?:\\w+-)?custom-(\\d+)-(\\d+).*").matcher(name);
    if (custom.matches()) {
      int cpus = Integer.parseInt(custom.group(1));
      return type(name, cpus, 0, "nvidia-l4", name.startsWith("g2") ? 1 : 0).toBuilder()
          .setMemoryMb(Integer.parseInt(custom.group(2)))
          .build();
    }
    if (name.equals("e2-small")) {
      return type(name, 2, 2, "", 0);
    }
    Matcher parts = Pattern.compile("(.+)-(\\d+)g?").matcher(name);
    int n = parts.matches() ? Integer.parseInt(parts.group(2)) : 0;
    return switch (n == 0 ? "" : parts.group(1)) {
      case "n1-standard" -> type(name, n, 0, "", 0).toBuilder().setMemoryMb(3840 * n).build();
      case "c2-standard",
          "c4d-standard",
          "n2-standard",
          "n2d-standard",
          "e2-standard",
          "c3-standard" ->
          type(name, n, 4 * n, "", 0);
      case "t2a-standard" ->
          type(name, n, 4 * n, "", 0).toBuilder().setArchitecture("ARM64").build();
      case "g2-standard" -> type(name, n, 4 * n, "nvidia-l4", n % 24 == 0 ? n / 12 : 1);
      case "a2-highgpu" -> type(name, 12 * n, 85 * n, "nvidia-tesla-a100", n);
      case "a2-ultragpu" -> type(name, 12 * n, 170 * n, "nvidia-a100-80gb", n);
      case "a3-highgpu" -> withSsds(type(name, 26 * n, 234 * n, "nvidia-h100-80gb", n), 2 * n);
      case "a3-megagpu" -> withSsds(type(name, 208, 1872, "nvidia-h100-mega-80gb", 8), 16);
      case "a3-ultragpu" -> withSsds(type(name, 224, 2952, "nvidia-h200-141gb", 8), 32);
      case "a4-highgpu" -> withSsds(type(name, 224, 3968, "nvidia-b200", 8), 32);
      case "a4x-highgpu" ->
          type(name, 140, 884, "nvidia-gb200", 4).toBuilder().setArchitecture("ARM64").build();
      // Below 48 vCPUs the one GPU that Compute lists is a part of one.
      case "g4-standard" -> type(name, n, n * 15 / 4, "nvidia-rtx-pro-6000", Math.max(1, n / 48));
      default -> throw Refusal.notFound("machineTypes/" + name);
    };
  }

  private static MachineType withSsds(MachineType type, int partitions) {
    MachineType.Builder edited = type.toBuilder();
    edited.getBundledLocalSsdsBuilder().setPartitionCount(partitions);
    return edited.build();
  }

  private static MachineType type(String name, int cpus, int memoryGib, String gpu, int gpus) {
    MachineType.Builder type =
        MachineType.newBuilder().setName(name).setGuestCpus(cpus).setMemoryMb(memoryGib * 1024);
    if (gpus > 0) {
      type.addAcceleratorsBuilder().setGuestAcceleratorType(gpu).setGuestAcceleratorCount(gpus);
    }
    return type.build();
  }
}
