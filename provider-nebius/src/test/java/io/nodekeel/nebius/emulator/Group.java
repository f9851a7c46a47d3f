package io.nodekeel.nebius.emulator;

import com.google.common.collect.Iterables;
import com.google.protobuf.Any;
import com.google.protobuf.Timestamp;
import com.google.rpc.Code;
import com.google.rpc.Status;
import io.nodekeel.nebius.internal.wire.common.Operation;
import io.nodekeel.nebius.internal.wire.common.RecurrentResourceEvent;
import io.nodekeel.nebius.internal.wire.common.ResourceEvent;
import io.nodekeel.nebius.internal.wire.common.ResourceMetadata;
import io.nodekeel.nebius.internal.wire.compute.InstanceStatus.InstanceState;
import io.nodekeel.nebius.internal.wire.mk8s.NodeGroup;
import io.nodekeel.nebius.internal.wire.mk8s.NodeGroupAutoscalingSpec;
import io.nodekeel.nebius.internal.wire.mk8s.NodeGroupSpec;
import io.nodekeel.nebius.internal.wire.mk8s.NodeGroupStatus;
import io.nodekeel.nebius.internal.wire.mk8s.Problem;
import io.nodekeel.nebius.internal.wire.mk8s.ProgressData;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A node group, and the controller that keeps it at its target as a Cluster API machine set does.
 */
final class Group {
  private static final Duration OPERATION_TIMEOUT = Duration.ofMinutes(50);

  /** One place in the group. It has no instance if Compute has refused to create one. */
  private static final class Machine {
    Vm vm;
    boolean ready;
    boolean leaving;
  }

  final String id;
  final NodeGroup.Builder stored = NodeGroup.newBuilder();
  int outdatedNodes;
  String image = "computeimage-e00first";

  private final Cloud cloud;
  private final List<Machine> machines = new ArrayList<>();
  private final Map<String, RecurrentResourceEvent.Builder> events = new LinkedHashMap<>();
  private NodeGroupStatus published;
  private Shortage shortage = Shortage.NONE;
  private Operation.Builder operation;
  private int target;
  private int infraVersion = 74;

  Group(Cloud cloud, GroupDefinition definition) {
    this.cloud = cloud;
    id = cloud.newId("mk8snodegroup");
    stored
        .setSpec(HiddenFields.addTo(definition.spec.build(), definition.cloudInit))
        .getMetadataBuilder()
        .setId(id)
        .setName(definition.name)
        .setParentId(NebiusEmulator.CLUSTER_ID)
        .setResourceVersion(1)
        .setCreatedAt(cloud.agenda.timestamp())
        .putAllLabels(definition.labels);
    target = targetOfSpec();
    while (machines.size() < target) {
      Machine machine = new Machine();
      machine.vm = new Vm(cloud, this, stored.getSpec().getTemplate());
      machine.vm.set(InstanceState.RUNNING);
      machine.vm.joined = true;
      machine.ready = true;
      machines.add(machine);
    }
    published = status();
  }

  int target() {
    return target;
  }

  NodeGroup describe() {
    return stored.clone().setStatus(published).build();
  }

  Optional<Operation.Builder> runningOperation() {
    return Optional.ofNullable(operation).filter(last -> !last.hasStatus());
  }

  /** Stores a new spec and labels. A changed template replaces every node. */
  Operation.Builder update(NodeGroupSpec spec, Map<String, String> labels) {
    runningOperation()
        .ifPresent(first -> cloud.groupOperations.finish(first, cloud.errors.aborted()));
    if (!spec.getTemplate().equals(stored.getSpec().getTemplate())) {
      staying().forEach(this::retire);
    }
    boolean counts = !spec.equals(stored.getSpec()) || !cloud.has(Quirk.LABELS_KEEP_THE_VERSION);
    ResourceMetadata.Builder metadata = stored.setSpec(spec).getMetadataBuilder();
    metadata
        .clearLabels()
        .putAllLabels(labels)
        .setResourceVersion(metadata.getResourceVersion() + (counts ? 1 : 0));
    target = targetOfSpec();
    Operation.Builder started = cloud.groupOperations.start(id);
    operation = started;
    cloud.agenda.after(OPERATION_TIMEOUT, () -> cloud.groupOperations.finish(started, stockout()));
    reconcile();
    return started;
  }

