package io.nodekeel.gcp.machinepool.internal.reconcile;

import com.google.cloud.compute.v1.InstanceGroupManager;
import com.google.cloud.compute.v1.InstanceProperties;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.gcp.internal.api.ComputeApi;
import io.nodekeel.gcp.internal.api.Groups;
import io.nodekeel.gcp.internal.api.Member;
import io.nodekeel.gcp.internal.api.ProviderId;
import io.nodekeel.gcp.machinepool.GcpMachinePool;
import io.nodekeel.gcp.machinepool.internal.BlockedException;
import io.nodekeel.gcp.machinepool.internal.cloud.PoolGroup;
import io.nodekeel.gcp.machinepool.internal.cloud.PoolOwnership;
import io.nodekeel.gcp.machinepool.internal.cloud.PoolTemplates;
import io.nodekeel.gcp.machinepool.internal.cluster.Owners;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Brings one pool's template, group and size to what is wanted, in that order. Used for one pass.
 */
final class PoolProvisioner {
  private final Services services;
  private final Owners owners;
  private final PoolOwnership claim;
  private final ReconcileProgress progress;
  private final Runnable saveClaim;
  private final TemplateSource source;
  private final ComputeApi api;
  private final PoolGroup group;
  private final PoolTemplates templates;

  PoolProvisioner(
      Services services,
      GcpMachinePool pool,
      Owners owners,
      PoolOwnership claim,
      ReconcileProgress progress,
      Runnable saveClaim)
      throws CloudException, BlockedException {
    this.services = services;
    this.owners = owners;
    this.claim = claim;
    this.progress = progress;
    this.saveClaim = saveClaim;
    source = new TemplateSource(services, pool, owners);
    api = services.connections().connect(claim.credentials(), owners.endpoint("compute"));
    group = services.groupOf(pool, claim, api);
    templates = services.templatesOf(claim, api);
  }

  /**
   * A step that fails becomes a condition and holds back only what needs it. Above all the VMs are
   * still listed, since an autoscaler may be adding some.
   *
   * @return the sorted provider IDs of all VMs; empty if there is no group yet
   */
  Optional<List<String>> run() throws CloudException, BlockedException {
    Optional<InstanceGroupManager> found = group.find();
    if (found.isPresent()) {
      saveClaim.run();
    }
    Optional<String> wanted = ensureTemplate(found);
    if (found.isPresent()) {
      return Optional.of(maintain(found.get(), wanted));
    }
    if (wanted.isEmpty()) {
      progress
          .conditions()
          .set(
              Conditions.GROUP,
              false,
              "WaitingForInstanceTemplate",
              "there is no instance template yet");
      return Optional.empty();
    }
    String template = wanted.get();
    // While the group cannot be created, each new join token would leave a template behind.
    progress.attemptForTemplate(() -> templates.deleteAllBut(Set.of(template)));
    return Optional.of(maintain(group.create(template, owners.replicas(), owners.zones()), wanted));
  }

  private Optional<String> ensureTemplate(Optional<InstanceGroupManager> found) {
    List<String> path = new ArrayList<>();
    progress.attemptForTemplate(
        () -> {
          source.requireValidSpec(
              api,
              next -> found.isPresent() && templates.hasSpec(Groups.templateOf(found.get()), next));
          String bootstrapData = source.bootstrapData();
          InstanceProperties.Builder vm = source.properties(api);
          if (found.isPresent()) {
            templates.requireSameNetwork(Groups.templateOf(found.get()), vm);
          }
          saveClaim.run();
          path.add(templates.ensure(vm, bootstrapData, owners.isAutoscaled()));
          progress.conditions().set(Conditions.TEMPLATE, true, "Provisioned", "");
        });
    return path.stream().findFirst();
  }

  private List<String> maintain(InstanceGroupManager current, Optional<String> wanted)
      throws CloudException {
    String template = wanted.orElse(Groups.templateOf(current));
    Predicate<Member> outdated = member -> templates.isOutdated(member, template);
    List<Member> all = group.members();
    // A standby pool is its owner's, and no part of the replicas.
    List<Member> listed = all.stream().filter(member -> !member.standby()).toList();
    progress.conditions().set(Conditions.GROUP, true, "Provisioned", "");
    progress.attemptForGroup(() -> group.ensureUpdateOnRepair(current));
    progress.attemptForGroup(
        () -> {
          // New VMs must get the current join token.
          if (!template.equals(Groups.templateOf(current))) {
            progress.markBusy();
            group.setTemplate(template);
          }
          new ReplicaScaler(services, owners, group, outdated, progress)
              .resize(current, listed, wanted);
          checkZones(current);
        });
    progress.attemptForTemplate(
        () -> {
          Set<String> used =
              all.stream().map(Member::template).collect(Collectors.toCollection(HashSet::new));
          used.add(template);
          // One that was replaced in this pass may have made a VM since the listing.
          used.add(Groups.templateOf(current));
          templates.deleteAllBut(used);
        });
    InstanceReport.write(listed, outdated, progress);
    return listed.stream()
        .filter(member -> !member.isUnfulfilled())
        .flatMap(member -> member.id().stream())
        .map(ProviderId::toString)
        .sorted()
        .toList();
  }

  private void checkZones(InstanceGroupManager current) throws BlockedException {
    List<String> zones = Groups.zonesOf(claim.group(), current);
    if (!owners.chosenZones().isEmpty() && !owners.chosenZones().equals(zones)) {
      throw new BlockedException(
          "ZonesChanged",
          "the group stays in " + String.join(", ", zones) + "; other zones need a new pool");
    }
  }
}
