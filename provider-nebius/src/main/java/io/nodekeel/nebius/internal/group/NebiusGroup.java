package io.nodekeel.nebius.internal.group;

import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.GroupState.GrowthFailure;
import io.nodekeel.api.provider.GroupState.Trait;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.nebius.internal.group.GroupOptIn.Role;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One Managed Kubernetes node group. Its calls come one at a time, from any thread. */
final class NebiusGroup implements NodeGroup {
  private static final Logger LOG = LoggerFactory.getLogger(NebiusGroup.class);
  private static final String REMOVING = "nodes are being removed from it";

  private final String id;
  private final Services services;
  private final GroupEditor editor;
  private final NodeRemover remover;
  private final ResizeLog resizes;
  private final InstanceDescriber describer;

  NebiusGroup(String id, Services services) {
    this.id = id;
    this.services = services;
    editor = new GroupEditor(id, services.api(), services.cache(), services.context().clock());
    remover = new NodeRemover(id, services, editor);
    resizes = new ResizeLog(services.context().stateStore(), id);
    describer = new InstanceDescriber(services.maintenance());
  }

  @Override
  public String id() {
    return id;
  }

  @Override
  public synchronized GroupState refresh() throws CloudException {
    ClusterCache.Snapshot snapshot = services.cache().currentOrLast();
    editor.followOperation(
        /* growing= */ groupIn(snapshot).count() > snapshot.vmsByGroup().get(id).size());
    // An operation that has failed calls for a new read.
    snapshot = services.cache().currentOrLast();
    GroupResource group = groupIn(snapshot);
    GroupOptIn optIn = enrolmentOf(group);
    if (optIn.role() == Role.UNUSABLE) {
      throw notOurs(group, optIn);
    }
    List<Vm> vms = services.cache().vmsOf(id, snapshot);
    Optional<Removal> removal = remover.underWay();
    Optional<GrowthFailure> event = GrowthFailures.inEvents(group);
    // A group that was just opted out keeps its size until the engine drops it.
    Bounds bounds =
        optIn.role() == Role.IGNORED ? new Bounds(group.count(), group.count()) : optIn.bounds();
    GroupState.Builder state =
        GroupState.builder(bounds.min(), bounds.max())
            .targetSize(removal.map(one -> one.target(group.count())).orElse(group.count()))
            .instances(describer.describe(group, vms, remover.going(group, vms, removal), event))
            .repairConditions(InstanceDescriber.REPAIR_CONDITIONS)
            .observedAt(snapshot.listedAt());
    describeOffer(group, vms, state);
    GrowthFailures.latest(Stream.concat(event.stream(), editor.operationFailure().stream()))
        .ifPresent(failure -> state.growthFailure(failure.occurredAt(), failure.error()));
    Optional<String> leaving =
        optIn.role() == Role.MANAGED || optIn.role() == Role.TO_ADOPT
            ? Optional.empty()
            : Optional.of("it is leaving Nodekeel's care");
    Optional<String> busy =
        editor.blockingOperation().map(operation -> "Nebius is busy with operation " + operation);
    Optional<String> obstacle = services.offers().obstacle(group.template());
    leaving
        .or(() -> busy)
        .or(() -> removal.filter(one -> !one.lowered()).map(one -> REMOVING))
        .or(() -> obstacle)
        .ifPresent(state::growthPause);
    remover
        .hindrance(group, vms, removal)
        .or(() -> leaving)
        .or(() -> remover.isExtendable(group, vms, removal) ? Optional.empty() : busy)
        .ifPresent(state::shrinkPause);
    return state.build();
  }

  @Override
  public void advance() throws CloudException {
    advance(/* held= */ false);
  }

  @Override
  public void advanceWithoutShrinking() throws CloudException {
    advance(/* held= */ true);
  }

  private synchronized void advance(boolean held) throws CloudException {
    GroupResource group = groupIn(services.cache().currentOrLast());
    Role role = enrolmentOf(group).role();
    if (role == Role.IGNORED || role == Role.UNUSABLE) {
      return;
    }
    try {
      remover.advance(/* mayLower= */ !held || !settingsOf(group).strict());
      if (role != Role.MANAGED && remover.underWay().isEmpty()) {
        adoptOrHandBack();
      }
    } catch (CloudException e) {
      // Throwing would keep the group from being read, which shows what it is waiting for.
      if (e.error().kind() != CloudError.Kind.CONFLICT) {
        throw e;
      }
      LOG.info("Node group {} is busy; trying again at the next reading: {}", id, e.getMessage());
    }
  }

  @Override
  public synchronized void grow(Resize request) throws CloudException {
    GroupResource group = readForChange();
    int max = enrolmentOf(group).bounds().max();
    if (request.to() < request.from() || request.to() > max) {
      throw new CloudException(
          CloudError.Kind.INVALID, group + " cannot grow " + request + "; its maximum is " + max);
    }
    if (remover.underWay().filter(removal -> !removal.lowered()).isPresent()) {
      throw new CloudException(CloudError.Kind.CONFLICT, group + " cannot grow while " + REMOVING);
    }
    if (isDue(request, group)) {
      resizes.beforeSending(request, group);
      editor.resize(group, request.to(), request.key());
    }
  }

