package io.nodekeel.engine.internal.placement;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.nodekeel.api.cluster.DeviceAllocation;
import io.nodekeel.api.cluster.HostPort;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What few pods take of a node: named resources, host ports, volumes and DRA devices. Immutable. It
 * is apart from {@link Room} so that placing any other pod copies none of it.
 */
final class Attachments {

  private final NodeShape shape;
  private final Resources extendedUsed;
  private final ImmutableList<HostPort> takenPorts;
  private final VolumeRoom volumes;
  private final DeviceRoom devices;

  private Attachments(
      NodeShape shape,
      Resources extendedUsed,
      ImmutableList<HostPort> takenPorts,
      VolumeRoom volumes,
      DeviceRoom devices) {
    this.shape = shape;
    this.extendedUsed = extendedUsed;
    this.takenPorts = takenPorts;
    this.volumes = volumes;
    this.devices = devices;
  }

  /** With the devices that the pods have been allocated, and nothing else of theirs. */
  static Attachments of(NodeShape shape, List<Pod> pods) {
    Stream<List<DeviceAllocation>> allocated =
        shape.devices().isEmpty()
            ? Stream.empty()
            : pods.stream().filter(pod -> !pod.allocations().isEmpty()).map(Pod::allocations);
    return new Attachments(
        shape,
        Resources.NONE,
        shape.takenPorts(),
        VolumeRoom.of(shape),
        DeviceRoom.of(shape, allocated));
  }

  static boolean areUsedBy(PodShape pod) {
    return !pod.requests().extended().isEmpty()
        || !pod.hostPorts().isEmpty()
        || !pod.volumes().isEmpty()
        || pod.deviceClaims().isPresent();
  }

  DeviceRoom devices() {
    return devices;
  }

  boolean hasRoomFor(PodShape pod) {
    return scarceExtended(pod) == null
        && takenPort(pod) == null
        && volumes.scarceDriver(pod.volumes()) == null
        && (pod.deviceClaims().isEmpty() || devices.fits(pod.deviceClaims().get()));
  }

  /** Completes "too little …". */
  Optional<String> shortage(PodShape pod) {
    return Optional.ofNullable(takenPort(pod))
        .map(port -> "room on host port " + port)
        .or(() -> Optional.ofNullable(scarceExtended(pod)))
        .or(
            () ->
                Optional.ofNullable(volumes.scarceDriver(pod.volumes()))
                    .map(driver -> "room for volumes of " + driver))
        .or(
            () ->
                pod.deviceClaims()
                    .filter(claims -> !devices.fits(claims))
                    .map(claims -> "of the devices that it claims"));
  }

  /** {@code allocated} if the pod's devices are counted already. */
  Attachments take(PodShape pod, boolean allocated) {
    return new Attachments(
        shape,
        pod.requests().extended().isEmpty() ? extendedUsed : extendedUsed.plus(pod.requests()),
        pod.hostPorts().isEmpty()
            ? takenPorts
            : ImmutableList.copyOf(Iterables.concat(takenPorts, pod.hostPorts())),
        volumes.take(pod.volumes()),
        allocated || pod.deviceClaims().isEmpty()
            ? devices
            : devices.take(pod.deviceClaims().get()));
  }

  private @Nullable HostPort takenPort(PodShape pod) {
    for (int i = 0; i < pod.hostPorts().size(); i++) {
      HostPort wanted = pod.hostPorts().get(i);
      if (takenPorts.stream().anyMatch(wanted::conflictsWith)) {
        return wanted;
      }
    }
    return null;
  }

  private @Nullable String scarceExtended(PodShape pod) {
    Resources wanted = pod.requests();
    for (String name : wanted.extended().keySet()) {
      long offered = shape.allocatable().amountOf(name);
      if (wanted.amountOf(name) > offered - extendedUsed.amountOf(name)
          && !(offered == 0 && mayClaim(pod, name))) {
        return name;
      }
    }
    return null;
  }

  /** Whether the pod's claims stand in for the resource on a node that does not advertise it. */
  static boolean mayClaim(PodShape pod, String resource) {
    return pod.deviceClaims().isPresent()
        && pod.deviceClaims().get().resources().contains(resource);
  }
}
