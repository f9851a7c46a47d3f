package io.nodekeel.scheduling.resources;

import static io.nodekeel.scheduling.Fixtures.container;
import static io.nodekeel.scheduling.Fixtures.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.entry;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Quantity;
import io.nodekeel.scheduling.Fixtures;
import io.nodekeel.scheduling.model.binding.NumaZonePlacement;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GpuRequestsTest {

  @ParameterizedTest
  @CsvSource({
    "gpu-fraction=0.5, true",
    "gpu-fraction=, true",
    "gpu-memory=, true",
    "gpu-fraction-num-devices=2, false",
    "'', false",
    "nvidia.com/container.main.gpu-memory.limit=1Gi, true"
  })
  void requestsFraction(String annotations, boolean expected) {
    assertThat(GpuRequests.requestsFraction(pod(annotations))).isEqualTo(expected);
    assertThat(GpuRequests.requestsGpu(pod(annotations))).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "nvidia.com/gpu=1, , true",
    ", nvidia.com/gpu=0, true",
    "cpu=1, , false",
    ", nvidia.com/mig-1g.5gb=1, false"
  })
  void requestsWholeGpu(String requests, String limits, boolean expected) {
    Pod pod = pod("", container("", ""), container(requests, limits));

    assertThat(GpuRequests.requestsWholeGpu(pod)).isEqualTo(expected);
    assertThat(GpuRequests.requestsGpu(pod)).isEqualTo(expected);
  }

  @Test
  void anInitContainerAClaimOrAnEmptyPodRequestsNoGpu() {
    Pod pod =
        pod("")
            .edit()
            .editSpec()
            .addToInitContainers(container("", "nvidia.com/gpu=1"))
            .addNewResourceClaim()
            .withName("gpu")
            .endResourceClaim()
            .endSpec()
            .build();

    assertThat(GpuRequests.requestsGpu(pod)).isFalse();
    assertThat(GpuRequests.requestsGpu(new Pod())).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"0.5, 0.5", ".5, 0.5", "5e-1, 0.5", "0x1p-1, 0.5", "1.5, 1.5", "-1, -1"})
  void readsAFractionWithoutARangeCheck(String text, double expected) {
    assertThat(GpuRequests.fraction(pod("gpu-fraction=" + text))).hasValue(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "500m", "0.5f", " 0.5", "0,5", "NaN", "1e999"})
  void refusesAMalformedFraction(String text) {
    Pod pod = pod("");
    pod.getMetadata().setAnnotations(Map.of("gpu-fraction", text));

    assertThatIllegalArgumentException()
        .isThrownBy(() -> GpuRequests.fraction(pod))
        .withMessageContaining("gpu-fraction is \"" + text + "\"");
  }

  @Test
  void anAbsentAnnotationHasNoValue() {
    assertThat(GpuRequests.fraction(pod(""))).isEmpty();
    assertThat(GpuRequests.memoryMib(pod(""))).isEmpty();
    assertThat(GpuRequests.fractionDevices(pod(""))).isEmpty();
    assertThat(GpuRequests.isMultiFraction(pod(""))).isFalse();
  }

  @ParameterizedTest
  @ValueSource(longs = {2000, -5})
  void readsMemoryWithoutARangeCheck(long mib) {
    assertThat(GpuRequests.memoryMib(pod("gpu-memory=" + mib))).hasValue(mib);
  }

  @ParameterizedTest
  @ValueSource(strings = {"2Gi", "1.5", "9223372036854775808", "\u0665"})
  void refusesMalformedMemory(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> GpuRequests.memoryMib(pod("gpu-memory=" + text)));
  }

  @ParameterizedTest
  @CsvSource({
    "gpu-fraction-num-devices=2, 2, true",
    "gpu-fraction-num-devices=2 gpu-fraction=0.5, 2, true",
    "gpu-fraction-num-devices=0, 0, false",
    "gpu-fraction-num-devices=1, 1, false",
    "gpu-fraction=0.5, 1, false",
    "gpu-memory=1, 1, false"
  })
  void countsDevices(String annotations, long devices, boolean isMulti) {
    assertThat(GpuRequests.fractionDevices(pod(annotations))).hasValue(devices);
    assertThat(GpuRequests.isMultiFraction(pod(annotations))).isEqualTo(isMulti);
  }

  @Test
  void refusesAMalformedDeviceCount() {
    Pod pod = pod("gpu-fraction-num-devices=x");

    assertThatIllegalArgumentException().isThrownBy(() -> GpuRequests.fractionDevices(pod));
    assertThatIllegalArgumentException().isThrownBy(() -> GpuRequests.isMultiFraction(pod));
  }

  @ParameterizedTest
  @CsvSource({
    "runai-gpu-group=a, a, a",
    "runai-gpu-group/b=b runai-gpu-group=a, ab, ab",
    "runai-gpu-group/b=b app=x, '', b"
  })
  void findsGpuGroups(String labels, String asInKai, String all) {
    Pod pod = pod("");
    pod.getMetadata().setLabels(Fixtures.pairs(labels));

    assertThat(String.join("", GpuRequests.gpuGroups(pod))).isEqualTo(asInKai);
    assertThat(String.join("", GpuRequests.allGpuGroups(pod))).isEqualTo(all);
  }

  @Test
  void labelsAMultiFractionGroup() {
    assertThat(GpuRequests.multiFractionGroupLabel("g"))
        .isEqualTo(Map.entry("runai-gpu-group/g", "g"));
  }

  @ParameterizedTest
  @CsvSource({
    "KEY.request=1Gi KEY.limit=2Gi, 1Gi",
    "KEY.limit=2Gi KEY.request=1Gi, 1Gi",
    "KEY.limit=2Gi, 2Gi"
  })
  void anNvFractionsRequestDefaultsToItsLimit(String annotations, String expected) {
    Pod pod = pod(annotations.replace("KEY", "nvidia.com/container.main.gpu-memory"));

    assertThat(GpuRequests.containerMemory(pod))
        .containsExactly(entry("main", new Quantity(expected)));
  }

  @Test
  void numaPlacementsAreReadAndWritten() {
    String json = "[{\"zone\":\"node-0\",\"amount\":{\"cpu\":\"4\"}}]";
    var zone =
        NumaZonePlacement.builder()
            .setZone("node-0")
            .setAmount(Fixtures.resources("cpu=4"))
            .build();
    Pod pod = pod("kai.scheduler/numa-placement-observed=" + json);

    assertThat(NumaPlacements.observed(pod)).containsExactly(zone);
    assertThat(NumaPlacements.predicted(pod)).isEmpty();
    assertThat(
            NumaPlacements.predicted(
                pod(
                    "kai.scheduler/numa-placement-predicted="
                        + NumaPlacements.toAnnotation(List.of(zone)))))
        .containsExactly(zone);
  }

  @ParameterizedTest
  @ValueSource(strings = {"[", "{}", "[null]", "[{}]", "node-0"})
  void refusesAMalformedNumaPlacement(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> NumaPlacements.observed(pod("kai.scheduler/numa-placement-observed=" + text)))
        .withMessageContaining("numa-placement-observed");
  }
}
