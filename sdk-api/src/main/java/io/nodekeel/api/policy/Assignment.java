package io.nodekeel.api.policy;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.Pod;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where a plan expects a pending pod to fit. The scheduler is not told, and may choose otherwise.
 * Immutable, and equal by value.
 */
public final class Assignment {
  /**
   * Names a node, which either has registered or has not: there will be no third kind. Immutable.
   */
  public sealed interface Target {}

  /** A node that has registered. Immutable. */
  public record ExistingNode(String name) implements Target {
    public ExistingNode {
      requireNonNull(name);
    }
  }

  /**
   * A node that is on its way or that the plan buys. Immutable.
   *
   * @param index from 0; those below the group's {@link GroupView#upcoming} are on their way
   */
  public record NewNode(String groupId, int index) implements Target {
    public NewNode {
      requireNonNull(groupId);
    }
  }

  private final Pod pod;
  private final Target target;
  private final ImmutableList<Integer> devices;

  public Assignment(Pod pod, Target target, ImmutableList<Integer> devices) {
    this.pod = requireNonNull(pod);
    this.target = requireNonNull(target);
    this.devices = requireNonNull(devices);
  }

  public Pod pod() {
    return pod;
  }

  public Target target() {
    return target;
  }

  /** The GPUs that the pod would use, counted from 0. */
  public ImmutableList<Integer> devices() {
    return devices;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Assignment that
        && pod.equals(that.pod)
        && target.equals(that.target)
        && devices.equals(that.devices);
  }

  @Override
  public int hashCode() {
    return Objects.hash(pod, target, devices);
  }

  @Override
  public String toString() {
    return pod + " on " + target + (devices.isEmpty() ? "" : ", GPUs " + devices);
  }
}
