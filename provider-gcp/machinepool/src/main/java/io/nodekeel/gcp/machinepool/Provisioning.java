package io.nodekeel.gcp.machinepool;

import static com.google.common.base.Strings.nullToEmpty;
import static io.nodekeel.gcp.machinepool.Unset.or;
import static io.nodekeel.gcp.machinepool.Unset.orEmpty;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.cloud.compute.v1.InstanceGroupManager;
import com.google.cloud.compute.v1.InstanceProperties;
import com.google.common.base.CaseFormat;
import com.google.common.base.Joiner;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.gcp.internal.api.ComputeApi;
import io.nodekeel.gcp.internal.api.Groups;
import io.nodekeel.gcp.internal.api.Member;
import io.nodekeel.gcp.internal.api.ProviderId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Brings one pool's template, group and size to what is wanted, in that order. Used for one pass.
 */
final class Provisioning {
  private final Services services;
  private final GcpMachinePool pool;
  private final Owners owners;
  private final Claim claim;
  private final Conditions conditions;
  private final ComputeApi api;
  private final PoolGroup group;
  private final PoolTemplates templates;
  private @Nullable List<Member> members;
  private boolean busy;
  private boolean failed;

  @FunctionalInterface
  private interface Step {
    void run() throws CloudException, Blocked;
  }

  Provisioning(
      Services services, GcpMachinePool pool, Owners owners, Claim claim, Conditions conditions)
      throws CloudException, Blocked {
    this.services = services;
    this.pool = pool;
    this.owners = owners;
    this.claim = claim;
    this.conditions = conditions;
    api = services.clouds().connect(claim.credentials(), owners.endpoint("compute"));
    group = new PoolGroup(api.groups(), claim);
    templates = new PoolTemplates(api.templates(), claim);
  }

  /**
   * A step that fails becomes a condition and holds back only what needs it. Above all the VMs are
   * still listed, since an autoscaler may be adding some.
   */
  void run() throws CloudException, Blocked {
    Optional<InstanceGroupManager> found = group.find();
    Optional<String> wanted = ensureTemplate();
    if (found.isEmpty() && wanted.isEmpty()) {
      conditions.set(
          Conditions.GROUP,
          false,
          "WaitingForInstanceTemplate",
          "there is no instance template yet");
      return;
    }
    InstanceGroupManager current =
        found.isPresent()
            ? found.get()
            : group.create(wanted.orElseThrow(), owners.replicas(), owners.zones());
    String template = wanted.orElse(Groups.templateOf(current));
    List<Member> listed = group.members();
    members = listed;
    conditions.set(Conditions.GROUP, true, "Provisioned", "");
    attempt(
        Conditions.GROUP,
        "ManagedInstanceGroupProvisionFailed",
        () -> {
          // New VMs must get the current join token.
          if (!template.equals(Groups.templateOf(current))) {
            busy = true;
            group.setTemplate(template);
          }
          resize(current, listed, template, wanted.isPresent());
          checkZones(current);
        });
    attempt(
        Conditions.TEMPLATE,
        "InstanceTemplateReconcileFailed",
        () -> {
          Set<String> used =
              listed.stream().map(Member::template).collect(Collectors.toCollection(HashSet::new));
          used.add(template);
          // One that was replaced in this pass may have made a VM since the listing.
          used.add(Groups.templateOf(current));
          templates.deleteAllBut(used);
        });
    report(listed, template);
  }

  /** The complete, sorted list of VMs; empty if the group could not be read. */
  Optional<List<String>> providerIds() {
    return Optional.ofNullable(members)
        .map(
            listed ->
                listed.stream()
                    .filter(member -> !member.isUnfulfilled())
                    .flatMap(member -> member.id().stream())
                    .map(ProviderId::toString)
                    .sorted()
                    .toList());
  }

  PoolPass.Outcome outcome() {
    return failed
        ? PoolPass.Outcome.FAILED
        : busy ? PoolPass.Outcome.BUSY : PoolPass.Outcome.SETTLED;
  }

  private Optional<String> ensureTemplate() {
    List<String> path = new ArrayList<>();
    attempt(
        Conditions.TEMPLATE,
        "InstanceTemplateReconcileFailed",
        () -> {
          List<PoolProblem> problems = services.validator().validateCreate(pool);
          if (!problems.isEmpty()) {
            throw new Blocked("InvalidSpec", Joiner.on("; ").join(problems));
          } else if (owners.bootstrapSecret().isEmpty()) {
            throw new Blocked(
                "WaitingForBootstrapData", "the MachinePool has no dataSecretName yet");
          }
          String bootstrapData =
              new String(secret(owners.bootstrapSecret(), "WaitingForBootstrapData"), UTF_8);
          InstanceProperties.Builder vm =
              VmProperties.of(pool.getSpec(), owners).putAllResourceManagerTags(resolveTags());
          path.add(templates.ensure(vm, bootstrapData, owners.isAutoscaled()));
          conditions.set(Conditions.TEMPLATE, true, "Provisioned", "");
        });
    return path.stream().findFirst();
  }

