package io.nodekeel.engine.internal.config;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.nodekeel.api.cluster.Device;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.internal.Quantities;
import io.nodekeel.api.internal.device.GpuDevices;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What the user says about a group's new nodes, which overrides what the provider says. */
public final class TemplateSettings {
  private static final Pattern AMOUNT = Pattern.compile("\\d+(?:Ki|Mi|Gi|Ti)?");

  private static final Setting<Long> CPUS =
      Setting.of(
          "template.cpus",
          "The allocatable CPUs.",
          "a number above 0, such as 15.5",
          TemplateSettings::parseCpuMillis);
  private static final Setting<Long> MEMORY =
      Setting.of(
          "template.memory",
          "The allocatable memory.",
          "a whole amount with a unit, such as 61Gi",
          TemplateSettings::parseMemory);
  private static final Setting<Integer> GPUS =
      Setting.of(
          "template.gpus",
          "The GPUs that a node advertises.",
          "a whole number from 0 to 4096",
          text -> NodeShape.builder(Resources.NONE).gpus(Integer.parseInt(text)).build().gpus());
  private static final Setting<Integer> GPU_MEMORY =
      Setting.integer("template.gpu-memory-mib", "The memory of one GPU.", 1);
  private static final Setting<String> GPU_RESOURCE =
      Setting.text("template.gpu-resource", "The resource by which pods ask for its GPUs, or dra.");
  private static final Setting<Integer> MAX_PODS =
      Setting.integer("template.max-pods", "The most pods on a node.", 1);
  private static final Setting<Map<String, Long>> RESOURCES =
      Setting.of(
          "template.resources",
          "Other allocatable resources.",
          "a list of NAME=AMOUNT, such as ephemeral-storage=180Gi, without cpu, memory, pods or nvidia.com/gpu",
          TemplateSettings::parseResources);
  private static final Setting<List<Device>> DEVICES =
      Setting.of(
          "template.devices",
          "The devices that it offers through DRA. They replace the provider's of the same driver.",
          DeclaredDevices.FORM,
          DeclaredDevices::parse);
  private static final Setting<Map<String, Integer>> VOLUME_LIMITS =
      Setting.of(
          "template.volume-limits",
          "How many volumes each CSI driver can attach.",
          "a list of DRIVER=COUNT, such as pd.csi.storage.gke.io=127",
          TemplateSettings::parseVolumeLimits);
  private static final Setting<Map<String, String>> LABELS =
      Setting.of(
          "template.labels",
          "Labels that are added to the provider's.",
          "a list of KEY=VALUE",
          TemplateSettings::parsePairs);
  private static final Setting<List<Taint>> TAINTS =
      Setting.of(
          "template.taints",
          "Taints that are added to the provider's.",
          "a list of KEY=VALUE:EFFECT",
          text -> items(text).stream().map(Taint::parse).toList());
  private static final Setting<List<String>> STARTUP_TAINTS =
      Setting.of(
          "startup-taints",
          "The keys of taints that a node loses once it has started.",
          "a list of taint keys",
          TemplateSettings::items);

  private static final Setting<List<String>> STATUS_TAINTS =
      Setting.of(
          "status-taints",
          "The keys of taints that say what state a node is in, and that new nodes do not keep.",
          "a list of taint keys",
          TemplateSettings::items);

  static final ImmutableList<Setting<?>> ALL =
      ImmutableList.of(
          CPUS,
          MEMORY,
          GPUS,
          GPU_MEMORY,
          GPU_RESOURCE,
          MAX_PODS,
          RESOURCES,
          DEVICES,
          VOLUME_LIMITS,
          LABELS,
          TAINTS,
          STARTUP_TAINTS,
          STATUS_TAINTS);

  private final Settings settings;
  private final List<String> startupKeys;
  private final List<String> statusKeys;

  TemplateSettings(Settings settings) {
    this.settings = settings;
    startupKeys = settings.find(STARTUP_TAINTS).orElse(List.of());
    statusKeys = settings.find(STATUS_TAINTS).orElse(List.of());
  }

  /** Whether a node with this taint has not finished starting. */
  public boolean isStartup(Taint taint) {
    return startupKeys.contains(taint.key()) || TaintKinds.isStartup(taint);
  }

  /** Whether it is a status taint, which does not keep a node from counting as started. */
  public boolean isStatus(Taint taint) {
    return statusKeys.contains(taint.key()) || TaintKinds.isStatus(taint);
  }

  /** Whether the taint says what state a node is in, and so belongs in no template. */
  public boolean isTransient(Taint taint) {
    return isStartup(taint) || isStatus(taint) || TaintKinds.isTransient(taint);
  }

  /** Empty if the provider has no template and the settings lack its CPUs or memory. */
  public Optional<NodeShape> applyTo(Optional<NodeShape> declared) {
    boolean complete = settings.find(CPUS).isPresent() && settings.find(MEMORY).isPresent();
    return declared
        .or(
            () ->
                complete
                    ? Optional.of(NodeShape.builder(Resources.NONE).build())
                    : Optional.empty())
        .map(this::applyTo);
  }