  String nodeVersion() {
    return "v1.35.7-nebius-node." + infraVersion;
  }

  /** Moves to the next node version. The rollout waits for {@link #replaceOutdated}. */
  void upgrade() {
    infraVersion++;
    image = cloud.newId("computeimage");
    reconcile();
  }

  void replaceOutdated(int count) {
    staying().stream().filter(this::isOutdated).limit(count).forEach(this::retire);
    reconcile();
  }

  /** What Nebius's own autoscaler might do. */
  void autoscaleTo(int count) {
    target = count;
    target = targetOfSpec();
    reconcile();
  }

  void setShortage(Shortage next) {
    shortage = next;
    for (Machine machine : staying()) {
      if (machine.vm == null) {
        provision(machine);
      } else if (next == Shortage.NONE && machine.vm.is(InstanceState.STARTING)) {
        // Compute goes on looking for hardware until it gives up.
        cloud.after(Delay.CREATE, () -> endStart(machine, Shortage.NONE));
      }
    }
    reconcile();
  }

  /** An instance has stopped or gone without the controller's doing. */
  void lose(Vm vm, boolean replaced) {
    for (Machine machine : staying()) {
      if (vm.equals(machine.vm)) {
        cloud.after(
            Delay.NOTICE_LOSS,
            () -> {
              machine.ready = false;
              if (replaced) {
                cloud.after(Delay.REPLACE, () -> remove(machine));
              }
              reconcile();
            });
      }
    }
  }

  /** Starts an instance again, if it is stopped. */
  void restart(Vm vm) {
    for (Machine machine : staying()) {
      if (vm.equals(machine.vm) && vm.is(InstanceState.STOPPED)) {
        vm.joined = false;
        vm.set(InstanceState.STARTING);
        cloud.after(Delay.CREATE, () -> endStart(machine, Shortage.NONE));
      }
    }
  }

  void reconcile() {
    while (staying().size() > target) {
      retire(victim(staying()));
    }
    while (staying().size() < target) {
      Machine machine = new Machine();
      machines.add(machine);
      provision(machine);
    }
    boolean done =
        machines.size() == target && machines.stream().allMatch(machine -> machine.ready);
    if (operation != null && (done || !cloud.has(Quirk.OPERATIONS_END_LATE))) {
      cloud.groupOperations.finish(operation, Status.getDefaultInstance());
    }
    NodeGroupStatus status = status();
    cloud.after(Delay.STATUS, () -> published = status);
  }

  private int targetOfSpec() {
    NodeGroupAutoscalingSpec bounds = stored.getSpec().getAutoscaling();
    return (int)
        (stored.getSpec().hasAutoscaling()
            ? Math.max(bounds.getMinNodeCount(), Math.min(bounds.getMaxNodeCount(), target))
            : stored.getSpec().getFixedNodeCount());
  }

  private List<Machine> staying() {
    return machines.stream().filter(machine -> !machine.leaving).toList();
  }

  private Machine victim(List<Machine> oldestFirst) {
    return switch (cloud.victimOrder) {
      case UNHEALTHY_FIRST ->
          oldestFirst.stream()
              .filter(machine -> !machine.ready)
              .findFirst()
              .orElse(oldestFirst.get(0));
      case OLDEST -> oldestFirst.get(0);
      case NEWEST -> Iterables.getLast(oldestFirst);
      case RANDOM -> oldestFirst.get(cloud.random.nextInt(oldestFirst.size()));
    };
  }

  private void provision(Machine machine) {
    Shortage met = shortage;
    if (met == Shortage.NONE
        || met == Shortage.STOCKOUT
        || (met == Shortage.QUOTA && cloud.has(Quirk.FAILED_INSTANCES_STAY))) {
      machine.vm = new Vm(cloud, this, stored.getSpec().getTemplate());
      machine.vm.set(InstanceState.STARTING);
      cloud.after(
          met == Shortage.STOCKOUT ? Delay.STOCKOUT : Delay.CREATE, () -> endStart(machine, met));
    } else {
      cloud.after(Delay.CREATE, () -> report(machine, met));
    }
  }

