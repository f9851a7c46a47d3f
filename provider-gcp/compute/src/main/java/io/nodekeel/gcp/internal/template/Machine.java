package io.nodekeel.gcp.internal.template;

import static java.util.Objects.requireNonNullElse;

import com.google.cloud.compute.v1.MachineType;
import com.google.common.collect.ImmutableSet;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.gcp.internal.api.Templates;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The hardware of a machine type.
 *
 * @param localSsds how many it has built in
 */
public record Machine(int cpus, long memoryMib, boolean arm, List<Gpus> gpus, int localSsds) {
  private static final Pattern CUSTOM =
      Pattern.compile(
          "(?:([a-z][a-z0-9]*)-)?custom-([1-9]\\d{0,3}|micro|small|medium)-([1-9]\\d{0,8})(?:-[a-z]+)?");
  private static final ImmutableSet<String> ARM_SERIES =
      ImmutableSet.of("t2a", "c4a", "n4a", "a4x");

  /** Accelerators of one type. */
  public record Gpus(String type, int count) {}

  /** Looks the machine type up, unless its name describes it fully. */
  public static Machine lookUp(Templates api, String project, List<String> zones, String type)
      throws CloudException {
    Optional<Machine> custom = parseCustom(type);
    if (custom.isPresent()) {
      return custom.get();
    }
    for (String zone : zones) {
      try {
        return of(api.machineType(project, zone, type));
      } catch (CloudException e) {
        if (e.error().kind() != CloudError.Kind.NOT_FOUND) {
          throw e;
        }
      }
    }
    throw new CloudException(
        CloudError.Kind.INVALID, "machine type " + type + " is not offered in " + zones);
  }

  private static Machine of(MachineType type) {
    return new Machine(
        type.getGuestCpus(),
        type.getMemoryMb(),
        type.getArchitecture().equals("ARM64")
            || ARM_SERIES.contains(type.getName().split("-", 2)[0]),
        type.getAcceleratorsList().stream()
            .map(gpus -> new Gpus(gpus.getGuestAcceleratorType(), gpus.getGuestAcceleratorCount()))
            .toList(),
        type.getBundledLocalSsds().getPartitionCount());
  }

  /** Empty for a type that has to be looked up, as a custom G2 must be for its GPUs. */
  static Optional<Machine> parseCustom(String name) {
    Matcher parts = CUSTOM.matcher(name);
    if (!parts.matches()) {
      return Optional.empty();
    }
    String series = requireNonNullElse(parts.group(1), "n1");
    boolean sharedCore = !Character.isDigit(parts.group(2).charAt(0));
    if (series.equals("g2") || (sharedCore && !series.equals("e2"))) {
      return Optional.empty();
    }
    return Optional.of(
        new Machine(
            sharedCore ? 2 : Integer.parseInt(parts.group(2)),
            Long.parseLong(parts.group(3)),
            ARM_SERIES.contains(series),
            List.of(),
            0));
  }
}