  private NodeShape applyTo(NodeShape declared) {
    NodeShape.Builder shape = declared.toBuilder().allocatable(resources(declared.allocatable()));
    settings.find(DEVICES).ifPresent(devices -> declare(devices, declared, shape));
    Map<String, Integer> limits = new HashMap<>(declared.volumeLimits());
    settings.find(VOLUME_LIMITS).ifPresent(limits::putAll);
    shape.volumeLimits(limits);
    settings.find(GPUS).ifPresent(shape::gpus);
    settings.find(GPU_MEMORY).ifPresent(shape::gpuMemoryMib);
    settings.find(GPU_RESOURCE).ifPresent(shape::gpuResource);
    if (settings.find(DEVICES).isEmpty()
        && !declared.devices().isEmpty()
        && (settings.find(GPUS).isPresent() || settings.find(GPU_RESOURCE).isPresent())) {
      dropOverruledGpus(shape);
    }
    settings.find(MAX_PODS).ifPresent(shape::maxPods);
    settings.find(LABELS).ifPresent(labels -> labels.forEach(shape::label));
    return shape
        .taints(
            Stream.concat(
                    declared.taints().stream(), settings.find(TAINTS).orElse(List.of()).stream())
                .filter(taint -> !isTransient(taint))
                .distinct()
                .toList())
        .build();
  }

  /** Devices of a GPU driver also say how many whole GPUs there are, and how pods get them. */
  private static void declare(List<Device> devices, NodeShape declared, NodeShape.Builder shape) {
    Set<String> drivers = devices.stream().map(Device::driver).collect(toImmutableSet());
    List<Device> all =
        Stream.concat(
                declared.devices().stream().filter(device -> !drivers.contains(device.driver())),
                devices.stream())
            .toList();
    shape.devices(all);
    if (drivers.stream().anyMatch(GpuDevices::isGpuDriver)) {
      // Cards that are declared only in partitions still count toward the limits.
      shape
          .gpus(
              Math.max(
                  GpuDevices.count(all),
                  all.stream().anyMatch(GpuDevices::isPartition) ? declared.gpus() : 0))
          .gpuResource(GpuRequest.DRA);
    }
  }

  private static void dropOverruledGpus(NodeShape.Builder builder) {
    NodeShape shape = builder.build();
    if (!shape.gpuResource().equals(GpuRequest.DRA)
        || shape.gpus() != GpuDevices.count(shape.devices())) {
      builder.devices(
          shape.devices().stream()
              .filter(device -> !GpuDevices.isGpuDriver(device.driver()))
              .toList());
    }
  }

  private Resources resources(Resources declared) {
    Resources size =
        Resources.of(
            settings.find(CPUS).orElse(declared.cpuMillis()),
            settings.find(MEMORY).orElse(declared.memoryBytes()));
    for (Map.Entry<String, Long> named :
        Iterables.concat(
            declared.extended().entrySet(), settings.find(RESOURCES).orElse(Map.of()).entrySet())) {
      size = size.with(named.getKey(), named.getValue());
    }
    return size;
  }

  private static long parseCpuMillis(String text) {
    checkArgument(text.matches("\\d{1,9}(\\.\\d{1,3})?"));
    long millis = new BigDecimal(text).movePointRight(3).longValueExact();
    checkArgument(millis > 0);
    return millis;
  }

  /** A bare number is refused: it would be bytes, and whoever wrote it meant something else. */
  private static long parseMemory(String text) {
    checkArgument(text.endsWith("i"));
    return parseAmount(text);
  }

  private static long parseAmount(String text) {
    checkArgument(AMOUNT.matcher(text).matches());
    return Quantities.parse(text).orElseThrow(IllegalArgumentException::new).longValueExact();
  }

  private static Map<String, Long> parseResources(String text) {
    Map<String, String> pairs = parsePairs(text);
    checkArgument(
        Collections.disjoint(pairs.keySet(), List.of("cpu", "memory", "pods", GpuRequest.NVIDIA)));
    return ImmutableMap.copyOf(Maps.transformValues(pairs, TemplateSettings::parseAmount));
  }

  private static Map<String, Integer> parseVolumeLimits(String text) {
    Map<String, String> pairs = parsePairs(text);
    checkArgument(pairs.values().stream().allMatch(limit -> limit.matches("\\d{1,9}")));
    return ImmutableMap.copyOf(Maps.transformValues(pairs, Integer::parseInt));
  }

  private static Map<String, String> parsePairs(String text) {
    Map<String, String> pairs =
        Splitter.on(',')
            .trimResults()
            .omitEmptyStrings()
            .withKeyValueSeparator(Splitter.on('=').trimResults())
            .split(text);
    checkArgument(!pairs.containsKey(""));
    return pairs;
  }

  private static List<String> items(String text) {
    return Splitter.on(',').trimResults().omitEmptyStrings().splitToList(text);
  }
}
