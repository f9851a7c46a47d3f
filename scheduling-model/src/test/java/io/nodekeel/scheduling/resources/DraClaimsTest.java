package io.nodekeel.scheduling.resources;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodResourceClaimBuilder;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequest;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequestBuilder;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimBuilder;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimStatus;
import io.nodekeel.scheduling.Fixtures;
import io.nodekeel.scheduling.SharedData;
import io.nodekeel.scheduling.internal.Json;
import io.nodekeel.scheduling.predict.Charge;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DraClaimsTest {
  private static final long MAX = Long.MAX_VALUE;

  @ParameterizedTest
  @CsvSource({"gpu.nvidia.com, true", "My-GPU, true", "mig.nvidia.com, false"})
  void recognisesGpuClassesAndClaims(String deviceClass, boolean expected) {
    assertThat(DraClaims.isGpuDeviceClass(deviceClass)).isEqualTo(expected);
    assertThat(
            DraClaims.isGpuClaim(
                claim(request("nic", "All", null), request(deviceClass, null, null))))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "gpu, ExactCount, 2, 2",
    "gpu, ExactCount, 0, 1",
    "gpu, ExactCount, , 1",
    "gpu, All, , 1",
    "gpu, , 2,",
    "gpu, Some, 2,",
    "nic, ExactCount, 2,"
  })
  void countsOneRequest(String deviceClass, String mode, Long count, Long expected) {
    assertThat(counts(claim(request(deviceClass, mode, count))))
        .isEqualTo(expected == null ? Map.of() : Map.of("gpu", expected));
  }

  @Test
  void ignoresFirstAvailableAndEmptyClaims() {
    var alternatives =
        claim(
            new DeviceRequestBuilder()
                .addNewFirstAvailable()
                .withDeviceClassName("gpu")
                .withAllocationMode("All")
                .endFirstAvailable()
                .build());

    assertThat(counts(alternatives, new ResourceClaim())).isEmpty();
    assertThat(DraClaims.isGpuClaim(alternatives)).isFalse();
  }

  @Test
  void addsClaims() {
    List<ResourceClaim> claims = List.of(claim(gpus(2)), claim(gpus(3)));

    assertThat(DraClaims.gpuCounts(claims)).containsExactly(entry("gpu", 5L));
    assertThat(DraClaims.gpuResources(claims)).isEqualTo(Fixtures.resources("gpu=5"));
  }

  @Test
  void aClaimCountsTowardsItsFirstGpuClass() {
    assertThat(counts(claim(gpus(1), request("other-gpu", "ExactCount", 2L))))
        .containsExactly(entry("gpu", 3L));
  }

  @Test
  void saturatesAcrossAndWithinClaims() {
    assertThat(counts(claim(gpus(MAX)), claim(gpus(MAX)))).containsExactly(entry("gpu", MAX));
    assertThat(counts(claim(gpus(MAX), request("gpu", "All", null))))
        .containsExactly(entry("gpu", MAX));
  }

  @Test
  void anExtendedResourceClaimIsCountedButNotChargedTwice() {
    ResourceClaim claim = claim(gpus(1));
    Pod pod = Fixtures.pod("", Fixtures.container("nvidia.com/gpu=1", ""));
    assertThat(Charge.of(pod, List.of(claim), 0)).isEqualTo(Charge.ofGpus(2));

    claim.setMetadata(
        new ObjectMetaBuilder()
            .addToAnnotations("resource.kubernetes.io/extended-resource-claim", "true")
            .build());

    assertThat(counts(claim)).containsExactly(entry("gpu", 1L));
    assertThat(Charge.of(pod, List.of(claim), 0)).isEqualTo(Charge.ofGpus(1));
  }

  @Test
  @Tag(SharedData.TAG)
  void upstreamsExampleClaimHasNoModeAndCountsNothing() {
    var claims =
        SharedData.examples().stream()
            .filter(example -> example.content().get("kind").equals("ResourceClaim"))
            .map(example -> Json.convert(example.content(), ResourceClaim.class))
            .toList();

    assertThat(claims)
        .singleElement()
        .matches(DraClaims::isGpuClaim)
        .matches(DraClaims::isExtendedResourceClaim);
    assertThat(DraClaims.gpuCounts(claims)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"gpu, direct, , direct", "gpu, , template, made", "other, , template,", "gpu, , ,"})
  void findsTheNameOfAClaim(String name, String claimName, String template, String expected) {
    Pod pod =
        Fixtures.yaml(
            "status: {resourceClaimStatuses: [{name: gpu, resourceClaimName: made}, {name: other}]}",
            Pod.class);
    var entry =
        new PodResourceClaimBuilder()
            .withName(name)
            .withResourceClaimName(claimName)
            .withResourceClaimTemplateName(template)
            .build();

    assertThat(DraClaims.claimName(pod, entry)).isEqualTo(Optional.ofNullable(expected));
  }

  @Test
  void reservesOnce() {
    ResourceClaim claim = new ResourceClaim();
    Pod pod = Fixtures.yaml("metadata: {name: p, uid: u}", Pod.class);

    DraClaims.reserveFor(claim, pod);
    DraClaims.reserveFor(claim, pod);

    assertThat(claim.getStatus())
        .isEqualTo(
            Fixtures.yaml(
                "reservedFor: [{resource: pods, name: p, uid: u}]", ResourceClaimStatus.class));
  }

  @Test
  void removesEveryEntryOfThePodAndNoOther() {
    ResourceClaim claim =
        Fixtures.yaml(
            """
        status:
          reservedFor:
          - {resource: pods, name: p, uid: u}
          - {resource: pods, name: p, uid: u, apiGroup: ""}
          - {resource: pods, name: p, uid: earlier}
          - {resource: pods, name: q, uid: u}
          - {resource: jobs, name: p, uid: u}
          - {resource: pods, name: p, uid: u, apiGroup: example.com}
        """,
            ResourceClaim.class);
    var others = List.copyOf(claim.getStatus().getReservedFor().subList(2, 6));

    DraClaims.unreserveFor(claim, Fixtures.yaml("metadata: {name: p, uid: u}", Pod.class));

    assertThat(claim.getStatus().getReservedFor()).isEqualTo(others);
  }

  private static Map<String, Long> counts(ResourceClaim... claims) {
    return DraClaims.gpuCounts(List.of(claims));
  }

  private static DeviceRequest gpus(long count) {
    return request("gpu", "ExactCount", count);
  }

  private static DeviceRequest request(String deviceClass, String mode, Long count) {
    return new DeviceRequestBuilder()
        .withNewExactly()
        .withDeviceClassName(deviceClass)
        .withAllocationMode(mode)
        .withCount(count)
        .endExactly()
        .build();
  }

  private static ResourceClaim claim(DeviceRequest... requests) {
    return new ResourceClaimBuilder()
        .withNewSpec()
        .withNewDevices()
        .withRequests(requests)
        .endDevices()
        .endSpec()
        .build();
  }
}
