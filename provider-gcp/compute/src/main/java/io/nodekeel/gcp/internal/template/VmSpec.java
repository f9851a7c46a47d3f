package io.nodekeel.gcp.internal.template;

import com.google.cloud.compute.v1.InstanceProperties;
import com.google.cloud.compute.v1.ReservationAffinity;
import io.nodekeel.gcp.internal.api.Advice;
import io.nodekeel.gcp.internal.api.Links;
import io.nodekeel.gcp.internal.api.ProvisioningModel;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The VM that a template makes, as far as its price and availability depend on it.
 *
 * @param gpus the NVIDIA accelerators, attached or built in
 * @param attachedSsds the local SSDs that the template lists
 */
public record VmSpec(
    String machineType,
    Machine machine,
    List<Machine.Gpus> gpus,
    int attachedSsds,
    ProvisioningModel model,
    ReservationAffinity affinity) {
  private static final int CPUS_OF_A_WHOLE_G4_GPU = 48;

  public static VmSpec of(InstanceProperties template, Machine machine) {
    List<Machine.Gpus> attached =
        template.getGuestAcceleratorsList().stream()
            .map(
                gpus ->
                    new Machine.Gpus(
                        Links.lastPart(gpus.getAcceleratorType()), gpus.getAcceleratorCount()))
            .toList();
    // A template may repeat the GPUs that its machine type has built in, so they are not added up.
    return new VmSpec(
        Links.lastPart(template.getMachineType()),
        machine,
        (attached.isEmpty() ? machine.gpus() : attached)
            .stream()
                .filter(gpus -> gpus.type().startsWith("nvidia-") && gpus.count() > 0)
                .toList(),
        (int)
            template.getDisksList().stream()
                .filter(disk -> disk.getType().equals("SCRATCH"))
                .count(),
        ProvisioningModel.of(template.getScheduling()),
        template.getReservationAffinity());
  }

  /** Such as {@code n2}. A custom type that names none is of {@code n1}. */
  public String series() {
    return machineType.startsWith("custom-") ? "n1" : machineType.split("-", 2)[0];
  }

  public int gpuCount() {
    return gpus.stream().mapToInt(Machine.Gpus::count).sum();
  }

  /** The small G4 types have a part of a GPU, which Compute lists as a whole one. */
  public double gpuShare() {
    return series().equals("g4")
        ? Math.min(1, machine.cpus() / (double) CPUS_OF_A_WHOLE_G4_GPU)
        : 1;
  }

  /** A template may repeat the built-in ones. */
  public int localSsds() {
    return Math.max(attachedSsds, machine.localSsds());
  }

  public Advice.Vm forAdvice() {
    Map<String, Integer> attachedGpus = new TreeMap<>();
    if (machine.gpus().isEmpty()) {
      gpus.forEach(some -> attachedGpus.merge(some.type(), some.count(), Integer::sum));
    }
    return new Advice.Vm(
        machineType, attachedGpus, machine.localSsds() == 0 ? attachedSsds : 0, model);
  }
}
