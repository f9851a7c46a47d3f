package io.nodekeel.gcp.internal.capacity;

import com.google.common.base.Ascii;
import io.nodekeel.gcp.internal.api.Allowances;
import io.nodekeel.gcp.internal.api.ProvisioningModel;
import io.nodekeel.gcp.internal.template.VmSpec;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;

/** Counts the VMs that a region's quotas still allow. */
final class QuotaRoom {
  private QuotaRoom() {}

  /** Empty if the region reports no quota that applies. */
  static OptionalInt of(VmSpec vm, Map<String, Allowances.Quota> quotas) {
    Stream<OptionalInt> byGpus =
        vm.gpus().stream()
            .map(
                gpus -> {
                  String metric = metricOf(gpus.type());
                  return room(vm, quotas, metric, "PREEMPTIBLE_" + metric, gpus.count());
                });
    String cpus = vm.series().matches("n1|e2") ? "CPUS" : Ascii.toUpperCase(vm.series()) + "_CPUS";
    // Whether a CPU quota binds types with built-in GPUs varies, and a wrong hint would last.
    OptionalInt byCpus =
        vm.machine().gpus().isEmpty()
            ? room(vm, quotas, cpus, "PREEMPTIBLE_CPUS", vm.machine().cpus())
            : OptionalInt.empty();
    return Stream.concat(byGpus, Stream.of(byCpus)).flatMapToInt(OptionalInt::stream).min();
  }

  /** Spot and flex-start VMs use the standard quota unless there is a preemptible one. */
  private static OptionalInt room(
      VmSpec vm,
      Map<String, Allowances.Quota> quotas,
      String standard,
      String preemptible,
      int each) {
    return Optional.ofNullable(quotas.get(preemptible))
        .filter(quota -> vm.model() != ProvisioningModel.STANDARD && quota.limit() > 0)
        .or(() -> Optional.ofNullable(quotas.get(standard)))
        // A negative limit is no limit.
        .filter(quota -> quota.limit() >= 0)
        .stream()
        .mapToInt(quota -> (int) (Math.max(0, quota.limit() - quota.usage()) / each))
        .findFirst();
  }

  private static String metricOf(String acceleratorType) {
    String name = acceleratorType.replace("tesla-", "").replace("h100-80gb", "h100");
    return Ascii.toUpperCase(name).replace('-', '_') + "_GPUS";
  }
}
