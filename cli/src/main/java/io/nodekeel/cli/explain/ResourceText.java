package io.nodekeel.cli.explain;

import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.cli.output.Figures;
import java.math.BigDecimal;
import java.math.RoundingMode;

/** Resources in words. */
final class ResourceText {
  private static final double GIB = 1L << 30;

  private ResourceText() {}

  static double gpus(Pod pod, long deviceMemoryMib) {
    GpuRequest gpus = pod.shape().gpus();
    return gpus.devices() * (double) gpus.shareOf(deviceMemoryMib) / GpuRequest.WHOLE;
  }

  static String cores(Resources resources) {
    return number(resources.cpuMillis() / 1000.0);
  }

  static String gibibytes(Resources resources) {
    return number(resources.memoryBytes() / GIB);
  }

  static String number(double number) {
    return BigDecimal.valueOf(number)
        .setScale(2, RoundingMode.HALF_UP)
        .stripTrailingZeros()
        .toPlainString();
  }

  /** Such as {@code 1 pod} or {@code 2 pods}. */
  static String counted(long count, String noun) {
    return Figures.count(count) + " " + noun + (count == 1 ? "" : "s");
  }
}
