package io.nodekeel.gcp.machinepool.internal.reconcile;

import static com.google.common.base.Strings.nullToEmpty;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableSet;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.gcp.internal.api.ComputeApi;
import io.nodekeel.gcp.internal.api.GroupName;
import io.nodekeel.gcp.machinepool.GcpMachinePool;
import io.nodekeel.gcp.machinepool.GcpMachinePoolStatus;
import io.nodekeel.gcp.machinepool.internal.BlockedException;
import io.nodekeel.gcp.machinepool.internal.OptionalFields;
import io.nodekeel.gcp.machinepool.internal.cloud.PoolOwnership;
import io.nodekeel.gcp.machinepool.internal.cluster.ManagementCluster;
import io.nodekeel.gcp.machinepool.internal.cluster.Owners;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** One reconciliation of one pool: its owners, its finalizer and its status. */
final class Reconciliation {
  static final String FINALIZER = "nodekeel.io/gcp-machine-pool";
  private static final String UPSTREAM_FINALIZER = "gcpmachinepool.infrastructure.cluster.x-k8s.io";

  private final Services services;
  private final ManagementCluster kubernetes;
  private final GcpMachinePoolStatus stored;
  private final GcpMachinePoolStatus status = new GcpMachinePoolStatus();
  private final Conditions conditions;
  private GcpMachinePool pool;

  Reconciliation(Services services, GcpMachinePool pool) {
    this.services = services;
    this.pool = pool;
    kubernetes = services.kubernetes();
    stored = requireNonNullElse(pool.getStatus(), new GcpMachinePoolStatus());
    conditions = new Conditions(stored.conditions, services.clock());
    status.ready = Boolean.TRUE.equals(stored.ready);
    status.replicas = stored.replicas;
    status.managedInstanceGroup = stored.managedInstanceGroup;
  }

  /** A pool that has lost its label still gets its VMs deleted with it. */
  static boolean concerns(GcpMachinePool pool) {
    return pool.isMarkedForDeletion()
        ? pool.hasFinalizer(FINALIZER)
        : "true".equals(pool.getMetadata().getLabels().get(GcpMachinePool.MANAGED_LABEL));
  }

  ReconcileProgress.Outcome run() {
    Optional<GenericKubernetesResource> machinePool = kubernetes.machinePoolOf(pool);
    Optional<GenericKubernetesResource> cluster = kubernetes.clusterOf(pool, machinePool);
    boolean paused =
        pool.getMetadata().getAnnotations().containsKey("cluster.x-k8s.io/paused")
            || cluster
                .filter(found -> Boolean.TRUE.equals(found.get("spec", "paused")))
                .isPresent();
    conditions.set(Conditions.PAUSED, paused, paused ? "Paused" : "NotPaused", "");
    ReconcileProgress.Outcome outcome = ReconcileProgress.Outcome.SETTLED;
    try {
      if (!paused && pool.isMarkedForDeletion()) {
        delete(cluster.flatMap(kubernetes::gcpClusterOf));
        return outcome;
      } else if (!paused) {
        outcome = provision(ownersOf(machinePool, cluster));
      }
    } catch (BlockedException e) {
      conditions.set(Conditions.GROUP, false, e.reason(), nullToEmpty(e.getMessage()));
    } catch (CloudException e) {
      outcome = ReconcileProgress.Outcome.FAILED;
      String reason =
          pool.isMarkedForDeletion()
              ? "ManagedInstanceGroupDeletionInProgress"
              : "ManagedInstanceGroupProvisionFailed";
      conditions.set(Conditions.GROUP, false, reason, e.error().message());
    }
    saveStatus(paused);
    return outcome;
  }

  private Owners ownersOf(
      Optional<GenericKubernetesResource> machinePool, Optional<GenericKubernetesResource> cluster)
      throws BlockedException {
    GenericKubernetesResource owner =
        machinePool.orElseThrow(
            () -> new BlockedException("WaitingForOwners", "no MachinePool owns this pool"));
    GenericKubernetesResource found =
        cluster.orElseThrow(
            () ->
                new BlockedException(
                    "WaitingForOwners", "the MachinePool's Cluster does not exist"));
    return new Owners(
        owner,
        found,
        kubernetes
            .gcpClusterOf(found)
            .orElseThrow(
                () -> new BlockedException("WaitingForOwners", "the Cluster has no GCPCluster")));
  }

