package io.nodekeel.engine.internal.policy.scaleup;

import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.engine.internal.placement.Room;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * The most of each resource that any of some pods asks for. A domain check counts each of them as
 * this.
 */
record LargestPod(Resources requests, GpuRequest gpus) {
  /**
   * Empty if the pods are equal, or ask for different kinds of resource. Room for the pods
   * themselves is then enough.
   */
  static Optional<LargestPod> of(Collection<PodShape> shapes) {
    List<LargestPod> sizes =
        shapes.stream()
            .map(
                shape ->
                    new LargestPod(
                        shape.requests(),
                        shape.gpus().isByMemory() ? GpuRequest.NONE : shape.gpus()))
            .distinct()
            .toList();
    return sizes.size() > 1 && sizes.stream().allMatch(sizes.get(0)::hasSameKindsAs)
        ? sizes.stream().reduce(LargestPod::max)
        : Optional.empty();
  }

  /** How many fit, up to {@code most}, by amounts alone. Fractions are added up across devices. */
  int countIn(Room room, int most) {
    boolean whole = gpus.shareOf(0) == GpuRequest.WHOLE || gpus.devices() == 0;
    PodShape shape = PodShape.of(requests, whole ? gpus : GpuRequest.NONE);
    long bound = whole ? most : Math.min(most, room.freeGpuShare() / gpuShare());
    int count = 0;
    for (Room left = room; count < bound && left.hasRoomFor(shape); left = left.take(shape)) {
      count++;
    }
    return count;
  }

  @Override
  public String toString() {
    return gpus.devices() == 0 ? requests.toString() : gpus + ", " + requests;
  }

  private boolean hasSameKindsAs(LargestPod other) {
    return (gpus.devices() == 0) == (other.gpus.devices() == 0)
        && requests.extended().keySet().equals(other.requests.extended().keySet());
  }

  private LargestPod max(LargestPod other) {
    return new LargestPod(
        requests.plus(other.requests.minus(requests)),
        other.gpuShare() > gpuShare() ? other.gpus : gpus);
  }

  private long gpuShare() {
    return (long) gpus.devices() * gpus.shareOf(0);
  }
}
