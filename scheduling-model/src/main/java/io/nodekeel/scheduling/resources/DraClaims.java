package io.nodekeel.scheduling.resources;

import static com.google.common.base.Strings.isNullOrEmpty;
import static com.google.common.base.Strings.nullToEmpty;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodResourceClaim;
import io.fabric8.kubernetes.api.model.PodResourceClaimStatus;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequest;
import io.fabric8.kubernetes.api.model.resource.v1.ExactDeviceRequest;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimConsumerReference;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimStatus;
import io.nodekeel.scheduling.constants.KaiAnnotations;
import io.nodekeel.scheduling.internal.Fields;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Counts GPUs in the ResourceClaims of Dynamic Resource Allocation, and edits their reservations.
 */
public final class DraClaims {
  private static final String PODS = "pods";

  private DraClaims() {}

  /** Whether the name of a DeviceClass contains {@code gpu} in any case. */
  public static boolean isGpuDeviceClass(String name) {
    return name.toLowerCase(Locale.ROOT).contains("gpu");
  }

  /** Whether some {@code exactly} request names a GPU class. */
  public static boolean isGpuClaim(ResourceClaim claim) {
    return !gpuRequests(claim).isEmpty();
  }

  /**
   * Whether a claim only backs extended resources that its pod already requests, so that counting
   * both would count twice.
   */
  public static boolean isExtendedResourceClaim(ResourceClaim claim) {
    return Fields.annotation(claim, KaiAnnotations.EXTENDED_RESOURCE_CLAIM)
        .filter("true"::equals)
        .isPresent();
  }

  /**
   * The number of GPUs by DeviceClass. Sums stop at {@link Long#MAX_VALUE}.
   *
   * <p>As in KAI: mode {@code ExactCount} gives its count, at least 1; {@code All} gives 1; another
   * or no mode, and {@code firstAvailable}, give 0. All GPUs of a claim go to its first GPU class.
   * {@linkplain #isExtendedResourceClaim Extended-resource claims} are counted.
   */
  public static ImmutableMap<String, Long> gpuCounts(Collection<ResourceClaim> claims) {
    Map<String, Long> byClass = new LinkedHashMap<>();
    for (ResourceClaim claim : claims) {
      List<ExactDeviceRequest> requests = gpuRequests(claim);
      long count =
          requests.stream().mapToLong(DraClaims::count).reduce(0, ResourceLists::saturatingAdd);
      if (count > 0) {
        byClass.merge(requests.get(0).getDeviceClassName(), count, ResourceLists::saturatingAdd);
      }
    }
    return ImmutableMap.copyOf(byClass);
  }

  /** The {@link #gpuCounts} as a resource list. */
  public static ImmutableMap<String, Quantity> gpuResources(Collection<ResourceClaim> claims) {
    return ImmutableMap.copyOf(
        Maps.transformValues(gpuCounts(claims), count -> new Quantity(Long.toString(count))));
  }

  /**
   * The name of the ResourceClaim behind an entry of a pod's {@code resourceClaims}; empty while a
   * claim from a template has not been made.
   */
  public static Optional<String> claimName(Pod pod, PodResourceClaim entry) {
    if (entry.getResourceClaimName() != null) {
      return Optional.of(entry.getResourceClaimName());
    }
    if (entry.getResourceClaimTemplateName() == null || pod.getStatus() == null) {
      return Optional.empty();
    }
    return Fields.orEmpty(pod.getStatus().getResourceClaimStatuses()).stream()
        .filter(status -> Objects.equals(status.getName(), entry.getName()))
        .map(PodResourceClaimStatus::getResourceClaimName)
        .filter(Objects::nonNull)
        .findFirst();
  }

  /** Adds the pod to the claim's {@code status.reservedFor}, unless it is there. */
  public static void reserveFor(ResourceClaim claim, Pod pod) {
    if (claim.getStatus() == null) {
      claim.setStatus(new ResourceClaimStatus());
    }
    var consumers = new ArrayList<>(Fields.orEmpty(claim.getStatus().getReservedFor()));
    if (consumers.stream().noneMatch(consumer -> refersTo(consumer, pod))) {
      var consumer = new ResourceClaimConsumerReference();
      consumer.setResource(PODS);
      consumer.setName(Fields.name(pod));
      consumer.setUid(pod.getMetadata().getUid());
      consumers.add(consumer);
      claim.getStatus().setReservedFor(consumers);
    }
  }

  /** Removes every entry for the pod from the claim's {@code status.reservedFor}. */
  public static void unreserveFor(ResourceClaim claim, Pod pod) {
    if (claim.getStatus() != null) {
      var consumers = new ArrayList<>(Fields.orEmpty(claim.getStatus().getReservedFor()));
      consumers.removeIf(consumer -> refersTo(consumer, pod));
      claim.getStatus().setReservedFor(consumers);
    }
  }

  private static boolean refersTo(ResourceClaimConsumerReference consumer, Pod pod) {
    return isNullOrEmpty(consumer.getApiGroup())
        && PODS.equals(consumer.getResource())
        && Fields.name(pod).equals(consumer.getName())
        && Objects.equals(pod.getMetadata().getUid(), consumer.getUid());
  }

  private static List<ExactDeviceRequest> gpuRequests(ResourceClaim claim) {
    if (claim.getSpec() == null || claim.getSpec().getDevices() == null) {
      return List.of();
    }
    return Fields.orEmpty(claim.getSpec().getDevices().getRequests()).stream()
        .map(DeviceRequest::getExactly)
        .filter(
            request ->
                request != null && isGpuDeviceClass(nullToEmpty(request.getDeviceClassName())))
        .toList();
  }

  private static long count(ExactDeviceRequest request) {
    return switch (nullToEmpty(request.getAllocationMode())) {
      case "ExactCount" -> Math.max(1, requireNonNullElse(request.getCount(), 1L));
      case "All" -> 1;
      default -> 0;
    };
  }
}
