package io.nodekeel.gcp.machinepool.internal.rules;

import static io.nodekeel.gcp.machinepool.internal.OptionalFields.or;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.Ints;
import io.nodekeel.gcp.machinepool.GcpMachinePoolSpec;
import java.util.List;
import java.util.Optional;

/**
 * What Compute offers with a machine type, going by its name. The tables list what a series is
 * known to lack, so a series or disk type that is newer than they are is left for Compute to judge.
 * The disk types follow the table of Google's Persistent Disk CSI driver, and recorded refusals.
 */
public record MachineType(String name) {
  private static final ImmutableList<String> GENERAL_DISKS =
      ImmutableList.of("pd-balanced", "pd-ssd", "hyperdisk-balanced", "pd-standard");
  private static final ImmutableList<String> WITHOUT_PERSISTENT_DISK =
      ImmutableList.of(
          "a3-ultragpu",
          "a4",
          "a4x",
          "c4",
          "c4a",
          "c4d",
          "ct6e",
          "g4",
          "h4d",
          "m4",
          "n4",
          "n4a",
          "n4d",
          "tpu7x",
          "x4");
  private static final ImmutableList<String> WITHOUT_HYPERDISK =
      ImmutableList.of("c2", "c2d", "e2", "n1", "t2a");
  private static final ImmutableMap<String, List<String>> OTHERS_WITHOUT =
      ImmutableMap.of(
          "pd-standard", List.of("a3", "c3", "c3d", "h3", "z3"),
          "pd-ssd", List.of("h3"),
          "hyperdisk-balanced", List.of("g2", "n2d", "t2d"),
          "local-ssd", List.of("e2", "h3", "m2", "m4", "n4", "n4a", "n4d", "t2a", "t2d", "x4"));

  /** In these series, only the types that are named so have local SSDs. */
  private static final ImmutableList<String> WITH_LSSD_TYPES =
      ImmutableList.of("c3", "c3d", "c4", "c4a", "c4d");

  /** A custom type that names no series is an N1. */
  public static MachineType of(GcpMachinePoolSpec spec) {
    String name = or(spec.instanceType, "");
    return new MachineType(name.startsWith("custom-") ? "n1-" + name : name);
  }

  /** Each of {@code starts} is a series, a whole name, or a name up to one of its hyphens. */
  boolean isAnyOf(List<String> starts) {
    return starts.stream().anyMatch(start -> (name + "-").startsWith(start + "-"));
  }

  public boolean hasGpus() {
    return isAnyOf(List.of("a2", "a3", "a4", "a4x", "g2", "g4"));
  }

  /** The number of built-in GPUs, where the name tells it. */
  Optional<Integer> gpuCount() {
    String size = name.substring(name.lastIndexOf('-') + 1);
    if (isAnyOf(List.of("g2-standard"))) {
      return Optional.ofNullable(Ints.tryParse(size)).map(cpus -> cpus % 24 == 0 ? cpus / 12 : 1);
    }
    return hasGpus() && size.endsWith("g")
        ? Optional.ofNullable(Ints.tryParse(size.substring(0, size.length() - 1)))
        : Optional.empty();
  }

  boolean isBareMetal() {
    return name.endsWith("-metal");
  }

  boolean lacksDisk(String type) {
    return isAnyOf(OTHERS_WITHOUT.getOrDefault(type, List.of()))
        || (type.startsWith("pd-") && (isBareMetal() || isAnyOf(WITHOUT_PERSISTENT_DISK)))
        || (type.startsWith("hyperdisk-") && isAnyOf(WITHOUT_HYPERDISK))
        || (type.equals("local-ssd") && isAnyOf(WITH_LSSD_TYPES) && !name.contains("-lssd"));
  }

  /** The disk types to suggest. Each can be a boot disk. */
  List<String> generalDisks() {
    return GENERAL_DISKS.stream().filter(type -> !lacksDisk(type)).toList();
  }
}
