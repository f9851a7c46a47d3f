package io.nodekeel.kubernetes.internal.workload;

import com.google.common.base.CaseFormat;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.nodekeel.kubernetes.internal.kind.Fields;
import java.lang.reflect.Method;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A field of a pod's spec that only some releases of Kubernetes have. The host's version of fabric8
 * decides whether it has a getter or is among the additional properties.
 */
final class PodSpecField {
  private final String name;
  private final @Nullable Method getter;

  PodSpecField(String name) {
    this.name = name;
    String getterName = "get" + CaseFormat.LOWER_CAMEL.to(CaseFormat.UPPER_CAMEL, name);
    getter =
        Stream.of(PodSpec.class.getMethods())
            .filter(method -> method.getName().equals(getterName))
            .findFirst()
            .orElse(null);
  }

  Fields of(PodSpec spec) {
    try {
      return Fields.ofModel(
          "spec." + name,
          getter == null ? spec.getAdditionalProperties().get(name) : getter.invoke(spec));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("cannot read spec." + name, e);
    }
  }
}