  private void endStart(Machine machine, Shortage met) {
    if (machine.vm.is(InstanceState.STARTING)) {
      machine.vm.set(met == Shortage.NONE ? InstanceState.RUNNING : InstanceState.STOPPED);
      cloud.after(Delay.JOIN, () -> join(machine));
      report(machine, met);
    }
  }

  private boolean isOutdated(Machine machine) {
    return machine.vm != null && !machine.vm.nodeVersion.equals(nodeVersion());
  }

  private Status stockout() {
    return cloud.errors.stockout(stored.getSpec().getTemplate().getResources().getPreset());
  }

  private void join(Machine machine) {
    machine.ready = machine.vm.is(InstanceState.RUNNING) && !machine.leaving;
    machine.vm.joined = machine.ready;
    reconcile();
  }

  private void retire(Machine machine) {
    machine.leaving = true;
    cloud.agenda.after(
        machine.ready ? cloud.lengthOf(Delay.DRAIN) : Duration.ZERO, () -> remove(machine));
  }

  private void remove(Machine machine) {
    machine.leaving = true;
    machine.ready = false;
    boolean exists = machine.vm != null && cloud.vms.containsKey(machine.vm.id);
    if (exists) {
      machine.vm.delete();
    }
    cloud.agenda.after(
        exists ? machine.vm.timeLeft() : Duration.ZERO,
        () -> {
          machines.remove(machine);
          reconcile();
        });
    reconcile();
  }

  private void report(Machine machine, Shortage met) {
    if (!machine.leaving) {
      report(
          met,
          machine.vm == null ? "ComputeInstanceCreationFailed" : "ComputeInstanceOperationFailed");
    }
    reconcile();
  }

  private void report(Shortage met, String code) {
    String quota = Catalog.quotaOf(stored.getSpec().getTemplate().getResources().getPlatform());
    switch (met) {
      case NONE ->
          event(ResourceEvent.Level.WARN, "WaitingForNode")
              .setMessage("no node has this ProviderID yet");
      case STOCKOUT -> failed(code, stockout());
      case QUOTA -> failed(code, cloud.errors.overQuota(quota));
      case PASSING -> failed(code, Errors.bare(Code.UNAVAILABLE, "Compute is restarting"));
      case QUOTA_WITHOUT_EVENT, SILENT -> {}
    }
    if (met == Shortage.QUOTA || met == Shortage.QUOTA_WITHOUT_EVENT) {
      Problem problem =
          Problem.newBuilder()
              .setStage("create")
              .setMessage("Quota " + quota + " is exceeded")
              .build();
      runningOperation()
          .ifPresent(
              running ->
                  running.setProgressData(
                      Any.pack(ProgressData.newBuilder().addProblems(problem).build())));
    }
  }

  private void failed(String code, Status error) {
    event(ResourceEvent.Level.ERROR, code)
        .setError(
            cloud.has(Quirk.EVENTS_HAVE_NO_DETAILS)
                ? error.toBuilder().clearDetails().build()
                : error);
  }

  /** Events of one code are counted, and only the last is kept. */
  private ResourceEvent.Builder event(ResourceEvent.Level level, String code) {
    Timestamp now = cloud.agenda.timestamp();
    RecurrentResourceEvent.Builder event =
        events.computeIfAbsent(
            code, first -> RecurrentResourceEvent.newBuilder().setFirstOccurredAt(now));
    event.setOccurrenceCount(event.getOccurrenceCount() + 1);
    return event.getLastOccurrenceBuilder().setOccurredAt(now).setLevel(level).setCode(code);
  }

  private NodeGroupStatus status() {
    boolean countAll = !cloud.has(Quirk.NODE_COUNT_NEEDS_INSTANCES);
    return NodeGroupStatus.newBuilder()
        .setState(NodeGroupStatus.State.RUNNING)
        .setTargetNodeCount(target)
        .setNodeCount(machines.stream().filter(machine -> countAll || machine.vm != null).count())
        .setReadyNodeCount(machines.stream().filter(machine -> machine.ready).count())
        .setVersion(nodeVersion())
        .setOutdatedNodeCount(outdatedNodes + machines.stream().filter(this::isOutdated).count())
        .addAllEvents(events.values().stream().map(RecurrentResourceEvent.Builder::build).toList())
        .build();
  }
}
