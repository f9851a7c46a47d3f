package io.nodekeel.scheduling.predict;

import static io.nodekeel.scheduling.Fixtures.container;
import static io.nodekeel.scheduling.Fixtures.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Pod;
import io.nodekeel.scheduling.Fixtures;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChargeTest {

  @ParameterizedTest
  @CsvSource({
    ", nvidia.com/gpu=2, 0, 2",
    ", amd.com/gpu=1, 0, 1",
    ", nvidia.com/mig-3g.20gb=2, 0, 6",
    ", example.com/nic=1, 0, 0",
    "gpu-fraction=0.333, , 0, 0.33",
    "gpu-fraction=0.5 gpu-fraction-num-devices=3, , 0, 1.5",
    "gpu-memory=40000, , 81500, 0.5",
    "gpu-memory=40960 gpu-fraction-num-devices=2, , 81900, 1.02",
    "gpu-memory=40000, , 0, 0",
    "nvidia.com/container.main.gpu-memory.limit=40Gi, , 81900, 0.51"
  })
  void chargesGpus(String annotations, String limits, long deviceMemoryMib, double expected) {
    assertThat(Charge.of(pod(annotations, container("", limits)), List.of(), deviceMemoryMib))
        .isEqualTo(Charge.ofGpus(expected));
  }

  @Test
  void takesTheLargerOfRunningAndInitialisingPlusOverhead() {
    Container sidecar = container("cpu=1 memory=1k", "");
    sidecar.setRestartPolicy("Always");
    Pod pod = pod("", container("cpu=1 memory=8k", "cpu=9"), container("", "cpu=500m"));
    pod.getSpec()
        .setInitContainers(
            List.of(container("cpu=4500m", ""), sidecar, container("cpu=4 memory=2k", "")));
    pod.getSpec().setOverhead(Fixtures.resources("cpu=100m"));

    assertThat(Charge.of(pod)).hasToString("5100 millicores, 9000 bytes, 0 GPUs");
  }

  @Test
  void refusesNegativeAndMalformedAmounts() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Charge.ofGpus(-1))
        .withMessage("gpu cannot be negative: -1");
    assertThatIllegalArgumentException().isThrownBy(() -> Charge.ofGpus(Double.NaN));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Charge.of(pod("gpu-fraction=abc")))
        .withMessageContaining("abc");
  }
}
