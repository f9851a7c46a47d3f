package io.nodekeel.gcp.internal.template;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.cloud.compute.v1.AttachedDisk;
import com.google.cloud.compute.v1.AttachedDiskInitializeParams;
import com.google.cloud.compute.v1.InstanceProperties;
import io.nodekeel.api.cluster.Resources;
import java.util.Map;

/** Estimates what the kernel, the image and the kubelet leave for pods. */
final class Allocatable {
  private static final String STORAGE = "ephemeral-storage";
  private static final long MIB = 1L << 20;
  private static final long GIB = 1L << 30;
  private static final long LOCAL_SSD = 375 * GIB;

  private Allocatable() {}

  static Resources of(Machine machine, InstanceProperties template, KubeEnv env) {
    boolean ubuntu = env.variable("os_distribution", imageFamily(template)).equals("ubuntu");
    long memory = memory(machine.memoryMib() * MIB, ubuntu);
    long storage = storage(template, env, ubuntu);
    Map<String, String> reserved = env.reserved();
    Map<String, String> eviction = env.evictionThresholds();
    return Resources.of(machine.cpus() * 1000L, memory)
        .with(STORAGE, storage)
        .minus(
            Resources.of(
                    Amounts.thousandths(reserved.getOrDefault("cpu", "0")),
                    Amounts.units(reserved.getOrDefault("memory", "0")))
                .with(STORAGE, Amounts.units(reserved.getOrDefault(STORAGE, "0"))))
        .minus(
            Resources.of(
                    0, Amounts.partOf(memory, eviction.getOrDefault("memory.available", "100Mi")))
                .with(
                    STORAGE,
                    Amounts.partOf(storage, eviction.getOrDefault("nodefs.available", "10%"))));
  }

  private static long memory(long physical, boolean ubuntu) {
    long kernel =
        physical / 64
            + 16 * MIB
            + (physical > 3 * GIB ? 64 * MIB : 0)
            + (physical <= 8 * GIB ? 8 * MIB : 0)
            + Math.min((long) (0.00175 * physical), 248 * MIB)
            + (ubuntu ? 4 * MIB : 0);
    return Math.max(0, physical - kernel);
  }

  private static long storage(InstanceProperties template, KubeEnv env, boolean ubuntu) {
    long ssds = Amounts.units(env.variable("ephemeral_storage_local_ssd_count", "0"));
    checkArgument(ssds <= 1000, "ephemeral_storage_local_ssd_count is too large");
    if (ssds > 0) {
      return (long) (ssds * LOCAL_SSD * 0.98); // The file system takes the rest.
    } else if (env.variable("BLOCK_EPH_STORAGE_BOOT_DISK", "").equals("true")) {
      return 0;
    }
    long disk = bootDisk(template).getDiskSizeGb() * GIB;
    double image = ubuntu ? 0.03083 * disk + 0.171 * GIB : 0.015635 * disk + 4.148 * GIB;
    return Math.max(0, (long) (disk - image - Math.min(100.0 * MIB, 0.001 * disk)));
  }

  private static String imageFamily(InstanceProperties template) {
    return bootDisk(template).getSourceImage().contains("ubuntu") ? "ubuntu" : "cos";
  }

  private static AttachedDiskInitializeParams bootDisk(InstanceProperties template) {
    return template.getDisksList().stream()
        .filter(AttachedDisk::getBoot)
        .findFirst()
        .orElse(AttachedDisk.getDefaultInstance())
        .getInitializeParams();
  }
}
