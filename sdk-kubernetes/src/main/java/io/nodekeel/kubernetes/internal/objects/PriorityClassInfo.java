package io.nodekeel.kubernetes.internal.objects;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.scheduling.v1.PriorityClass;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import java.util.List;

/** A PriorityClass. Pods carry their own priority, but a pod group only names its class. */
public record PriorityClassInfo(int value, boolean globalDefault) implements ObjectInfo {
  /** The index key of the global default. */
  public static final String DEFAULT = "default";

  static PriorityClassInfo read(PriorityClass priorityClass, ParseContext context) {
    return new PriorityClassInfo(
        requireNonNullElse(priorityClass.getValue(), 0),
        Boolean.TRUE.equals(priorityClass.getGlobalDefault()));
  }

  @Override
  public List<String> indexKeys() {
    return globalDefault ? List.of(DEFAULT) : List.of();
  }
}
