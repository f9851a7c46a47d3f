package io.nodekeel.simulator.internal.faults.world;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.Resize;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The service behind one group of the {@link ModelCloud}. It checks a request's from-size when it
 * takes it, and remembers keys. Like the real ones, it knows nothing of our bounds.
 */
final class ModelGroup {
  static final ImmutableSet<Fault> DISTURBANCES =
      Sets.immutableEnumSet(Fault.STALE_LISTING, Fault.PARTIAL_LISTING, Fault.LATE_EFFECT);

  private static final CloudError NO_CAPACITY =
      new CloudError(CloudError.Kind.OUT_OF_CAPACITY, "no machines");

  record Listing(int target, List<Instance> instances) {}

  private final Pool pool;
  private final SimulationContext context;
  private final NodeShape shape;
  private final ModelInstances instances;
  private final Set<String> keysTaken = new HashSet<>();
  private final Set<String> keysDone = new HashSet<>();
  private final Set<Fault> disturbances = EnumSet.noneOf(Fault.class);
  private @Nullable Listing frozen;

  ModelGroup(Pool pool, SimulationContext context) {
    this.pool = pool;
    this.context = context;
    shape =
        NodeShape.builder(Resources.ofMib(12_000L * pool.gpus(), 100_000L * pool.gpus()))
            .gpus(pool.gpus())
            .label(NodeLabels.ZONE, pool.zone())
            .label(NodeLabels.NODE_GROUP, pool.id())
            .label(NodeLabels.GPU_MODEL, "X" + pool.gpus())
            .build();
    instances = new ModelInstances(pool, context, NO_CAPACITY);
  }

  Pool pool() {
    return pool;
  }

  NodeShape shape() {
    return shape;
  }

  Cloud.GroupSnapshot snapshot() {
    return instances.snapshot();
  }

  ModelInstances instances() {
    return instances;
  }

  void disturb(Fault fault) {
    disturbances.add(fault);
    if (fault == Fault.STALE_LISTING && frozen == null) {
      frozen = new Listing(target(), instances.list());
    }
  }

  void calm() {
    disturbances.clear();
    frozen = null;
  }

  /** Empty if a page fails. */
  Optional<Listing> list() {
    return disturbances.contains(Fault.PARTIAL_LISTING)
        ? Optional.empty()
        : Optional.of(frozen != null ? frozen : new Listing(target(), instances.list()));
  }

  void grow(Resize request) throws CloudException {
    if (isRepeat(request)) {
      return;
    } else if (instances.supply() == Cloud.Supply.NO_QUOTA) {
      throw new CloudException(CloudError.Kind.QUOTA, "no quota");
    }
    operate(request.key(), () -> instances.add(request.to() - request.from(), request.atomic()));
  }

  void withdraw(Resize request) throws CloudException {
    if (isRepeat(request)) {
      return;
    } else if (request.to() < snapshot().instances().size()) {
      throw new CloudException(CloudError.Kind.CONFLICT, "the instances exist");
    }
    instances.setTarget(request.to());
  }

  void delete(Deletion request) throws CloudException {
    if (!isDone(request.key())) {
      operate(request.key(), () -> request.providerIds().forEach(instances::delete));
    }
  }

  private boolean isRepeat(Resize request) throws CloudException {
    if (isDone(request.key()) || target() == request.to()) {
      return true;
    } else if (target() != request.from()) {
      throw new CloudException(CloudError.Kind.CONFLICT, "the target is " + target());
    }
    return false;
  }

  private boolean isDone(String key) throws CloudException {
    if (keysTaken.contains(key) && !keysDone.contains(key)) {
      throw stillRunning();
    }
    return keysDone.contains(key);
  }

  private void operate(String key, Runnable effect) throws CloudException {
    keysTaken.add(key);
    Runnable finish =
        () -> {
          effect.run();
          keysDone.add(key);
        };
    if (disturbances.contains(Fault.LATE_EFFECT)) {
      context.after(context.random().seconds(8, 25), finish);
      throw stillRunning();
    }
    finish.run();
  }

  private int target() {
    return snapshot().target();
  }

  private static CloudException stillRunning() {
    return new CloudException(CloudError.Kind.TRANSIENT, "the operation is still running");
  }
}
