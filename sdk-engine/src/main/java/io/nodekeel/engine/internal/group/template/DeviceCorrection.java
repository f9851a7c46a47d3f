package io.nodekeel.engine.internal.group.template;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import io.nodekeel.api.cluster.Device;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.internal.device.GpuDevices;
import io.nodekeel.engine.internal.placement.CountedGpus;
import java.util.ArrayList;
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
    List<Device> devices = new ArrayList<>();
    DeviceEvidence.drivers(
            Stream.concat(Stream.of(corrected), nodes.stream().map(Evidence::shape))
                .map(NodeShape::devices))
        .forEach(driver -> devices.addAll(devicesOf(driver)));
    // A node may have been partitioned by hand, so whole GPUs stay on offer until a pattern shows.
    int missing = claimableGpus() - GpuDevices.count(devices);
    if (missing > 0
        && GpuDevices.includeGpus(devices)
        && corrected.devices().stream().noneMatch(GpuDevices::isPartition)) {
      devices.addAll(CountedGpus.devices(corrected, missing));
    }
    return devices;
  }

  private List<Device> devicesOf(String driver) {
    boolean gpus = GpuDevices.isGpuDriver(driver);
    Function<Evidence, List<Device>> of =
        node -> DeviceEvidence.ofDriver(driver, node.shape().devices());
    List<Device> stated = DeviceEvidence.ofDriver(driver, corrected.devices());
    // Whether nodes have fewer GPUs, or other ones, has been decided already.
    List<Device> declared = GpuDevices.count(stated) > claimableGpus() ? List.of() : stated;
    // A driver may publish its slices late.
    List<Evidence> voters =
        nodes.stream()
            .filter(node -> node.is(Evidence.Trait.SETTLED) || !of.apply(node).isEmpty())
            .filter(node -> !gpus || hasExpectedGpus(node.shape()))
            .toList();

    Predicate<Evidence> isShort =
        node ->
            of.apply(node).size() < declared.size()
                && (!gpus || node.is(Evidence.Trait.DEVICES_IDLE));
    Shortfall fewer = Shortfall.among(voters, isShort);
    List<Evidence> ordinary = voters.stream().filter(isShort.negate()).toList();
    if (!expiry.holds(fewer) && ordinary.isEmpty()) {
      return declared;
    }
    Evidence model = expiry.holds(fewer) ? fewer.newest() : typical(ordinary, of);
    List<Device> devices =
        model.is(Evidence.Trait.DEVICES_IDLE)
            ? of.apply(model)
            : DeviceEvidence.completed(of.apply(model), declared);
    // A taint may be meant for one node, so it counts only as a pattern, which expires.
    return expiry.holds(
            Shortfall.among(
                voters, node -> DeviceEvidence.untainted(of.apply(node)) < of.apply(node).size()))
        ? devices
        : Lists.transform(devices, device -> device.toBuilder().taints(List.of()).build());
  }

  /**
   * The newest node of the commonest kind, unless the newest show a change. A tie goes to more
   * devices: the next purchase corrects an overestimate, but an underestimate prevents that
   * purchase.
   */
  private Evidence typical(List<Evidence> all, Function<Evidence, List<Device>> of) {
    boolean anyIdle = all.stream().anyMatch(node -> node.is(Evidence.Trait.DEVICES_IDLE));
    List<Evidence> voters =
        all.stream()
            .filter(
                node ->
                    !anyIdle || node.is(Evidence.Trait.DEVICES_IDLE) || of.apply(node).isEmpty())
            .toList();
    Function<Evidence, Multiset<List<Object>>> kind = of.andThen(DeviceCorrection::kinds);
    Multiset<Multiset<List<Object>>> votes =
        HashMultiset.create(Lists.transform(voters, kind::apply));
    Evidence usual =
        Collections.max(
            voters,
            Comparator.<Evidence>comparingInt(node -> votes.count(kind.apply(node)))
                .thenComparingInt(node -> of.apply(node).size()));
    Shortfall changed =
        Shortfall.among(voters, node -> !kind.apply(node).equals(kind.apply(usual)));
    return expiry.holds(changed) ? changed.newest() : usual;
  }

  /** Other attributes, such as a driver's version or a bus address, make no other kind of node. */
  private static Multiset<List<Object>> kinds(List<Device> devices) {
    return HashMultiset.create(
        Lists.transform(
            devices, device -> List.of(GpuDevices.typeOf(device), device.capacities())));
  }

  private boolean hasExpectedGpus(NodeShape node) {
    return node.gpus() < corrected.gpus()
        ? GpuDevices.cards(node.devices()).size() >= corrected.gpus()
        : node.gpus() == corrected.gpus()
            && (node.gpus() == 0 || node.gpuResource().equals(corrected.gpuResource()));
  }

  private int claimableGpus() {
    return corrected.gpuResource().equals(GpuRequest.DRA) ? corrected.gpus() : 0;
  }
}
