package io.nodekeel.gcp.machinepool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Joiner;
import com.google.common.collect.Sets;
import io.fabric8.kubernetes.api.model.admission.v1.AdmissionResponse;
import io.fabric8.kubernetes.api.model.admission.v1.AdmissionReview;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apiextensions.v1.JSONSchemaProps;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ValidationTest {
  private static final PoolValidator VALIDATOR = PoolValidator.create();
  private static final PoolAdmissionHandler HANDLER = PoolAdmissionHandler.create();
  private static final String TYPE = "instanceType: n2d-standard-8, ";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      confidentialCompute: Enabled                     | spec.onHostMaintenance: must be Terminate
      confidentialCompute: IntelTrustedDomainExtensions, onHostMaintenance: Terminate | spec.instanceType: must be one of c3, c4 or a3-highgpu-1g
      rootDiskEncryptionKey: {keyType: Managed}        | spec.rootDiskEncryptionKey.managedKey: is required
      additionalDisks: [{}, {encryptionKey: {keyType: Supplied, suppliedKey: {rawKey: SECRET}}}] | spec.additionalDisks[1].encryptionKey: a supplied key
      rootDiskEncryptionKey: {keyType: Managed, managedKey: {kmsKeyName: SECRET}} | spec.rootDiskEncryptionKey.managedKey.kmsKeyName: must match
      additionalMetadata: [{key: user-data, value: SECRET}] | spec.additionalMetadata[0].key: user-data is taken
      additionalMetadata: [{key: a}, {key: a}]         | spec.additionalMetadata[1].key: is given twice
      additionalNetworkTags: [Web]                     | spec.additionalNetworkTags[0]: must be 1 to 63 lower-case
      additionalNetworkTags: [null]                    | spec.additionalNetworkTags[0]: must be a string
      additionalLabels: {acme.io/team: ml}             | spec.additionalLabels.acme.io/team: a label's key
      additionalLabels: {nodekeel-v1-owner: me}        | spec.additionalLabels.nodekeel-v1-owner: labels that start
      additionalLabels: {tier: 1}                      | spec.additionalLabels.tier: must be a string
      aliasIPRanges: [{ipCidrRange: /33}]              | spec.aliasIPRanges[0].ipCidrRange: must be a prefix length
      aliasIPRanges: [{subnetworkRangeName: pods}]     | spec.aliasIPRanges[0].ipCidrRange: is required
      guestAccelerators: [{type: nvidia-z9, count: 0}] | spec.guestAccelerators[0].count: must be from 1
      rootDeviceSize: -1                               | spec.rootDeviceSize: must be from 1
      rootDeviceSize: 1.5                              | spec.rootDeviceSize: must be a whole number
      rootDeviceType: local-ssd                        | spec.rootDeviceType: a VM cannot boot
      provisioningModel: SPOT                          | spec.provisioningModel: must be one of Standard, Spot
      publicIp: true                                   | spec.publicIp: is not a known field; did you mean 'publicIP'?
      serviceAccounts: [{email: a}]                    | spec.serviceAccounts: must be an object
      """)
  void aProblemNamesItsFieldAndQuotesNoValue(String spec, String expected) {
    assertThat(VALIDATOR.validateManifest(Manifests.parsed(TYPE + spec)))
        .singleElement()
        .asString()
        .startsWith(expected)
        .doesNotContain("SECRET");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "confidentialCompute: AMDEncryptedVirtualizationNestedPaging, onHostMaintenance: Terminate",
        "aliasIPRanges: [{ipCidrRange: /24}, {ipCidrRange: 10.0.0.1}, {ipCidrRange: 10.4.0.0/14}]",
        "additionalLabels: {Team: ML}, subnet: null, rootDeviceSize: 0"
      })
  void whatComputeTakesIsValid(String spec) {
    assertThat(VALIDATOR.validateManifest(Manifests.parsed(TYPE + spec))).isEmpty();
  }

  @Test
  void theLimitsOnAllMetadataAndOnTagsAreChecked() {
    String large = "x".repeat(200 << 10);
    String spec =
        "additionalMetadata: [{key: a, value: %1$s}, {key: b, value: %1$s}, {key: c, value: %1$s}], resourceManagerTags: [%2$s]"
            .formatted(large, "{parentID: p, key: k, value: v}, ".repeat(51));

    assertThat(VALIDATOR.validateManifest(Manifests.parsed(TYPE + spec)))
        .map(PoolProblem::toString)
        .containsExactly(
            "spec.additionalMetadata: may be 512 KiB in all, with the bootstrap data",
            "spec.resourceManagerTags: may have 50 tags at most");
  }

  @Test
  void admissionRefusesABadPoolOnCreate() {
    AdmissionResponse response =
        review(null, Manifests.parsed(TYPE + "confidentialCompute: Enabled"));

    assertThat(response.getUid()).isEqualTo("42");
    assertThat(response.getAllowed()).isFalse();
    assertThat(response.getStatus().getMessage()).startsWith("spec.onHostMaintenance");
    assertThat(review(null, Manifests.parsed(TYPE + "rootDeviceSize: large")).getAllowed())
        .isFalse();
    assertThat(review(null, Manifests.parsed(TYPE)).getAllowed()).isTrue();
  }

  @Test
  void anUpdateMayChangeAllButTheSubnet() {
    Map<?, ?> old = Manifests.parsed(TYPE + "subnet: a");

    assertThat(review(old, Manifests.parsed("instanceType: g2-standard-8, subnet: a")).getAllowed())
        .isTrue();
    assertThat(review(old, Manifests.parsed(TYPE + "subnet: b")).getStatus().getMessage())
        .startsWith("spec.subnet: cannot be changed");
    assertThat(review(old, Manifests.parsed(TYPE + "subnet: a, rootDeviceSize: -1")).getAllowed())
        .isFalse();
  }

  @Test
  void aPoolThatSlippedInCanStillBeUpdatedAndRepaired() {
    Map<?, ?> old = Manifests.parsed(TYPE + "subnet: BAD");

    assertThat(
            review(old, Manifests.parsed(TYPE + "subnet: BAD, providerIDList: ['gce://p/z/n']"))
                .getAllowed())
        .isTrue();
    assertThat(review(old, Manifests.parsed(TYPE + "subnet: good")).getAllowed()).isTrue();
  }

  @Test
  void aPoolIsJudgedOnlyOnceItIsOptedIn() {
    Map<?, ?> foreign = Manifests.parsed(TYPE + "subnet: BAD");
    foreign.remove("metadata");

    assertThat(review(null, foreign).getAllowed()).isTrue();
    assertThat(review(foreign, Manifests.parsed(TYPE + "subnet: BAD")).getAllowed()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "{}", "[1]", "{\"request\": SECRET"})
  void aBodyWithoutARequestIsAnError(String body) {
    assertThatThrownBy(() -> HANDLER.handle(body))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("AdmissionReview")
        .hasNoCause();
  }

  @Test
  @Tag("shared-data")
  void theCrdHasAllOfUpstreamsSpecAndTheAliasRanges() throws IOException {
    Set<String> upstream =
        outline(Manifests.upstreamCrd("infrastructure.cluster.x-k8s.io_gcpmachinepools"));
    Set<String> ours = outline(GcpMachinePool.definition());

    assertThat(ours).containsAll(upstream);
    assertThat(Sets.difference(ours, upstream))
        .isNotEmpty()
        .allMatch(line -> line.startsWith("spec.aliasIPRanges"));
  }

  private static Set<String> outline(CustomResourceDefinition crd) {
    Set<String> lines = new TreeSet<>();
    outline(
        "spec",
        crd.getSpec()
            .getVersions()
            .get(0)
            .getSchema()
            .getOpenAPIV3Schema()
            .getProperties()
            .get("spec"),
        lines);
    return lines;
  }

  private static void outline(String path, JSONSchemaProps schema, Set<String> lines) {
    lines.add(
        Joiner.on(' ')
            .useForNull("-")
            .join(
                path,
                schema.getType(),
                schema.getEnum(),
                new TreeSet<>(schema.getRequired()),
                schema.getDefault(),
                schema.getMaxLength(),
                schema.getXKubernetesListType()));
    schema.getProperties().forEach((name, field) -> outline(path + "." + name, field, lines));
    if (schema.getItems() != null) {
      outline(path + "[]", schema.getItems().getSchema(), lines);
    }
  }

  private static AdmissionResponse review(Map<?, ?> old, Map<?, ?> object) {
    Map<String, Object> request =
        new HashMap<>(
            Map.of("uid", "42", "object", object, "operation", old == null ? "CREATE" : "UPDATE"));
    request.put("oldObject", old);
    return Manifests.JSON
        .unmarshal(
            HANDLER.handle(Manifests.JSON.asJson(Map.of("request", request))),
            AdmissionReview.class)
        .getResponse();
  }
}
