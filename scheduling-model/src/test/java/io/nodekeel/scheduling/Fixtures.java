package io.nodekeel.scheduling;

import static com.google.common.base.Strings.nullToEmpty;

import com.google.common.collect.Maps;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.nodekeel.scheduling.internal.Json;
import io.nodekeel.scheduling.model.podgroup.PodGroup;
import io.nodekeel.scheduling.model.podgroup.PodGroupSpec;
import io.nodekeel.scheduling.model.podgroup.SubGroup;
import io.nodekeel.scheduling.model.queue.Queue;
import io.nodekeel.scheduling.model.queue.QueueResources;
import io.nodekeel.scheduling.model.queue.QueueShare;
import io.nodekeel.scheduling.model.queue.QueueSpec;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Short ways to make the objects that many tests need. */
public final class Fixtures {
  private Fixtures() {}

  /** Reads {@code a=1 b=2}; null gives an empty map. */
  public static Map<String, String> pairs(String text) {
    Map<String, String> pairs = new LinkedHashMap<>();
    for (Matcher pair = Pattern.compile("(\\S+)=(\\S*)").matcher(nullToEmpty(text));
        pair.find(); ) {
      pairs.put(pair.group(1), pair.group(2));
    }
    return pairs;
  }

  public static Map<String, Quantity> resources(String text) {
    return new LinkedHashMap<>(Maps.transformValues(pairs(text), Quantity::new));
  }

  public static Container container(String requests, String limits) {
    return new ContainerBuilder()
        .withName("main")
        .withImage("none")
        .withNewResources()
        .withRequests(resources(requests))
        .withLimits(resources(limits))
        .endResources()
        .build();
  }

  public static Pod pod(String annotations, Container... containers) {
    return new PodBuilder()
        .withNewMetadata()
        .withName("pod")
        .withNamespace("default")
        .withAnnotations(pairs(annotations))
        .endMetadata()
        .withNewSpec()
        .withSchedulerName("kai-scheduler")
        .withContainers(containers.length == 0 ? List.of(container("", "")) : List.of(containers))
        .endSpec()
        .build();
  }

  public static Queue queue(String name, String parent, double gpuQuota, double gpuLimit) {
    return new Queue(
        name,
        QueueSpec.builder()
            .setParentQueue(parent)
            .setResources(
                QueueResources.unlimited().toBuilder()
                    .setGpu(QueueShare.of(gpuQuota, gpuLimit))
                    .build())
            .build());
  }

  public static PodGroup podGroup(String specYaml) {
    return new PodGroup("default", "job", yaml(specYaml, PodGroupSpec.class));
  }

  /** Subgroups s0 to s(depth - 1), each the parent of the next. The last needs one pod. */
  public static List<SubGroup> chain(int depth) {
    return IntStream.range(0, depth)
        .mapToObj(
            i ->
                SubGroup.builder()
                    .setName("s" + i)
                    .setParent(i == 0 ? null : "s" + (i - 1))
                    .setMinMember(i == depth - 1 ? 1 : null)
                    .build())
        .toList();
  }

  public static <T> T yaml(String yaml, Class<T> type) {
    return Json.convert(SharedData.parse(yaml).get(0), type);
  }
}
