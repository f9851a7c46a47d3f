package io.nodekeel.engine;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.Resize;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A group whose every fault a test stages by hand. Growth raises the target and creates nothing.
 */
final class FakeGroup implements NodeGroup {
  /** Something that happens inside a call. */
  interface Hook {
    void run() throws CloudException;
  }

  final NodeShape shape;
  final Map<String, Instance> instances = new LinkedHashMap<>();
  final List<Resize> resizes = new CopyOnWriteArrayList<>();
  final List<Deletion> deletions = new CopyOnWriteArrayList<>();
  final Map<String, CloudError> undeletable = new HashMap<>();
  int target;

  /** Whether a repeated request is accepted without effect, whatever the target is by then. */
  boolean acknowledgesRepeats;

  int advances;
  volatile Hook onRefresh = () -> {};
  volatile Hook beforeChange = () -> {};
  volatile Hook afterChange = () -> {};

  private final String id;
  private final World world;
  private final List<UnaryOperator<GroupState.Builder>> traits = new CopyOnWriteArrayList<>();
  private int min;
  private int max = 10;
  private boolean hasTemplate = true;
  private int serial;

  FakeGroup(String id, NodeShape shape, World world) {
    this.id = id;
    this.shape = shape;
    this.world = world;
  }

  static Hook failing(CloudError.Kind kind) {
    return () -> {
      throw new CloudException(kind, "staged");
    };
  }

  static Hook failingOnce(CloudError.Kind kind) {
    AtomicBoolean failed = new AtomicBoolean();
    return () -> {
      if (!failed.getAndSet(true)) {
        failing(kind).run();
      }
    };
  }

  FakeGroup bounds(int newMin, int newMax) {
    min = newMin;
    max = newMax;
    return this;
  }

  FakeGroup price(double price) {
    return with(state -> state.pricePerHour(price));
  }

  FakeGroup withoutTemplate() {
    hasTemplate = false;
    return this;
  }

  FakeGroup with(UnaryOperator<GroupState.Builder> trait) {
    traits.add(trait);
    return this;
  }

  /** Creates a running instance, raising the target unless it has room for one. */
  String addInstance() {
    String name = id + "-" + ++serial;
    instances.put(name, Instance.of(name, Instance.State.RUNNING));
    target = Math.max(target, instances.size());
    return name;
  }

  String addNode(Pod.Builder... pods) {
    String name = addInstance();
    register(name, pods);
    return name;
  }

  /** Adds an empty node that differs from the template. */
  String addNode(NodeShape real) {
    String name = addNode();
    world.cluster.edit(name, node -> node.shape(real));
    return name;
  }

  void register(String name, Pod.Builder... pods) {
    world.cluster.nodes.put(
        name,
        Node.builder(name, name, shape.toBuilder().label(NodeLabels.HOSTNAME, name).build())
            .createdAt(world.now)
            .pods(Stream.of(pods).map(Pod.Builder::build).toList())
            .build());
  }

  @Override
  public String id() {
    return id;
  }

  @Override
  public void advance() {
    advances++;
  }

  @Override
  public GroupState refresh() throws CloudException {
    onRefresh.run();
    GroupState.Builder state =
        GroupState.builder(min, max).targetSize(target).instances(instances.values());
    for (UnaryOperator<GroupState.Builder> trait : traits) {
      state = trait.apply(state);
    }
    return (hasTemplate ? state.template(shape) : state).build();
  }

  @Override
  public void grow(Resize request) throws CloudException {
    boolean repeated = resizes.contains(request);
    resizes.add(request);
    if (repeated && acknowledgesRepeats) {
      return;
    }
    beforeChange.run();
    if (target != request.from() && target != request.to()) {
      throw new CloudException(CloudError.Kind.CONFLICT, "the target is " + target);
    }
    target = request.to();
    afterChange.run();
  }

  @Override
  public void withdraw(Resize request) throws CloudException {
    if (request.to() < instances.size()) {
      world.harm.add("withdrawal " + request + " would cost an instance");
    }
    grow(request);
  }

  @Override
  public Map<String, CloudError> delete(Deletion request) throws CloudException {
    deletions.add(request);
    beforeChange.run();
    for (String name : Sets.difference(request.providerIds(), undeletable.keySet())) {
      target -= instances.remove(name) == null ? 0 : 1;
      Node node = world.cluster.nodes.remove(name);
      if (node != null
          && (!node.shape().taints().contains(Taint.REMOVING)
              || node.pods().stream()
                  .anyMatch(
                      pod ->
                          pod.mobility() != Pod.Mobility.NODE_BOUND
                              && (node.ready() || pod.mobility() != Pod.Mobility.TERMINATING)))) {
        world.harm.add(name + " was deleted while in use");
      }
    }
    afterChange.run();
    return Maps.filterKeys(undeletable, request.providerIds()::contains);
  }
}
