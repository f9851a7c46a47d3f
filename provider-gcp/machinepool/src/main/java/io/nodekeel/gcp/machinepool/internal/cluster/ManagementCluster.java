package io.nodekeel.gcp.machinepool.internal.cluster;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import io.fabric8.kubernetes.api.model.APIGroup;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ListOptions;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.fabric8.kubernetes.client.utils.ApiVersionUtil;
import io.nodekeel.gcp.machinepool.GcpMachinePool;
import io.nodekeel.gcp.machinepool.GcpMachinePoolStatus;
import io.nodekeel.gcp.machinepool.internal.BlockedException;
import io.nodekeel.gcp.machinepool.internal.Leadership;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The cluster that holds the pools. Reads bypass caches, since deleting VMs rests on them. Writes
 * are merge patches, which keep fields that this version does not know.
 */
public final class ManagementCluster {
  private static final String CAPI = "cluster.x-k8s.io";
  static final PatchContext MERGE = PatchContext.of(PatchType.JSON_MERGE);

  private final KubernetesClient client;
  private final Leadership leadership;
  private final String capiVersion;

  public ManagementCluster(KubernetesClient client, Leadership leadership) {
    this.client = client;
    this.leadership = leadership;
    APIGroup group = client.getApiGroup(CAPI);
    checkState(group != null, "the cluster lacks Cluster API's CRDs (%s)", CAPI);
    capiVersion = group.getPreferredVersion().getGroupVersion();
  }

  public String apiVersionOf(String kind) {
    return kind.startsWith("GCP") ? HasMetadata.getApiVersion(GcpMachinePool.class) : capiVersion;
  }

  /** Fails with the API server's own words, which the Operator SDK loses for untyped kinds. */
  public void checkAccess(Optional<String> namespace) {
    for (String kind : List.of("GCPMachinePool", "MachinePool", "Cluster", "GCPCluster")) {
      var all = client.genericKubernetesResources(contextOf(kind));
      ListOptions one = new ListOptionsBuilder().withLimit(1L).build();
      try {
        if (namespace.isPresent()) {
          all.inNamespace(namespace.get()).list(one);
        } else {
          all.inAnyNamespace().list(one);
        }
      } catch (KubernetesClientException e) {
        throw new IllegalStateException(
            "cannot list " + kind + "s; check their CRD and the permissions: " + e.getMessage(), e);
      }
    }
  }

  public Optional<GcpMachinePool> reread(GcpMachinePool pool) {
    return Optional.ofNullable(client.resource(pool).get());
  }

  public Optional<GenericKubernetesResource> machinePoolOf(GcpMachinePool pool) {
    return pool.getMetadata().getOwnerReferences().stream()
        .filter(
            owner ->
                owner.getKind().equals("MachinePool")
                    && owner.getApiVersion().startsWith(CAPI + "/"))
        .findFirst()
        .flatMap(
            owner ->
                find("MachinePool", pool, owner.getName())
                    .filter(found -> found.getMetadata().getUid().equals(owner.getUid())));
  }

  /** Found by the pool's own label if its MachinePool is gone. */
  public Optional<GenericKubernetesResource> clusterOf(
      GcpMachinePool pool, Optional<GenericKubernetesResource> machinePool) {
    return find(
        "Cluster",
        pool,
        machinePool
            .map(owner -> Owners.text(owner, "spec", "clusterName"))
            .orElse(pool.getMetadata().getLabels().getOrDefault(Owners.CLUSTER_NAME, "")));
  }

  public Optional<GenericKubernetesResource> gcpClusterOf(GenericKubernetesResource cluster) {
    return Owners.text(cluster, "spec", "infrastructureRef", "kind").equals("GCPCluster")
        ? find("GCPCluster", cluster, Owners.text(cluster, "spec", "infrastructureRef", "name"))
        : Optional.empty();
  }

  public String secret(String namespace, String name, String key, String reason)
      throws BlockedException {
    Secret secret = client.secrets().inNamespace(namespace).withName(name).get();
    String value = secret == null ? null : secret.getData().get(key);
    if (value == null || value.isEmpty()) {
      throw new BlockedException(
          reason, "there is no Secret " + namespace + "/" + name + " with the key '" + key + "'");
    }
    return new String(Base64.getDecoder().decode(value), UTF_8);
  }

  /** Fails if the pool has changed since it was read. */
  public GcpMachinePool patchMetadata(GcpMachinePool pool, Map<String, Object> metadata) {
    return client.resource(pool).patch(MERGE, guarded(pool, metadata, Map.of()));
  }

  public GcpMachinePool patchProviderIds(GcpMachinePool pool, List<String> ids) {
    return client
        .resource(pool)
        .patch(MERGE, guarded(pool, Map.of(), Map.of("spec", Map.of("providerIDList", ids))));
  }

  public void patchStatus(GcpMachinePool pool, GcpMachinePoolStatus status) {
    client
        .resource(pool)
        .subresource("status")
        .patch(MERGE, guarded(pool, Map.of(), Map.of("status", status)));
  }

  public void setReplicas(GenericKubernetesResource machinePool, int replicas) {
    client
        .genericKubernetesResources(contextOf("MachinePool"))
        .resource(machinePool)
        .patch(MERGE, guarded(machinePool, Map.of(), Map.of("spec", Map.of("replicas", replicas))));
  }

  private String guarded(
      HasMetadata object, Map<String, Object> metadata, Map<String, Object> rest) {
    leadership.require();
    Map<String, Object> versioned = new HashMap<>(metadata);
    versioned.put("resourceVersion", object.getMetadata().getResourceVersion());
    return client
        .getKubernetesSerialization()
        .asJson(ImmutableMap.builder().put("metadata", versioned).putAll(rest).buildOrThrow());
  }

  private Optional<GenericKubernetesResource> find(
      String kind, HasMetadata neighbour, String name) {
    return name.isEmpty()
        ? Optional.empty()
        : Optional.ofNullable(
            client
                .genericKubernetesResources(contextOf(kind))
                .inNamespace(neighbour.getMetadata().getNamespace())
                .withName(name)
                .get());
  }

  private ResourceDefinitionContext contextOf(String kind) {
    String apiVersion = apiVersionOf(kind);
    return new ResourceDefinitionContext.Builder()
        .withGroup(ApiVersionUtil.trimGroup(apiVersion))
        .withVersion(ApiVersionUtil.trimVersion(apiVersion))
        .withKind(kind)
        .withPlural(Ascii.toLowerCase(kind) + "s")
        .withNamespaced(true)
        .build();
  }
}