  private Map<String, String> resolveTags() throws CloudException, Blocked {
    Map<String, String> values = new TreeMap<>();
    owners
        .tags()
        .forEach(
            tag ->
                values.put(tag.get("parentID") + "/" + tag.get("key"), or(tag.get("value"), "")));
    orEmpty(pool.getSpec().resourceManagerTags)
        .forEach(tag -> values.put(tag.parentID + "/" + tag.key, or(tag.value, "")));
    Map<String, String> ids = new TreeMap<>();
    for (Map.Entry<String, String> tag : values.entrySet()) {
      ComputeApi.TagIds found =
          api.tag(services.clouds().resourceManager(owners), tag.getKey() + "/" + tag.getValue());
      ids.put(found.key(), found.value());
    }
    return ids;
  }

  private void resize(
      InstanceGroupManager current, List<Member> listed, String template, boolean mayGrow)
      throws CloudException, Blocked {
    int size = Groups.sizeOf(current);
    List<Member> staying = listed.stream().filter(member -> !member.isLeaving()).toList();
    if (owners.isAutoscaled()) {
      if (size != owners.replicas()) {
        services.kubernetes().setReplicas(owners.machinePool(), size);
      }
      shrink(staying, 0, template);
    } else if (!current.getStatus().getAutoscaler().isEmpty()) {
      throw new Blocked(
          "AutoscalerAttached",
          "a Compute Engine autoscaler sets the size; annotate the MachinePool with cluster.x-k8s.io/replicas-managed-by");
    } else if (size != staying.size()) {
      busy = true; // The group changed between the two readings.
    } else {
      shrink(staying, Math.max(0, size - owners.replicas()), template);
      if (size < owners.replicas() && mayGrow) {
        busy = true;
        group.add(
            owners.replicas() - size, listed, owners.machinePool().getMetadata().getGeneration());
      }
    }
  }

  /**
   * The condition is stored before any node is tainted, so a later pass knows to look for taints.
   */
  private void shrink(List<Member> staying, int count, String template)
      throws CloudException, Blocked {
    boolean announced = conditions.wasTrue(Conditions.SHRINKING);
    List<Member> unfulfilled = staying.stream().filter(Member::isUnfulfilled).limit(count).toList();
    if (count > 0) {
      busy = true;
      conditions.set(Conditions.SHRINKING, true, "Draining", "VMs to drain and delete: " + count);
    }
    if (!unfulfilled.isEmpty()) {
      group.remove(unfulfilled);
    } else if (announced && !staying.stream().allMatch(Member::isUnfulfilled)) {
      drain(staying, count, template);
    }
    if (count == 0) {
      conditions.set(Conditions.SHRINKING, false, "NotShrinking", "");
    }
  }

  private void drain(List<Member> staying, int count, String template)
      throws CloudException, Blocked {
    try (Drainer drainer =
        new Drainer(
            secret(owners.clusterName() + "-kubeconfig", "WaitingForKubeconfig"),
            services.clock())) {
      group.remove(drainer.drain(staying, count, member -> templates.isOutdated(member, template)));
    }
  }

  private void checkZones(InstanceGroupManager current) throws Blocked {
    List<String> zones = Groups.zonesOf(claim.group(), current);
    if (!owners.chosenZones().isEmpty() && !owners.chosenZones().equals(zones)) {
      throw new Blocked(
          "ZonesChanged",
          "the group stays in " + String.join(", ", zones) + "; other zones need a new pool");
    }
  }

  private void report(List<Member> listed, String template) {
    List<Member> staying = listed.stream().filter(member -> !member.isLeaving()).toList();
    long waiting =
        staying.stream().filter(member -> member.state() != Instance.State.RUNNING).count();
    Optional<CloudError> error =
        staying.stream().flatMap(member -> member.error().stream()).findFirst();
    String reason =
        error
            .map(
                cause ->
                    CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, cause.kind().name()))
            .orElse(waiting == 0 ? "Running" : "NotRunning");
    conditions.set(
        Conditions.INSTANCES,
        waiting == 0,
        reason,
        waiting == 0
            ? ""
            : waiting
                + " of "
                + staying.size()
                + " VMs do not run"
                + error.map(cause -> ": " + cause.message()).orElse(""));
    long outdated =
        staying.stream().filter(member -> templates.isOutdated(member, template)).count();
    conditions.set(
        Conditions.UP_TO_DATE,
        outdated == 0,
        outdated == 0 ? "UpToDate" : "Outdated",
        outdated == 0
            ? ""
            : outdated
                + " of "
                + staying.size()
                + " VMs were made from an earlier spec, and are not replaced");
    busy |=
        staying.size() < listed.size()
            || staying.stream()
                .anyMatch(
                    member ->
                        member.state() == Instance.State.CREATING && member.error().isEmpty());
  }

  private byte[] secret(String name, String reason) throws Blocked {
    return services.kubernetes().secret(pool.getMetadata().getNamespace(), name, "value", reason);
  }

  private void attempt(String condition, String reason, Step step) {
    try {
      step.run();
    } catch (Blocked e) {
      conditions.set(condition, false, e.reason(), nullToEmpty(e.getMessage()));
    } catch (CloudException | KubernetesClientException e) {
      failed = true;
      conditions.set(condition, false, reason, nullToEmpty(e.getMessage()));
    }
  }
}
