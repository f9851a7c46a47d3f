package io.nodekeel.api.internal.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GpuModelTest {
  @ParameterizedTest
  @CsvSource({
    "nvidia-h100-80gb, gpu-h100-sxm, 81559",
    "nvidia-h200-141gb, gpu-h200-sxm, 143771",
    "nvidia-b200, gpu-b200-sxm-a, 183359",
    "nvidia-gb200, gpu-gb200, 189471",
    "nvidia-gb300, gpu-gb300, 284208",
    "nvidia-rtx-pro-6000, gpu-rtx6000, 97887"
  })
  void bothCloudsGetTheDriversFigure(String accelerator, String platform, int memoryMib) {
    assertThat(GpuModel.named(accelerator).map(GpuModel::memoryMib)).hasValue(memoryMib);
    assertThat(GpuModel.named(platform)).isEqualTo(GpuModel.named(accelerator));
  }

  @Test
  void aSimilarNameIsNotGuessedAt() {
    assertThat(GpuModel.named("gpu-h100-nvl")).isEmpty();
    assertThat(GpuModel.named("")).isEmpty();
  }
}
