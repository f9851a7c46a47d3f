package io.nodekeel.scheduling.internal;

import static com.google.common.base.Strings.nullToEmpty;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Null-safe reading of fabric8 objects, in which any field may be absent. */
public final class Fields {
  private Fields() {}

  public static String name(HasMetadata object) {
    return metadata(object).map(ObjectMeta::getName).orElse("");
  }

  public static String namespace(HasMetadata object) {
    return metadata(object).map(ObjectMeta::getNamespace).orElse("");
  }

  public static Map<String, String> labels(HasMetadata object) {
    return metadata(object).map(ObjectMeta::getLabels).orElse(Map.of());
  }

  public static Map<String, String> annotations(HasMetadata object) {
    return metadata(object).map(ObjectMeta::getAnnotations).orElse(Map.of());
  }

  /** An annotation, present even if its value is empty or null. */
  public static Optional<String> annotation(HasMetadata object, String key) {
    Map<String, String> annotations = annotations(object);
    return annotations.containsKey(key)
        ? Optional.of(nullToEmpty(annotations.get(key)))
        : Optional.empty();
  }

  public static PodSpec spec(Pod pod) {
    return requireNonNullElseGet(pod.getSpec(), PodSpec::new);
  }

  public static <T> List<T> orEmpty(@Nullable List<T> list) {
    return requireNonNullElse(list, List.of());
  }

  public static List<Container> containers(Pod pod) {
    return orEmpty(spec(pod).getContainers());
  }

  public static List<Container> initContainers(Pod pod) {
    return orEmpty(spec(pod).getInitContainers());
  }

  public static Map<String, Quantity> requests(Container container) {
    return Optional.ofNullable(container.getResources())
        .map(ResourceRequirements::getRequests)
        .orElse(Map.of());
  }

  public static Map<String, Quantity> limits(Container container) {
    return Optional.ofNullable(container.getResources())
        .map(ResourceRequirements::getLimits)
        .orElse(Map.of());
  }

  private static Optional<ObjectMeta> metadata(HasMetadata object) {
    return Optional.ofNullable(object.getMetadata());
  }
}
