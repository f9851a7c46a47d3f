package io.nodekeel.kubernetes.internal.kai;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.primitives.Ints;
import io.fabric8.kubernetes.api.model.Pod;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.kubernetes.internal.constraints.PodConstraints;
import io.nodekeel.scheduling.predict.Charge;
import io.nodekeel.scheduling.predict.QueueResource;
import io.nodekeel.scheduling.resources.GpuRequests;
import io.nodekeel.scheduling.resources.ResourceLists;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.OptionalDouble;
import java.util.OptionalLong;

/** Reads the GPUs of a pod as KAI does: shares of devices, and what its queue is charged. */
final class KaiGpus {
  private static final BigDecimal MIB = BigDecimal.valueOf(1 << 20);

  private KaiGpus() {}

  static PodConstraints apply(Pod pod, PodConstraints constraints) {
    GpuRequest gpus = constraints.shape().gpus();
    if (GpuRequests.requestsFraction(pod)) {
      checkArgument(gpus.devices() == 0, "it asks for both whole GPUs and a share of one");
      gpus = share(pod).onDevices(Ints.saturatedCast(GpuRequests.fractionDevices(pod).orElse(1)));
    } else if (gpus.resource().equals(GpuRequest.NVIDIA)
        && constraints.shape().requests().extended().keySet().stream()
            .noneMatch(ResourceLists::isMigResource)) {
      return constraints;
    }
    return constraints.withGpus(
        gpus,
        gpus.isByMemory()
            ? OptionalDouble.empty()
            : OptionalDouble.of(Charge.of(pod).get(QueueResource.GPU).doubleValue()));
  }

  private static GpuRequest share(Pod pod) {
    OptionalDouble fraction = GpuRequests.fraction(pod);
    OptionalLong memory = GpuRequests.memoryMib(pod);
    if (fraction.isPresent()) {
      checkArgument(memory.isEmpty(), "it has both gpu-fraction and gpu-memory");
      return GpuRequest.fraction(fraction.getAsDouble());
    }
    return GpuRequest.memoryMib(
        memory.orElseGet(
            () ->
                GpuRequests.containerMemory(pod).values().stream()
                    .map(ResourceLists::amountOf)
                    .reduce(BigDecimal.ZERO, BigDecimal::add)
                    .divide(MIB, 0, RoundingMode.CEILING)
                    .longValueExact()));
  }
}
