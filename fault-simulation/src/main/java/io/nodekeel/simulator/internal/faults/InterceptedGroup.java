package io.nodekeel.simulator.internal.faults;

import com.google.common.collect.Collections2;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.simulator.internal.faults.check.Checker;
import io.nodekeel.simulator.internal.faults.check.ReplicaKnowledge;
import io.nodekeel.simulator.internal.faults.check.ReplicaTask;
import io.nodekeel.simulator.internal.faults.world.ModelNode;
import io.nodekeel.simulator.internal.faults.world.Pool;
import java.util.Map;

/**
 * A provider's group behind a {@link CallInterceptor}. Reports each call to the checker as it takes
 * effect.
 */
record InterceptedGroup(
    NodeGroup group, Pool pool, CallInterceptor interceptor, Replicas replicas, Checker checker)
    implements NodeGroup {

  @Override
  public String id() {
    return group.id();
  }

  @Override
  public GroupState refresh() throws CloudException {
    ReplicaKnowledge knowledge = interceptor.replica().knowledge();
    knowledge.readFailed(pool);
    GroupState state = interceptor.cloudRead("read group " + id(), () -> reachable().refresh());
    checker.read(knowledge, pool, state);
    return state;
  }

  @Override
  public void advance() throws CloudException {
    advance(NodeGroup::advance);
  }

  @Override
  public void advanceWithoutShrinking() throws CloudException {
    advance(NodeGroup::advanceWithoutShrinking);
  }

  @Override
  public void grow(Resize request) throws CloudException {
    Resize seeded = seeded(request);
    resize("grow ", seeded, handle -> handle.grow(seeded));
  }

  @Override
  public void withdraw(Resize request) throws CloudException {
    Resize seeded = seeded(request);
    resize("withdraw ", seeded, handle -> handle.withdraw(seeded));
  }

  @Override
  public Map<String, CloudError> delete(Deletion request) throws CloudException {
    Deletion plain = Deletion.of(request.providerIds(), replicas.seeded(request.key()));
    Deletion seeded = request.mayGoBelowMinimum() ? plain.belowMinimum() : plain;
    ReplicaTask task = interceptor.replica().task();
    Map<String, CloudError> refused =
        interceptor.cloudChange(
            "delete " + Collections2.transform(request.providerIds(), ModelNode::nameOf),
            () -> {
              NodeGroup handle = reachable();
              checker.sent(pool, seeded, task);
              return handle.delete(seeded);
            });
    task.by().acknowledged(pool);
    return refused;
  }

  private interface Step {
    void take(NodeGroup handle) throws CloudException;
  }

  /** Marks the group as unread first, because the engine does not refresh it if this step fails. */
  private void advance(Step step) throws CloudException {
    interceptor.replica().knowledge().readFailed(pool);
    interceptor.cloudRead(
        "advance group " + id(),
        () -> {
          step.take(reachable());
          return true;
        });
  }

  private void resize(String verb, Resize request, Step step) throws CloudException {
    ReplicaTask task = interceptor.replica().task();
    task.by().asked(pool, request.to());
    interceptor.cloudChange(
        verb + id() + " " + request + ", key " + request.key().substring(0, 4),
        () -> {
          NodeGroup handle = reachable();
          checker.sent(pool, request, task);
          step.take(handle);
          return true;
        });
    task.by().acknowledged(pool);
  }

  private Resize seeded(Resize request) {
    Resize seeded = Resize.of(request.from(), request.to(), replicas.seeded(request.key()));
    return request.atomic() ? seeded.atomically() : seeded;
  }

  private NodeGroup reachable() throws CloudException {
    if (!replicas.isReachable(pool)) {
      throw new CloudException(CloudError.Kind.TRANSIENT, "the group does not answer");
    }
    return group;
  }
}
