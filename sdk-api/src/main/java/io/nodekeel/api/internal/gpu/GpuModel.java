package io.nodekeel.api.internal.gpu;

import io.nodekeel.api.cluster.Device;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The GPUs that the clouds sell, as NVIDIA's driver reports them. The memory is the total that
 * {@code nvidia-smi} prints with ECC on, which is also a node's {@code nvidia.com/gpu.memory}
 * label. It cannot be derived from the size that a GPU is sold under. Immutable.
 */
public enum GpuModel {
  V100("Tesla V100-SXM2-16GB", 16_384, "Volta", "7.0.0"),
  T4("Tesla T4", 15_360, "Turing", "7.5.0"),
  A100_40GB("NVIDIA A100-SXM4-40GB", 40_960, "Ampere", "8.0.0"),
  A100_80GB("NVIDIA A100-SXM4-80GB", 81_920, "Ampere", "8.0.0"),
  L4("NVIDIA L4", 23_034, "Ada Lovelace", "8.9.0"),
  L40S("NVIDIA L40S", 46_068, "Ada Lovelace", "8.9.0"),
  H100("NVIDIA H100 80GB HBM3", 81_559, "Hopper", "9.0.0"),
  H200("NVIDIA H200", 143_771, "Hopper", "9.0.0"),
  B200("NVIDIA B200", 183_359, "Blackwell", "10.0.0"),
  GB200("NVIDIA GB200", 189_471, "Blackwell", "10.0.0"),
  B300("NVIDIA B300 SXM6 AC", 275_040, "Blackwell", "10.3.0"),
  GB300("NVIDIA GB300", 284_208, "Blackwell", "10.3.0"),
  RTX_PRO_6000("NVIDIA RTX PRO 6000 Blackwell Server Edition", 97_887, "Blackwell", "12.0.0");

  private final String productName;
  private final int memoryMib;
  private final String architecture;
  private final String computeCapability;

  GpuModel(String productName, int memoryMib, String architecture, String computeCapability) {
    this.productName = productName;
    this.memoryMib = memoryMib;
    this.architecture = architecture;
    this.computeCapability = computeCapability;
  }

  /**
   * The model behind a Compute Engine accelerator type, such as {@code nvidia-h100-80gb}, or a
   * Nebius platform, such as {@code gpu-h100-sxm}. Only whole names match, since a similar name
   * often means another amount of memory.
   */
  public static Optional<GpuModel> named(String cloudName) {
    return Optional.ofNullable(
        switch (cloudName) {
          case "nvidia-tesla-v100" -> V100;
          case "nvidia-tesla-t4", "nvidia-tesla-t4-vws" -> T4;
          case "nvidia-tesla-a100" -> A100_40GB;
          case "nvidia-a100-80gb" -> A100_80GB;
          case "nvidia-l4", "nvidia-l4-vws" -> L4;
          case "gpu-l40s-a", "gpu-l40s-d" -> L40S;
          case "nvidia-h100-80gb", "nvidia-h100-mega-80gb", "gpu-h100-sxm" -> H100;
          case "nvidia-h200-141gb", "gpu-h200-sxm" -> H200;
          case "nvidia-b200", "gpu-b200-sxm", "gpu-b200-sxm-a" -> B200;
          case "nvidia-gb200", "gpu-gb200" -> GB200;
          case "gpu-b300-sxm" -> B300;
          case "nvidia-gb300", "gpu-gb300" -> GB300;
          case "nvidia-rtx-pro-6000", "nvidia-rtx-pro-6000-vws", "gpu-rtx6000", "gpu-rtx6000-a" ->
              RTX_PRO_6000;
          default -> null;
        });
  }

  public String productName() {
    return productName;
  }

  public int memoryMib() {
    return memoryMib;
  }

  public String architecture() {
    return architecture;
  }

  /** The CUDA compute capability, as the semantic version that NVIDIA's DRA driver publishes. */
  public String computeCapability() {
    return computeCapability;
  }

  /**
   * So many of these GPUs as NVIDIA's DRA driver publishes them, without the attributes that depend
   * on the host or on the driver's version.
   */
  public List<Device> devices(int count) {
    Device.Builder gpu =
        Device.builder("gpu.nvidia.com", "gpu")
            .attribute("type", "gpu")
            .attribute("productName", productName)
            .attribute("architecture", architecture)
            .attribute("cudaComputeCapability", new Device.Version(computeCapability))
            .capacity("memory", (long) memoryMib << 20);
    return IntStream.range(0, count).mapToObj(minor -> gpu.name("gpu-" + minor).build()).toList();
  }
}
