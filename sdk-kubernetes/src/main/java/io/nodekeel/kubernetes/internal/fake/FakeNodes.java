package io.nodekeel.kubernetes.internal.fake;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.collect.Maps;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.NodeCondition;
import io.fabric8.kubernetes.api.model.NodeConditionBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.TaintBuilder;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;

/** The Node objects of simulated machines. */
public final class FakeNodes {
  /** The label that every one of them has. */
  static final String MARK = "nodekeel.io/fake";

  private static final String GROUP_ANNOTATION = "nodekeel.io/simulated-group";
  private static final String ID_PREFIX = "simulated://";

  private FakeNodes() {}

  public static Node describe(String providerId, String groupId, NodeShape shape) {
    String name = asName(providerId.substring(ID_PREFIX.length()));
    Map<String, String> labels =
        new HashMap<>(Maps.transformValues(shape.labels(), FakeNodes::asLabelValue));
    labels.putAll(Map.of(MARK, "true", NodeLabels.HOSTNAME, name));
    labels.putIfAbsent("kubernetes.io/os", "linux");
    labels.putIfAbsent("kubernetes.io/arch", "amd64");
    if (shape.gpuMemoryMib() > 0) {
      labels.put("nvidia.com/gpu.memory", Long.toString(shape.gpuMemoryMib()));
    }
    Map<String, Quantity> resources = resources(shape);
    return new NodeBuilder()
        .withNewMetadata()
        .withName(name)
        .withLabels(labels)
        .addToAnnotations(GROUP_ANNOTATION, groupId)
        .endMetadata()
        .withNewSpec()
        .withProviderID(providerId)
        .withTaints(
            shape.taints().stream()
                .map(
                    taint ->
                        new TaintBuilder()
                            .withKey(taint.key())
                            .withValue(taint.value())
                            .withEffect(taint.effect().toString())
                            .build())
                .toList())
        .endSpec()
        .withNewStatus()
        .withCapacity(resources)
        .withAllocatable(resources)
        .withConditions(readyNow())
        .endStatus()
        .build();
  }

  static NodeCondition readyNow() {
    return new NodeConditionBuilder()
        .withType("Ready")
        .withStatus("True")
        .withReason("Simulated")
        .withLastHeartbeatTime(Instant.now().truncatedTo(ChronoUnit.SECONDS).toString())
        .build();
  }

  static String groupOf(Node node) {
    return node.getMetadata().getAnnotations().getOrDefault(GROUP_ANNOTATION, "");
  }

  /** The simulated cloud's name for the node's machine. */
  public static String machineOf(Node node) {
    return node.getSpec().getProviderID().substring(ID_PREFIX.length());
  }

  private static Map<String, Quantity> resources(NodeShape shape) {
    Map<String, Quantity> resources = new HashMap<>();
    shape
        .allocatable()
        .extended()
        .forEach((name, amount) -> resources.put(name, new Quantity(amount.toString())));
    resources.put("cpu", new Quantity(shape.allocatable().cpuMillis() + "m"));
    resources.put("memory", new Quantity(Long.toString(shape.allocatable().memoryBytes())));
    resources.put("pods", new Quantity(Integer.toString(shape.maxPods())));
    if (shape.gpus() > 0) {
      resources.put(shape.gpuResource(), new Quantity(Integer.toString(shape.gpus())));
    }
    return resources;
  }

  /** Makes a valid Node name of a machine's name. It keeps the end, which is the unique part. */
  private static String asName(String machine) {
    String name = Ascii.toLowerCase(machine).replaceAll("[^a-z0-9]+", "-");
    return CharMatcher.is('-').trimFrom(name.substring(Math.max(0, name.length() - 63)));
  }

  private static String asLabelValue(String text) {
    return CharMatcher.anyOf("-_.")
        .trimFrom(Ascii.truncate(text.replaceAll("[^\\w.-]", "-"), 63, ""));
  }
}
