package io.nodekeel.engine.internal.group.template;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.cluster.Taint;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A template as stored words: CPU in thousandths, memory in bytes, pods, GPUs, GPU memory in MiB
 * and the GPU resource, then any number of {@code resource NAME AMOUNT}, {@code label KEY VALUE},
 * {@code taint KEY=VALUE EFFECT} and {@code volumes DRIVER LIMIT}, then its {@linkplain DeviceCodec
 * devices}.
 */
final class ShapeCodec {
  private static final int FIXED_WORDS = 6;

  private ShapeCodec() {}

  static List<String> write(NodeShape shape) {
    Resources size = shape.allocatable();
    List<Object> words =
        Lists.newArrayList(
            size.cpuMillis(),
            size.memoryBytes(),
            shape.maxPods(),
            shape.gpus(),
            shape.gpuMemoryMib(),
            shape.gpuResource());
    size.extended().forEach((name, amount) -> Collections.addAll(words, "resource", name, amount));
    new TreeMap<>(shape.labels())
        .forEach((key, value) -> Collections.addAll(words, "label", key, value));
    shape
        .taints()
        .forEach(
            taint ->
                Collections.addAll(
                    words, "taint", taint.key() + "=" + taint.value(), taint.effect()));
    shape
        .volumeLimits()
        .forEach((driver, limit) -> Collections.addAll(words, "volumes", driver, limit));
    shape.devices().forEach(device -> DeviceCodec.write(device, words));
    return words.stream().map(String::valueOf).toList();
  }

  static NodeShape read(List<String> words) {
    Resources size = Resources.of(Long.parseLong(words.get(0)), Long.parseLong(words.get(1)));
    NodeShape.Builder shape =
        NodeShape.builder(size)
            .maxPods(Integer.parseInt(words.get(2)))
            .gpus(Integer.parseInt(words.get(3)))
            .gpuMemoryMib(Long.parseLong(words.get(4)))
            .gpuResource(words.get(5));
    List<Taint> taints = new ArrayList<>();
    Map<String, Integer> limits = new HashMap<>();
    DeviceCodec devices = new DeviceCodec();
    for (List<String> triple : Lists.partition(words.subList(FIXED_WORDS, words.size()), 3)) {
      switch (triple.get(0)) {
        case "resource" -> size = size.with(triple.get(1), Long.parseLong(triple.get(2)));
        case "label" -> shape.label(triple.get(1), triple.get(2));
        case "taint" -> taints.add(Taint.parse(triple.get(1) + ":" + triple.get(2)));
        case "volumes" -> limits.put(triple.get(1), Integer.parseInt(triple.get(2)));
        default -> devices.read(triple.get(0), triple.get(1), triple.get(2));
      }
    }
    return shape
        .allocatable(size)
        .taints(taints)
        .volumeLimits(limits)
        .devices(devices.devices())
        .build();
  }

  /** The same for equal shapes in every process. */
  static String fingerprint(NodeShape shape) {
    return Hashing.farmHashFingerprint64()
        .hashString(String.join("\n", write(shape)), UTF_8)
        .toString();
  }
}
