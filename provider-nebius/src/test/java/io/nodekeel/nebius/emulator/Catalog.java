package io.nodekeel.nebius.emulator;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import io.nodekeel.nebius.internal.wire.compute.PlatformSpec;
import io.nodekeel.nebius.internal.wire.compute.Preset;
import io.nodekeel.nebius.internal.wire.compute.PresetResources;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;

/** The platforms, their presets and made-up prices. */
final class Catalog {
  private record Entry(int gpuMemoryGb, String cpuPrice, String gpuPrice, List<String> presets) {}

  /** Presets are GPUs, vCPUs and GiB. */
  private static final ImmutableMap<String, Entry> PLATFORMS =
      ImmutableMap.of(
          "gpu-h100-sxm",
          new Entry(80, "0", "2.95", List.of("1/16/200", "8/128/1600")),
          "gpu-h200-sxm",
          new Entry(141, "0", "3.50", List.of("1/16/200", "8/128/1600")),
          "gpu-b200-sxm",
          new Entry(180, "0", "5.50", List.of("1/20/224", "8/160/1792")),
          "gpu-l40s-a",
          new Entry(48, "0.025", "1.35", List.of("1/8/32", "1/16/64")),
          "gpu-l40s-d",
          new Entry(48, "0.01", "1.35", List.of("1/16/96", "2/64/384")),
          "cpu-d3",
          new Entry(0, "0.025", "0", List.of("0/4/16", "0/16/64", "0/32/128")));

  private Catalog() {}

  static Optional<PlatformSpec> platform(String name) {
    return Optional.ofNullable(PLATFORMS.get(name))
        .map(
            entry ->
                PlatformSpec.newBuilder()
                    .setGpuMemoryGigabytes(entry.gpuMemoryGb())
                    .setGpuCountQuotaType(entry.gpuMemoryGb() == 0 ? "" : quotaOf(name))
                    .addAllPresets(Lists.transform(entry.presets(), Catalog::preset))
                    .build());
  }

  static Optional<PresetResources> hardware(String platform, String preset) {
    return platform(platform).stream()
        .flatMap(spec -> spec.getPresetsList().stream())
        .filter(listed -> listed.getName().equals(preset))
        .map(Preset::getResources)
        .findFirst();
  }

  static BigDecimal pricePerHour(String platform, PresetResources hardware) {
    Entry entry = PLATFORMS.get(platform);
    return new BigDecimal(entry.cpuPrice())
        .multiply(BigDecimal.valueOf(hardware.getVcpuCount()))
        .add(new BigDecimal(entry.gpuPrice()).multiply(BigDecimal.valueOf(hardware.getGpuCount())));
  }

  static String modelOf(String platform) {
    return Splitter.on('-').splitToList(platform).get(1);
  }

  static String quotaOf(String platform) {
    return "compute.instance.gpu." + modelOf(platform);
  }

  private static Preset preset(String figures) {
    int[] parts = Splitter.on('/').splitToStream(figures).mapToInt(Integer::parseInt).toArray();
    return Preset.newBuilder()
        .setName((parts[0] == 0 ? "" : parts[0] + "gpu-") + parts[1] + "vcpu-" + parts[2] + "gb")
        .setResources(
            PresetResources.newBuilder()
                .setGpuCount(parts[0])
                .setVcpuCount(parts[1])
                .setMemoryGibibytes(parts[2]))
        .build();
  }
}