  @Override
  public synchronized void withdraw(Resize request) throws CloudException {
    Map<String, Vm> currentInstances = remover.currentInstances(List.of());
    GroupResource group = readForChange();
    int min = enrolmentOf(group).bounds().min();
    if (request.to() > request.from() || request.to() < min) {
      throw new CloudException(
          CloudError.Kind.INVALID,
          group + " cannot withdraw " + request + "; its minimum is " + min);
    }
    try {
      if (isDue(request, group)) {
        resizes.beforeSending(request, group);
        remover.withdraw(group, currentInstances, request);
      }
    } catch (CloudException e) {
      Optional<String> operation = editor.blockingOperation();
      throw e.error().kind() == CloudError.Kind.CONFLICT && operation.isPresent()
          ? heldBy(operation.get(), group, e)
          : e;
    }
  }

  @Override
  public synchronized Map<String, CloudError> delete(Deletion request) throws CloudException {
    Map<String, CloudError> refused = new LinkedHashMap<>();
    List<String> ids = new ArrayList<>();
    for (String providerId : request.providerIds()) {
      Vm.idIn(providerId)
          .ifPresentOrElse(
              ids::add,
              () ->
                  refused.put(
                      providerId,
                      new CloudError(
                          CloudError.Kind.INVALID, providerId + " is not a Nebius instance")));
    }
    Map<String, Vm> currentInstances = remover.currentInstances(ids);
    GroupResource group = readForChange();
    int min = request.mayGoBelowMinimum() ? 0 : enrolmentOf(group).bounds().min();
    remover
        .delete(group, currentInstances, ids, min, request.key())
        .forEach((instanceId, error) -> refused.put(Vm.providerId(instanceId), error));
    return refused;
  }

  @Override
  public String toString() {
    return "Nebius node group " + id;
  }

  /** Adopts the group or hands it back, if a new read still calls for that. */
  private void adoptOrHandBack() throws CloudException {
    GroupResource group = editor.read();
    GroupOptIn optIn = enrolmentOf(editor.corrected(group));
    if (optIn.role() == Role.TO_ADOPT) {
      adopt(group);
    } else if (optIn.role() == Role.TO_HAND_BACK) {
      editor.handBack(group, optIn.bounds());
    }
  }

  /** The status may lag Nebius's autoscaler, and a count below the instances would remove some. */
  private void adopt(GroupResource group) throws CloudException {
    long existing =
        remover.currentInstances(List.of()).values().stream().filter(Vm::isLive).count();
    editor.adopt(group, Math.max(group.count(), (int) existing));
  }

  /** A new read of a group that is ours to change, adopted first if need be. */
  private GroupResource readForChange() throws CloudException {
    GroupResource group = editor.read();
    if (enrolmentOf(editor.corrected(group)).role() == Role.TO_ADOPT) {
      adopt(group);
      group = editor.read();
    }
    GroupOptIn optIn = enrolmentOf(group);
    if (optIn.role() != Role.MANAGED) {
      throw notOurs(group, optIn);
    }
    return group;
  }

  /** False if the change has been made already. */
  private boolean isDue(Resize request, GroupResource group) throws CloudException {
    int count = editor.corrected(group).count();
    if (count != request.to() && (count != request.from() || count != group.count())) {
      throw new CloudException(
          CloudError.Kind.CONFLICT,
          count == request.from()
              ? group + " has yet to store the last change"
              : "the count of " + group + " is " + count + ", not " + request.from());
    }
    return count != request.to();
  }

  private GroupResource groupIn(ClusterCache.Snapshot snapshot) throws CloudException {
    GroupResource group = snapshot.groups().get(id);
    if (group == null) {
      throw new CloudException(CloudError.Kind.NOT_FOUND, "node group " + id + " no longer exists");
    }
    return editor.corrected(group);
  }

  /**
   * The engine takes a conflict for a passing one. This one lasts as long as the shortage that
   * keeps the operation open, and costs money, so it is given as an error that the engine reports.
   */
  private CloudException heldBy(String operation, GroupResource group, CloudException cause)
      throws CloudException {
    String cost =
        priceOf(group)
            .map(price -> String.format(Locale.ROOT, ", at %.2f an hour each", price))
            .orElse("");
    return new CloudException(
        CloudError.Kind.OUT_OF_CAPACITY,
        "Nebius refuses a lower count while operation %s waits for machines; idle nodes may stay until it ends%s"
            .formatted(operation, cost),
        cause);
  }

  private void describeOffer(GroupResource group, List<Vm> vms, GroupState.Builder state)
      throws CloudException {
    Set<Trait> traits = EnumSet.of(Trait.BEST_EFFORT_DELETION, Trait.BEST_EFFORT_WITHDRAWAL);
    if (settingsOf(group).strict()) {
      traits.add(Trait.STRICT_SHRINKING);
    }
    state.traits(traits);
    services.offers().describe(id, group.template(), vms.stream().anyMatch(Vm::reserved), state);
    priceOf(group).ifPresent(state::pricePerHour);
  }

  private Optional<Double> priceOf(GroupResource group) throws CloudException {
    Optional<Double> given = settingsOf(group).pricePerHour();
    return given.isPresent() ? given : services.offers().pricePerHour(group.template());
  }

  private GroupSettings settingsOf(GroupResource group) {
    return GroupSettings.of(group, services.context().settings());
  }

  private GroupOptIn enrolmentOf(GroupResource group) {
    return GroupOptIn.of(group, settingsOf(group));
  }

  private static CloudException notOurs(GroupResource group, GroupOptIn optIn) {
    return optIn.role() == Role.UNUSABLE
        ? new CloudException(
            CloudError.Kind.INVALID, group + " cannot be managed: " + optIn.problem())
        : new CloudException(CloudError.Kind.CONFLICT, group + " is not in Nodekeel's care");
  }
}
