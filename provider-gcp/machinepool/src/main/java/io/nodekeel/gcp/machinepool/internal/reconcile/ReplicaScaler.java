package io.nodekeel.gcp.machinepool.internal.reconcile;

import com.google.cloud.compute.v1.InstanceGroupManager;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.gcp.internal.api.Member;
import io.nodekeel.gcp.machinepool.internal.BlockedException;
import io.nodekeel.gcp.machinepool.internal.cloud.PoolGroup;
import io.nodekeel.gcp.machinepool.internal.cluster.Drainer;
import io.nodekeel.gcp.machinepool.internal.cluster.Kubeconfigs;
import io.nodekeel.gcp.machinepool.internal.cluster.Owners;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Holds a group at its MachinePool's {@code replicas}, or copies its size there if it is
 * autoscaled.
 *
 * @param outdated whether a VM was made from an earlier spec
 */
record ReplicaScaler(
    Services services,
    Owners owners,
    PoolGroup group,
    Predicate<Member> outdated,
    ReconcileProgress progress) {
  /** {@code template} is the one for new VMs; without it none is added. */
  void resize(InstanceGroupManager current, List<Member> listed, Optional<String> template)
      throws CloudException, BlockedException {
    int size = current.getTargetSize();
    List<Member> staying = listed.stream().filter(member -> !member.isLeaving()).toList();
    if (owners.isAutoscaled()) {
      if (size != owners.replicas()) {
        services.kubernetes().setReplicas(owners.machinePool(), size);
      }
      shrink(staying, 0);
    } else if (!current.getStatus().getAutoscaler().isEmpty()) {
      throw new BlockedException(
          "AutoscalerAttached",
          "a Compute Engine autoscaler sets the size; annotate the MachinePool with cluster.x-k8s.io/replicas-managed-by");
    } else if (size != staying.size()) {
      progress.markBusy(); // The group changed between the two readings.
    } else {
      if (size < owners.replicas() && template.isPresent()) {
        progress.markBusy();
        // These are separate steps, so that growth does not wait for the workload cluster, and
        // untainting does not wait for the cloud.
        progress.attemptForGroup(
            () ->
                group.add(
                    owners.replicas() - size,
                    listed,
                    owners.machinePool().getMetadata().getGeneration()));
      }
      if (size <= owners.replicas() && template.isPresent()) {
        progress.attemptForGroup(() -> removeStalled(staying, template.get()));
      }
      shrink(staying, Math.max(0, size - owners.replicas()));
    }
  }

  /**
   * Compute retries a VM that it cannot make with the template that the attempts began with, whose
   * join token expires during a stockout. The next pass adds such VMs again.
   */
  private void removeStalled(List<Member> staying, String template) throws CloudException {
    List<Member> stalled =
        staying.stream()
            .filter(
                member ->
                    member.error().isPresent()
                        && !member.template().isEmpty()
                        && !member.template().equals(template))
            .toList();
    if (!stalled.isEmpty()) {
      progress.markBusy();
      group.remove(stalled);
    }
  }

  /**
   * The condition is stored before any node is tainted, so a later pass knows to look for taints.
   */
  private void shrink(List<Member> staying, int count) throws CloudException, BlockedException {
    Conditions conditions = progress.conditions();
    boolean announced = conditions.wasTrue(Conditions.SHRINKING);
    List<Member> unfulfilled = staying.stream().filter(Member::isUnfulfilled).limit(count).toList();
    if (count > 0) {
      progress.markBusy();
      conditions.set(Conditions.SHRINKING, true, "Draining", "VMs to drain and delete: " + count);
    }
    boolean inDoubt = false;
    if (!unfulfilled.isEmpty()) {
      group.remove(unfulfilled);
    } else if (announced && !staying.stream().allMatch(Member::isUnfulfilled)) {
      inDoubt = drain(staying, count);
    }
    if (count == 0 && inDoubt) {
      conditions.set(
          Conditions.SHRINKING,
          true,
          "DeletionInDoubt",
          "a node stays tainted while its VM may still be deleted");
    } else if (count == 0) {
      conditions.set(Conditions.SHRINKING, false, "NotShrinking", "");
    }
  }

  /** Returns whether an earlier deletion may still land. */
  private boolean drain(List<Member> staying, int count) throws CloudException, BlockedException {
    String kubeconfig =
        services
            .kubernetes()
            .secret(
                owners.namespace(),
                owners.clusterName() + "-kubeconfig",
                "value",
                "WaitingForKubeconfig");
    try (Drainer drainer =
        new Drainer(Kubeconfigs.read(kubeconfig), services.clock(), services.leadership())) {
      Drainer.Result result = drainer.drain(staying, count, outdated);
      group.remove(result.empty());
      return result.inDoubt();
    }
  }
}
