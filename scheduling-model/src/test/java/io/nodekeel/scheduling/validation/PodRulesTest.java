package io.nodekeel.scheduling.validation;

import static io.nodekeel.scheduling.Fixtures.container;
import static io.nodekeel.scheduling.Fixtures.pod;
import static io.nodekeel.scheduling.validation.Results.summary;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PodRulesTest {
  private final KaiValidator validator = KaiValidator.create();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      gpu-fraction=0.5 gpu-fraction-num-devices=2 mps=true | ok
      gpu-memory=2000 gpu-fraction-container-name=main     | ok
      mps=false                                            | ok
      gpu-fraction=0                                       | [gpu-fraction]
      gpu-fraction=1                                       | [gpu-fraction]
      gpu-fraction=                                        | [gpu-fraction]
      gpu-fraction=NaN                                     | [gpu-fraction]
      gpu-fraction=500m                                    | [gpu-fraction]
      gpu-fraction=0x1p-1                                  | [gpu-fraction]
      gpu-memory=0                                         | [gpu-memory]
      gpu-memory=+5                                        | [gpu-memory]
      gpu-memory=2Gi                                       | [gpu-memory]
      gpu-fraction=0.5 gpu-memory=1                        | [gpu-memory]
      gpu-fraction=0.5 gpu-fraction-num-devices=0          | [gpu-fraction-num-devices]
      gpu-fraction-num-devices=2                           | [gpu-fraction-num-devices]
      mps=true                                             | .mps
      gpu-memory=1 gpu-fraction-container-name=gone        | [gpu-fraction-container-name]
      NV.request=1Gi NV.limit=2Gi gpu-fraction-num-devices=2 | ok
      NV.request=3Gi NV.limit=2Gi                          | [NV.request]
      NV.limit=0                                           | [NV.limit]
      """)
  void checksAnnotations(String annotations, String expected) {
    String key = "nvidia.com/container.main.gpu-memory";

    assertThat(summary(validator.validateCreate(pod(annotations.replace("NV", key)))))
        .isEqualTo(expected.replace("NV", key));
  }

  @ParameterizedTest
  @ValueSource(strings = {"gpu-fraction=0.5", "gpu-memory=100"})
  void sharingExcludesAWholeGpuLimitInAnyContainer(String annotations) {
    Container whole = container("", "nvidia.com/gpu=1");
    Pod pod = pod(annotations, whole);
    pod.getSpec().setInitContainers(List.of(whole));

    assertThat(summary(validator.validateCreate(pod)))
        .isEqualTo(
            "containers[0].resources.limits[nvidia.com/gpu] initContainers[0].resources.limits[nvidia.com/gpu]");
    assertThat(summary(validator.validateCreate(pod("", whole)))).isEqualTo("ok");
  }

  @Test
  void sharingCanBeDisabled() {
    assertThat(validator.withGpuSharing(false).validateCreate(pod("gpu-fraction=0.5")).errors())
        .singleElement()
        .asString()
        .contains("disabled");
  }
}
