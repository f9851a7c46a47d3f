package io.nodekeel.scheduling.client;

import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodResourceClaim;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequest;
import io.fabric8.kubernetes.api.model.resource.v1.ExactDeviceRequest;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.nodekeel.scheduling.internal.Fields;
import io.nodekeel.scheduling.internal.Json;
import io.nodekeel.scheduling.resources.DraClaims;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the ResourceClaims of pods as {@code v1} objects, whichever version the cluster serves.
 * Thread-safe.
 */
public final class ResourceClaimReader {
  private static final Logger LOG = LoggerFactory.getLogger(ResourceClaimReader.class);
  private static final int NOT_FOUND = 404;
  private static final String V1 = HasMetadata.getApiVersion(ResourceClaim.class);

  private final KubernetesClient client;
  private final @Nullable DraVersion version;

  private ResourceClaimReader(KubernetesClient client, @Nullable DraVersion version) {
    this.client = client;
    this.version = version;
  }

  /** A reader for a known version. It does no I/O yet. */
  public static ResourceClaimReader of(KubernetesClient client, DraVersion version) {
    return new ResourceClaimReader(client, version);
  }

  /**
   * A reader for the newest version in which the cluster lets us list one claim. If it serves none,
   * or the call fails, the reader has no {@link #version} and finds no claims; a failure is logged.
   */
  public static ResourceClaimReader detect(KubernetesClient client) {
    for (DraVersion candidate : DraVersion.values()) {
      try {
        client
            .genericKubernetesResources(candidate.claimDefinition())
            .inAnyNamespace()
            .list(new ListOptionsBuilder().withLimit(1L).build());
        return of(client, candidate);
      } catch (KubernetesClientException e) {
        if (e.getCode() != NOT_FOUND) {
          LOG.warn(
              "Cannot list ResourceClaims, so GPUs claimed through DRA will not be seen: {}",
              e.getMessage());
          break;
        }
      }
    }
    return new ResourceClaimReader(client, null);
  }

  /** Converts a ResourceClaim of any {@link DraVersion}, typed or generic, leaving it unchanged. */
  public static ResourceClaim toV1(HasMetadata claim) {
    ResourceClaim converted = Json.convert(claim, ResourceClaim.class);
    converted.setApiVersion(V1);
    if (converted.getSpec() != null && converted.getSpec().getDevices() != null) {
      for (DeviceRequest request : Fields.orEmpty(converted.getSpec().getDevices().getRequests())) {
        // v1beta1 has the fields of "exactly" in the request itself, where v1 does not know them.
        Map<String, Object> inline = request.getAdditionalProperties();
        if (inline.get("deviceClassName") instanceof String name && !name.isEmpty()) {
          request.setExactly(Json.convert(inline, ExactDeviceRequest.class));
          inline.clear();
        }
        inline.remove("deviceClassName");
      }
    }
    return converted;
  }

  /** The version that is read; empty if the cluster has no DRA. */
  public Optional<DraVersion> version() {
    return Optional.ofNullable(version);
  }

  /**
   * The claims of a pod, in the order of its spec.
   *
   * @throws KubernetesClientException if one has not been made yet, does not exist or cannot be
   *     read
   */
  public ImmutableList<ResourceClaim> claimsOf(Pod pod) {
    DraVersion served = version;
    if (served == null) {
      return ImmutableList.of();
    }
    return Fields.orEmpty(Fields.spec(pod).getResourceClaims()).stream()
        .map(entry -> read(served, pod, entry))
        .collect(toImmutableList());
  }

  /**
   * The GPUs in the {@linkplain #claimsOf claims of a pod}, as {@link DraClaims#gpuResources}
   * counts them.
   */
  public ImmutableMap<String, Quantity> gpuResourcesOf(Pod pod) {
    return DraClaims.gpuResources(claimsOf(pod));
  }

  private ResourceClaim read(DraVersion served, Pod pod, PodResourceClaim entry) {
    String namespace = Fields.namespace(pod);
    String subject = "claim " + entry.getName() + " of pod " + namespace + "/" + Fields.name(pod);
    String name =
        DraClaims.claimName(pod, entry)
            .orElseThrow(
                () -> new KubernetesClientException(subject + " has no ResourceClaim yet"));
    GenericKubernetesResource claim =
        client
            .genericKubernetesResources(served.claimDefinition())
            .inNamespace(namespace)
            .withName(name)
            .get();
    if (claim == null) {
      throw new KubernetesClientException(
          subject + " names the ResourceClaim " + name + ", which does not exist");
    }
    return toV1(claim);
  }
}
