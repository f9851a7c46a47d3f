package io.nodekeel.scheduling.client;

import static com.google.common.base.Preconditions.checkArgument;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A version of the API group {@code resource.k8s.io}, newest first. Later releases may add
 * constants.
 */
public enum DraVersion {
  V1,
  V1BETA2,
  V1BETA1;

  /**
   * Parses {@code v1}, {@code v1beta2} or {@code v1beta1} in any case. The empty string means that
   * the cluster has no DRA.
   *
   * @throws IllegalArgumentException for any other version
   */
  public static Optional<DraVersion> parse(String text) {
    Optional<DraVersion> found =
        Stream.of(values()).filter(version -> version.name().equalsIgnoreCase(text)).findFirst();
    checkArgument(
        found.isPresent() || text.isEmpty(),
        "the DRA version \"%s\" is not v1, v1beta2 or v1beta1",
        text);
    return found;
  }

  /**
   * Names the ResourceClaims of this version, for {@link
   * KubernetesClient#genericKubernetesResources}.
   */
  public ResourceDefinitionContext claimDefinition() {
    return new ResourceDefinitionContext.Builder()
        .withGroup("resource.k8s.io")
        .withVersion(name().toLowerCase(Locale.ROOT))
        .withKind("ResourceClaim")
        .withPlural("resourceclaims")
        .withNamespaced(true)
        .build();
  }
}