  private ReconcileProgress.Outcome provision(Owners owners)
      throws CloudException, BlockedException {
    if (pool.hasFinalizer(UPSTREAM_FINALIZER) && !pool.hasFinalizer(FINALIZER)) {
      throw new BlockedException(
          "ManagedElsewhere",
          "cluster-api-provider-gcp has its finalizer on this pool, and may have made a group for it");
    }
    Optional<PoolOwnership> saved = PoolOwnership.of(pool);
    PoolOwnership claim =
        saved.isPresent() ? renew(saved.get(), owners) : PoolOwnership.stake(pool, owners);
    ReconcileProgress progress = new ReconcileProgress(conditions);
    new PoolProvisioner(services, pool, owners, claim, progress, () -> save(claim))
        .run()
        .ifPresent(
            ids -> {
              if (!ids.equals(OptionalFields.orEmpty(pool.getSpec().providerIDList))) {
                pool = kubernetes.patchProviderIds(pool, ids);
              }
              status.ready = true;
              status.replicas = ids.size();
              status.managedInstanceGroup = claim.group().path();
            });
    return progress.outcome();
  }

  /** The ownership record follows changes of project and zones until the group exists. */
  private PoolOwnership renew(PoolOwnership saved, Owners owners)
      throws CloudException, BlockedException {
    PoolOwnership claim = saved.withCredentials(owners.credentials());
    save(claim);
    GroupName wanted;
    try {
      wanted = PoolOwnership.stake(pool, owners).group();
    } catch (BlockedException noZones) {
      return claim; // A group that exists needs none.
    }
    if (wanted.location().equals(claim.group().location())) {
      return claim;
    }
    ComputeApi api =
        services.connections().connect(claim.credentials(), owners.endpoint("compute"));
    if (services.groupOf(pool, claim, api).exists()) {
      return claim;
    }
    if (!wanted.project().equals(claim.group().project())) {
      services.templatesOf(claim, api).deleteAllBut(Set.of());
    }
    return claim.withGroup(wanted);
  }

  private void save(PoolOwnership claim) {
    if (!claim
            .annotation()
            .equals(pool.getMetadata().getAnnotations().get(PoolOwnership.ANNOTATION))
        || !pool.hasFinalizer(FINALIZER)) {
      pool =
          kubernetes.patchMetadata(
              pool,
              Map.of(
                  "finalizers",
                      ImmutableSet.<String>builder()
                          .addAll(pool.getFinalizers())
                          .add(FINALIZER)
                          .build(),
                  "annotations", Map.of(PoolOwnership.ANNOTATION, claim.annotation())));
    }
  }

  /** Needs no owner, since a namespace's deletion removes objects in any order. */
  private void delete(Optional<GenericKubernetesResource> gcpCluster)
      throws CloudException, BlockedException {
    Optional<PoolOwnership> claim = PoolOwnership.of(pool);
    if (claim.isPresent()) {
      ComputeApi api =
          services
              .connections()
              .connect(
                  gcpCluster.map(Owners::credentialsOf).orElse(claim.get().credentials()),
                  gcpCluster
                      .map(found -> Owners.text(found, "spec", "serviceEndpoints", "compute"))
                      .orElse(""));
      services.groupOf(pool, claim.get(), api).delete();
      services.templatesOf(claim.get(), api).deleteAllBut(Set.of());
    }
    kubernetes.patchMetadata(
        pool,
        Map.of(
            "finalizers",
            pool.getFinalizers().stream().filter(name -> !name.equals(FINALIZER)).toList()));
  }

  private void saveStatus(boolean paused) {
    status.conditions = conditions.finish(pool.getMetadata().getGeneration(), !paused);
    status.initialization = new GcpMachinePoolStatus.Initialization();
    status.initialization.provisioned = status.ready;
    // The other fields follow from these, and upstream's CRD would prune them after every write.
    if (!status.conditions.equals(stored.conditions)
        || !Objects.equals(status.ready, stored.ready)
        || !Objects.equals(status.replicas, stored.replicas)) {
      kubernetes.patchStatus(pool, status);
      conditions
          .changes()
          .forEach(change -> ConditionEvents.record(services.events(), pool, change));
    }
  }
}
