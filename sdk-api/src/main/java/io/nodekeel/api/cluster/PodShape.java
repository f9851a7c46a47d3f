package io.nodekeel.api.cluster;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All that decides where a pod fits. Pods of equal shape are interchangeable, so planning costs
 * follow the number of shapes. Immutable.
 */
public final class PodShape {
  private final Resources requests;
  private final GpuRequest gpus;
  private final NodeSelector selector;
  private final ImmutableList<Toleration> tolerations;
  private final @Nullable String unevaluatedConstraint;
  private final int hash;

  private PodShape(
      Resources requests,
      GpuRequest gpus,
      NodeSelector selector,
      ImmutableList<Toleration> tolerations,
      @Nullable String unevaluatedConstraint) {
    this.requests = requireNonNull(requests);
    this.gpus = requireNonNull(gpus);
    this.selector = requireNonNull(selector);
    this.tolerations = tolerations;
    this.unevaluatedConstraint = unevaluatedConstraint;
    this.hash =
        Objects.hash(requests, gpus, selector.toString(), tolerations, unevaluatedConstraint);
  }

  /** A shape that accepts any untainted node with room. */
  public static PodShape of(Resources requests, GpuRequest gpus) {
    return new PodShape(requests, gpus, NodeSelector.ANY, ImmutableList.of(), null);
  }

  public PodShape withSelector(NodeSelector selector) {
    return new PodShape(requests, gpus, selector, tolerations, unevaluatedConstraint);
  }

  public PodShape withTolerations(List<Toleration> tolerations) {
    return new PodShape(
        requests, gpus, selector, ImmutableList.copyOf(tolerations), unevaluatedConstraint);
  }

  /**
   * A copy that has a scheduling constraint which this model cannot express. Nothing is bought for
   * such a pod and it is never moved; {@code description} appears in the reason.
   */
  public PodShape withUnevaluatedConstraint(String description) {
    return new PodShape(requests, gpus, selector, tolerations, requireNonNull(description));
  }

  public Resources requests() {
    return requests;
  }

  public GpuRequest gpus() {
    return gpus;
  }

  public NodeSelector selector() {
    return selector;
  }

  public ImmutableList<Toleration> tolerations() {
    return tolerations;
  }

  public Optional<String> unevaluatedConstraint() {
    return Optional.ofNullable(unevaluatedConstraint);
  }

  /** Whether the pod may be scheduled in spite of the taint. */
  public boolean tolerates(Taint taint) {
    if (taint.effect() == Taint.Effect.PREFER_NO_SCHEDULE) {
      return true;
    }
    for (Toleration toleration : tolerations) {
      if (toleration.tolerates(taint)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof PodShape that
            && hash == that.hash
            && requests.equals(that.requests)
            && gpus.equals(that.gpus)
            && selector.equals(that.selector)
            && tolerations.equals(that.tolerations)
            && Objects.equals(unevaluatedConstraint, that.unevaluatedConstraint));
  }

  @Override
  public int hashCode() {
    return hash;
  }

  @Override
  public String toString() {
    return requests + (gpus.devices() == 0 ? "" : ", " + gpus);
  }
}
