package io.nodekeel.nebius.internal.group;

import com.google.common.primitives.Ints;
import io.nodekeel.nebius.internal.wire.mk8s.NodeGroup;
import io.nodekeel.nebius.internal.wire.mk8s.NodeGroupAutoscalingSpec;
import io.nodekeel.nebius.internal.wire.mk8s.NodeGroupStatus;
import io.nodekeel.nebius.internal.wire.mk8s.NodeTemplate;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A node group as Nebius describes it. */
record GroupResource(NodeGroup message) {
  /** On an adopted group: the bounds that Nebius's autoscaler had. */
  static final String BOUNDS_LABEL = "nodekeel-bounds";

  /** On a group that has lost a node that we did not choose: that node's instance. */
  static final String ALARM_LABEL = "nodekeel-alarm";

  String id() {
    return message.getMetadata().getId();
  }

  String name() {
    return message.getMetadata().getName();
  }

  long version() {
    return message.getMetadata().getResourceVersion();
  }

  Optional<String> label(String key) {
    return Optional.ofNullable(message.getMetadata().getLabelsMap().get(key));
  }

  NodeTemplate template() {
    return message.getSpec().getTemplate();
  }

  NodeGroupStatus status() {
    return message.getStatus();
  }

  /** Present while Nebius's own autoscaler runs the group. */
  Optional<Bounds> autoscaling() {
    NodeGroupAutoscalingSpec spec = message.getSpec().getAutoscaling();
    return message.getSpec().hasAutoscaling()
        ? Optional.of(new Bounds(size(spec.getMinNodeCount()), size(spec.getMaxNodeCount())))
        : Optional.empty();
  }

  /** The target size. The status may lag, so a fixed count in the spec takes precedence. */
  int count() {
    return autoscaling()
        .map(bounds -> Math.max(bounds.min(), size(status().getTargetNodeCount())))
        .orElse(size(message.getSpec().getFixedNodeCount()));
  }

  int readyNodes() {
    return size(status().getReadyNodeCount());
  }

  boolean hasCountsOf(@Nullable GroupResource other) {
    return other != null
        && count() == other.count()
        && readyNodes() == other.readyNodes()
        && status().getNodeCount() == other.status().getNodeCount();
  }

  /** Whether the service has applied the count and has no surplus node left. */
  boolean hasNoSurplusNodes() {
    return status().getTargetNodeCount() == count() && status().getNodeCount() <= count();
  }

  /** This group's status, with the spec and metadata of {@code newer}. */
  GroupResource specifiedAs(GroupResource newer) {
    return new GroupResource(newer.message.toBuilder().setStatus(status()).build());
  }

  private static int size(long count) {
    return Math.max(0, Ints.saturatedCast(count));
  }

  /** Leaves out the message, whose unknown fields include the cloud-init text. */
  @Override
  public String toString() {
    return name() + " (" + id() + ")";
  }
}
