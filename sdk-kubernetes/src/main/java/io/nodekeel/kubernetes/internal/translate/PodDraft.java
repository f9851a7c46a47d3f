package io.nodekeel.kubernetes.internal.translate;

import static java.util.Objects.requireNonNullElse;

import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.kubernetes.internal.Copies;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A pod's shape and hindrance, while the objects that it refers to add to them. */
final class PodDraft {
  private final boolean needsRoom;
  private PodShape shape;
  private @Nullable String hindrance;

  /**
   * {@code needsRoom} is false for an expendable pod, which may be evicted even if its constraints
   * cannot be evaluated.
   */
  PodDraft(PodShape shape, boolean needsRoom) {
    this.shape = shape;
    this.needsRoom = needsRoom;
  }

  PodShape shape() {
    return shape;
  }

  Optional<String> hindrance() {
    return Optional.ofNullable(hindrance);
  }

  void confineTo(NodeSelector nodes) {
    if (!nodes.equals(NodeSelector.ANY)) {
      shape = shape.withSelector(shape.selector().and(nodes));
    }
  }

  void tag(Set<String> tags) {
    if (!tags.isEmpty()) {
      shape = shape.withTags(tags);
    }
  }

  void setGpus(GpuRequest gpus) {
    shape = Copies.withGpus(shape, gpus);
  }

  /** Keeps the first cause. */
  void hinder(String cause) {
    hindrance = requireNonNullElse(hindrance, cause);
  }

  /** Keeps the first constraint. */
  void cannotEvaluate(String constraint) {
    if (needsRoom && shape.unevaluatedConstraint().isEmpty()) {
      shape = shape.withUnevaluatedConstraint(constraint);
    }
  }
}
