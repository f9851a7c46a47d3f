package io.nodekeel.scheduling.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.nodekeel.scheduling.Fixtures;
import io.nodekeel.scheduling.TestCluster;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

@RequiresControlPlane
class ResourceClaimReaderTest {
  private static TestCluster cluster;
  private static ResourceClaim claim;

  @BeforeAll
  static void start() {
    cluster =
        TestCluster.start(
            List.of(),
            "--runtime-config=resource.k8s.io/v1beta1=true,resource.k8s.io/v1beta2=true");
    claim =
        cluster
            .client()
            .resource(
                Fixtures.yaml(
                    """
        metadata: {name: gpus, namespace: default}
        spec:
          devices:
            requests:
            - name: two
              exactly:
                deviceClassName: gpu.nvidia.com
                count: 2
                selectors: [{cel: {expression: "true"}}]
            - name: either
              firstAvailable: [{name: small, deviceClassName: gpu.nvidia.com}]
        """,
                    ResourceClaim.class))
            .create();
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @ParameterizedTest
  @EnumSource(DraVersion.class)
  void everyVersionReadsAsTheServersOwnV1(DraVersion version) {
    ResourceClaimReader reader = ResourceClaimReader.of(cluster.client(), version);
    Pod pod = podClaiming("resourceClaimName: gpus");

    assertThat(reader.claimsOf(pod)).containsExactly(claim);
    assertThat(reader.gpuResourcesOf(pod)).isEqualTo(Fixtures.resources("gpu.nvidia.com=2"));
    assertThat(reader.claimsOf(Fixtures.pod(""))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "resourceClaimName: gone, does not exist",
    "resourceClaimTemplateName: later, has no ResourceClaim yet"
  })
  void aMissingClaimIsAnError(String reference, String message) {
    assertThatThrownBy(
            () ->
                ResourceClaimReader.of(cluster.client(), DraVersion.V1)
                    .claimsOf(podClaiming(reference)))
        .isInstanceOf(KubernetesClientException.class)
        .hasMessageContaining("claim gpu of pod default/p")
        .hasMessageContaining(message);
  }

  @Test
  void detectsTheNewestVersionOrNoneOnFailure() {
    assertThat(ResourceClaimReader.detect(cluster.client()).version()).contains(DraVersion.V1);
    try (KubernetesClient refused =
        TestCluster.connect(cluster.plane().kubeconfigWithToken("wrong"))) {
      assertThat(ResourceClaimReader.detect(refused).version()).isEmpty();
    }
  }

  @Test
  void parsesKaisNamesForVersions() {
    assertThat(DraVersion.parse("V1beta2")).contains(DraVersion.V1BETA2);
    assertThat(DraVersion.parse("")).isEmpty();
    assertThatIllegalArgumentException().isThrownBy(() -> DraVersion.parse("V1alpha3"));
  }

  static Pod podClaiming(String reference) {
    return Fixtures.yaml(
        "{metadata: {name: p, namespace: default}, spec: {resourceClaims: [{name: gpu, "
            + reference
            + "}]}}",
        Pod.class);
  }
}
