package io.nodekeel.engine.internal.group.template;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import io.nodekeel.api.cluster.Device;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.internal.device.GpuDevices;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Corrects a template's devices by those of real nodes, one driver at a time. */
final class DeviceCorrection {

  private final NodeShape corrected;
  private final List<Evidence> nodes;
  private final ShortfallExpiry expiry;

  /**
   * {@code corrected} has the declared devices, and the GPUs that new nodes are believed to have.
   */
  DeviceCorrection(NodeShape corrected, List<Evidence> newestFirst, ShortfallExpiry expiry) {
    this.corrected = corrected;
    this.nodes = newestFirst;
    this.expiry = expiry;
  }

  List<Device> devices() {
    return DeviceEvidence.drivers(
            Stream.concat(Stream.of(corrected), nodes.stream().map(Evidence::shape))
                .map(NodeShape::devices))
        .stream()
        .flatMap(driver -> devicesOf(driver).stream())
        .toList();
  }

  private List<Device> devicesOf(String driver) {
    boolean gpus = GpuDevices.isGpuDriver(driver);
    Function<Evidence, List<Device>> of =
        node -> DeviceEvidence.ofDriver(driver, node.shape().devices());
    List<Device> stated = DeviceEvidence.ofDriver(driver, corrected.devices());
    // Whether nodes have fewer GPUs, or other ones, has been decided already.
    List<Device> declared =
        gpus && GpuDevices.count(stated) != claimableGpus(corrected) ? List.of() : stated;
    // A driver may publish its slices late.
    List<Evidence> voters =
        nodes.stream()
            .filter(node -> node.is(Evidence.Trait.SETTLED) || !of.apply(node).isEmpty())
            .filter(
                node ->
                    !gpus
                        || (node.shape().gpus() == corrected.gpus()
                            && claimableGpus(node.shape()) == claimableGpus(corrected)))
            .toList();

    Predicate<Evidence> isShort = node -> of.apply(node).size() < declared.size();
    Shortfall fewer = Shortfall.among(voters, isShort);
    if (expiry.holds(fewer)) {
      return of.apply(fewer.newest());
    }
    List<Evidence> ordinary = voters.stream().filter(isShort.negate()).toList();
    if (ordinary.isEmpty()) {
      return declared;
    }
    List<Device> usual = usual(ordinary.stream().map(of).toList());
    Shortfall changed =
        Shortfall.among(ordinary, node -> !kinds(of.apply(node)).equals(kinds(usual)));
    return expiry.holds(changed) ? of.apply(changed.newest()) : usual;
  }

  /**
   * The newest of the commonest kind. A tie goes to more untainted devices: the next purchase
   * corrects an overestimate, but an underestimate prevents that purchase.
   */
  private static List<Device> usual(List<List<Device>> newestFirst) {
    Multiset<Multiset<List<Object>>> votes =
        HashMultiset.create(Lists.transform(newestFirst, DeviceCorrection::kinds));
    return Collections.max(
        newestFirst,
        Comparator.<List<Device>>comparingInt(devices -> votes.count(kinds(devices)))
            .thenComparingLong(DeviceEvidence::untainted));
  }

  /** Other attributes, such as a driver's version or a bus address, make no other kind of node. */
  private static Multiset<List<Object>> kinds(List<Device> devices) {
    return HashMultiset.create(
        Lists.transform(
            devices,
            device ->
                List.of(
                    device.attributes().getOrDefault("type", ""),
                    device.capacities(),
                    device.taints())));
  }

  private static int claimableGpus(NodeShape shape) {
    return shape.gpuResource().equals(GpuRequest.DRA) ? shape.gpus() : 0;
  }
}
