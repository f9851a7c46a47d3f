package io.nodekeel.gcp.machinepool.internal.reconcile;

import static io.nodekeel.gcp.machinepool.internal.OptionalFields.or;
import static io.nodekeel.gcp.machinepool.internal.OptionalFields.orEmpty;

import com.google.cloud.compute.v1.InstanceProperties;
import com.google.common.base.Joiner;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.gcp.internal.api.ComputeApi;
import io.nodekeel.gcp.machinepool.GcpMachinePool;
import io.nodekeel.gcp.machinepool.PoolProblem;
import io.nodekeel.gcp.machinepool.internal.BlockedException;
import io.nodekeel.gcp.machinepool.internal.cloud.VmProperties;
import io.nodekeel.gcp.machinepool.internal.cluster.Owners;
import io.nodekeel.gcp.machinepool.internal.rules.Field;
import io.nodekeel.gcp.machinepool.internal.rules.MachineRules;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Gathers what a pool's next VM should be like from its spec, its owners and its Secret. */
record TemplateSource(Services services, GcpMachinePool pool, Owners owners) {
  /**
   * A spec that the group already runs is exempt from the rules about combinations. Compute has
   * accepted it, and blocking it would let the group's join token expire.
   */
  void requireValidSpec(ComputeApi api, Predicate<InstanceProperties.Builder> inUse)
      throws CloudException, BlockedException {
    List<PoolProblem> problems = services.validator().validateCreate(pool);
    if (!problems.isEmpty() && !(areAboutCombinations(problems) && inUse.test(properties(api)))) {
      throw new BlockedException("InvalidSpec", Joiner.on("; ").join(problems));
    }
  }

  private boolean areAboutCombinations(List<PoolProblem> problems) {
    Set<List<Object>> paths = new HashSet<>();
    if (pool.getSpec() != null) {
      MachineRules.check(
          new Field(List.of("spec"), (path, message) -> paths.add(path)), pool.getSpec());
    }
    return problems.stream().map(PoolProblem::path).allMatch(paths::contains);
  }

  String bootstrapData() throws BlockedException {
    String reason = "WaitingForBootstrapData";
    if (owners.bootstrapSecret().isEmpty()) {
      throw new BlockedException(reason, "the MachinePool has no dataSecretName yet");
    }
    return services
        .kubernetes()
        .secret(owners.namespace(), owners.bootstrapSecret(), "value", reason);
  }

  InstanceProperties.Builder properties(ComputeApi api) throws CloudException, BlockedException {
    return VmProperties.of(pool.getSpec(), owners).putAllResourceManagerTags(resolveTags(api));
  }

  private Map<String, String> resolveTags(ComputeApi api) throws CloudException, BlockedException {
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
          api.tag(
              services.connections().resourceManager(owners), tag.getKey() + "/" + tag.getValue());
      ids.put(found.key(), found.value());
    }
    return ids;
  }
}
