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
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Gathers what a pool's next VM should be like from its spec, its owners and its Secret. */
record TemplateSource(Services services, GcpMachinePool pool, Owners owners) {
  void requireValidSpec() throws BlockedException {
    List<PoolProblem> problems = services.validator().validateCreate(pool);
    if (!problems.isEmpty()) {
      throw new BlockedException("InvalidSpec", Joiner.on("; ").join(problems));
    }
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
