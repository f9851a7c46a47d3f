package io.nodekeel.gcp.machinepool;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.compute.v1.InstanceProperties;
import com.google.gson.JsonParser;
import com.google.protobuf.util.JsonFormat;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.nodekeel.gcp.machinepool.internal.cloud.VmProperties;
import io.nodekeel.gcp.machinepool.internal.cluster.Owners;
import org.junit.jupiter.api.Test;

class VmPropertiesTest {
  static final Owners OWNERS =
      new Owners(
          object("{metadata: {name: gpu}, spec: {template: {spec: {version: v1.34.3}}}}"),
          object("{metadata: {name: 1.lab}}"),
          object(
              "{spec: {project: p, region: r, network: {name: net, hostProject: host}, additionalLabels: {team: ops, site: x}}}"));

  @Test
  void everyFieldReachesTheTemplate() throws Exception {
    assertGives(
        """
        instanceType: n2d-standard-8, image: one, imageFamily: other, rootDeviceSize: 200, rootDeviceType: pd-ssd,
          rootDiskEncryptionKey: {keyType: Managed, managedKey: {kmsKeyName: root}, kmsKeyServiceAccount: kms},
          additionalDisks: [{encryptionKey: {keyType: Managed, managedKey: {kmsKeyName: data}}}, {deviceType: local-ssd, size: 1}],
          subnet: sub, publicIP: true, aliasIPRanges: [{ipCidrRange: /24, subnetworkRangeName: pods}],
          additionalNetworkTags: [web], additionalLabels: {team: ML}, additionalMetadata: [{key: k, value: v}],
          serviceAccounts: {email: me, scopes: [s]}, provisioningModel: Spot, onHostMaintenance: Migrate,
          guestAccelerators: [{type: nvidia-tesla-t4, count: 2}], ipForwarding: Disabled,
          shieldedInstanceConfig: {secureBoot: Enabled, integrityMonitoring: Disabled},
          confidentialCompute: AMDEncryptedVirtualizationNestedPaging""",
        """
        {machineType: 'n2d-standard-8', canIpForward: false,
         disks: [
           {boot: true, autoDelete: true, diskEncryptionKey: {kmsKeyName: root, kmsKeyServiceAccount: kms},
            initializeParams: {sourceImage: one, diskSizeGb: 200, diskType: 'pd-ssd'}},
           {autoDelete: true, diskEncryptionKey: {kmsKeyName: data}, initializeParams: {diskSizeGb: 30, diskType: 'pd-standard'}},
           {autoDelete: true, type: SCRATCH, interface: NVME, initializeParams: {diskSizeGb: 375, diskType: 'local-ssd'}}],
         networkInterfaces: [{network: 'projects/host/global/networks/net', subnetwork: 'projects/host/regions/r/subnetworks/sub',
           accessConfigs: [{name: 'External NAT', type: ONE_TO_ONE_NAT}],
           aliasIpRanges: [{ipCidrRange: '/24', subnetworkRangeName: pods}]}],
         tags: {items: [web, 'n1-lab-node', 'n1-lab']},
         labels: {team: ml, site: x, 'capg-cluster-1-lab': owned, 'capg-role': node},
         metadata: {items: [{key: k, value: v}]}, serviceAccounts: [{email: me, scopes: [s]}],
         scheduling: {preemptible: true, provisioningModel: SPOT, automaticRestart: false, onHostMaintenance: TERMINATE},
         guestAccelerators: [{acceleratorType: 'nvidia-tesla-t4', acceleratorCount: 2}],
         shieldedInstanceConfig: {enableSecureBoot: true, enableVtpm: true, enableIntegrityMonitoring: false},
         confidentialInstanceConfig: {enableConfidentialCompute: true, confidentialInstanceType: SEV_SNP}}
        """);
  }

  @Test
  void theDefaults() throws Exception {
    assertGives(
        "instanceType: g2-standard-8",
        """
        {machineType: 'g2-standard-8', canIpForward: true,
         disks: [{boot: true, autoDelete: true, initializeParams: {diskSizeGb: 30, diskType: 'pd-standard',
           sourceImage: 'projects/p/global/images/family/capi-ubuntu-1804-k8s-v1-34'}}],
         networkInterfaces: [{network: 'projects/host/global/networks/net'}],
         tags: {items: ['n1-lab-node', 'n1-lab']},
         labels: {team: ops, site: x, 'capg-cluster-1-lab': owned, 'capg-role': node},
         serviceAccounts: [{email: default, scopes: ['https://www.googleapis.com/auth/cloud-platform']}],
         scheduling: {preemptible: false, onHostMaintenance: TERMINATE}}
        """);
  }

  private static void assertGives(String spec, String json) throws Exception {
    InstanceProperties.Builder expected = InstanceProperties.newBuilder();
    JsonFormat.parser().merge(JsonParser.parseString(json).toString(), expected);

    assertThat(VmProperties.of(Manifests.typed(spec).getSpec(), OWNERS).build())
        .isEqualTo(expected.build());
  }

  private static GenericKubernetesResource object(String yaml) {
    return Manifests.JSON.unmarshal("---\n" + yaml, GenericKubernetesResource.class);
  }
}
