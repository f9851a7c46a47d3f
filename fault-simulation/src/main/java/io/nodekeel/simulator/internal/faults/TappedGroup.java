package io.nodekeel.simulator.internal.faults;

import com.google.common.collect.Collections2;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.simulator.internal.faults.check.Briefing;
import io.nodekeel.simulator.internal.faults.check.Checker;
import io.nodekeel.simulator.internal.faults.check.Errand;
import io.nodekeel.simulator.internal.faults.world.Host;
import io.nodekeel.simulator.internal.faults.world.Pool;
import java.util.Map;

/** A provider's group at the end of a {@link Line}. The checker hears of each call as it lands. */
record TappedGroup(NodeGroup group, Pool pool, Line line, Replicas replicas, Checker checker)
    implements NodeGroup {

  @Override
  public String id() {
    return group.id();
  }

  @Override
  public GroupState refresh() throws CloudException {
    Briefing briefing = line.replica().briefing();
    briefing.readFailed(pool);
    GroupState state = line.cloudRead("read group " + id(), () -> reachable().refresh());
    checker.read(briefing, pool, state);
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
    Deletion seeded = Deletion.of(request.providerIds(), replicas.seeded(request.key()));
    Errand errand = line.replica().errand();
    Map<String, CloudError> refused =
        line.cloudChange(
            "delete " + Collections2.transform(request.providerIds(), Host::nameOf),
            () -> {
              NodeGroup handle = reachable();
              checker.sent(pool, seeded, errand);
              return handle.delete(seeded);
            });
    errand.by().acknowledged(pool);
    return refused;
  }

  private interface Step {
    void take(NodeGroup handle) throws CloudException;
  }

  /** A failure here keeps the group from being read. */
  private void advance(Step step) throws CloudException {
    line.replica().briefing().readFailed(pool);
    line.cloudRead(
        "advance group " + id(),
        () -> {
          step.take(reachable());
          return true;
        });
  }

  private void resize(String verb, Resize request, Step step) throws CloudException {
    Errand errand = line.replica().errand();
    errand.by().asked(pool, request.to());
    line.cloudChange(
        verb + id() + " " + request + ", key " + request.key().substring(0, 4),
        () -> {
          NodeGroup handle = reachable();
          checker.sent(pool, request, errand);
          step.take(handle);
          return true;
        });
    errand.by().acknowledged(pool);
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
