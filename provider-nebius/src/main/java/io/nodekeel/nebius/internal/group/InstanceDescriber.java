package io.nodekeel.nebius.internal.group;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.ConditionRule;
import io.nodekeel.api.provider.GroupState.GrowthFailure;
import io.nodekeel.api.provider.Instance;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Tells the engine about each instance of one group. Not thread-safe. */
final class InstanceDescriber {
  /**
   * The conditions that Nebius sets on nodes. The GPU and runtime checks have been seen to fail on
   * a node that has just joined, so those are given time to pass. Scheduled maintenance is a notice
   * instead, since its condition can come days ahead.
   */
  static final ImmutableList<ConditionRule> REPAIR_CONDITIONS =
      ImmutableList.of(
          ConditionRule.of("NebiusGPUError", "True", Duration.ofMinutes(5)),
          ConditionRule.of("NebiusBootDiskIOError", "True", Duration.ofMinutes(1)),
          ConditionRule.of("NebiusContainerRuntimeError", "True", Duration.ofMinutes(10)));

  /** Nebius drains a node this long before its maintenance, whatever protects its pods. */
  private static final Duration MAINTENANCE_DRAIN = Duration.ofHours(1);

  private final MaintenanceEvents maintenance;
  private final DriftDetector drift = new DriftDetector();

  /** Compute shows a preempted instance just as it does one that never found hardware. */
  private final Set<String> seenRunning = new HashSet<>();

  InstanceDescriber(MaintenanceEvents maintenance) {
    this.maintenance = maintenance;
  }

  /**
   * Describes each of the group's instances.
   *
   * @param going those that a removal is taking out of the target
   * @param event the group's latest failure to make an instance
   */
  List<Instance> describe(
      GroupResource group, List<Vm> vms, Set<String> going, Optional<GrowthFailure> event)
      throws CloudException {
    seenRunning.retainAll(vms.stream().map(Vm::id).collect(toImmutableSet()));
    vms.stream().filter(Vm::isRunning).map(Vm::id).forEach(seenRunning::add);
    Map<String, String> outdated = drift.causes(group, vms);
    List<Instance> instances = new ArrayList<>();
    for (Vm listed : vms) {
      Vm vm = going.contains(listed.id()) ? listed.deleting() : listed;
      Instance instance = Instance.of(Vm.providerId(vm.id()), vm.state());
      if (vm.state() == Instance.State.STOPPED) {
        instance = withCauseOfStop(instance, vm, event);
      }
      Optional<Instant> deadline = vm.isRunning() ? maintenance.deadlineOf(vm) : Optional.empty();
      if (deadline.isPresent()) {
        instance = instance.withNotice(deadline.get().minus(MAINTENANCE_DRAIN), "host maintenance");
      }
      String cause = outdated.get(vm.id());
      if (cause != null && vm.isLive()) {
        instance = instance.withDrift(cause);
      }
      instances.add(vm.reserved() ? instance.asReserved() : instance);
    }
    return instances;
  }

  private Instance withCauseOfStop(Instance instance, Vm vm, Optional<GrowthFailure> event) {
    Optional<CloudError> failedStart =
        seenRunning.contains(vm.id()) ? Optional.empty() : GrowthFailures.ofStart(vm, event);
    if (failedStart.isPresent()) {
      return instance.withError(failedStart.get());
    } else if (vm.broken()) {
      return instance.withError(
          new CloudError(CloudError.Kind.INVALID, vm.id() + " is in the state ERROR"));
    }
    return vm.preemptible()
        ? instance
            .asPreempted()
            .withError(new CloudError(CloudError.Kind.OUT_OF_CAPACITY, vm.id() + " was preempted"))
        : instance;
  }
}
