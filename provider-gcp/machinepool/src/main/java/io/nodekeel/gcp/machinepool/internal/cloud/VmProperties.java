package io.nodekeel.gcp.machinepool.internal.cloud;

import static com.google.common.base.Strings.isNullOrEmpty;
import static com.google.common.base.Strings.nullToEmpty;
import static io.nodekeel.gcp.machinepool.internal.OptionalFields.or;
import static io.nodekeel.gcp.machinepool.internal.OptionalFields.orEmpty;

import com.google.cloud.compute.v1.AttachedDisk;
import com.google.cloud.compute.v1.InstanceProperties;
import com.google.cloud.compute.v1.Scheduling;
import com.google.common.base.Ascii;
import io.nodekeel.gcp.machinepool.GcpMachinePoolSpec;
import io.nodekeel.gcp.machinepool.internal.BlockedException;
import io.nodekeel.gcp.machinepool.internal.cluster.Owners;
import io.nodekeel.gcp.machinepool.internal.rules.MachineRules;
import io.nodekeel.gcp.machinepool.internal.rules.MachineType;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns a valid spec into the properties of an instance template. */
public final class VmProperties {
  private static final Pattern MINOR_VERSION = Pattern.compile("v?(\\d+)\\.(\\d+).*");

  private static final long DEFAULT_DISK_GB = 30;
  private static final long LOCAL_SSD_GB = 375;

  private VmProperties() {}

  /** All but the bootstrap data and the tags, which need look-ups. */
  public static InstanceProperties.Builder of(GcpMachinePoolSpec spec, Owners owners)
      throws BlockedException {
    InstanceProperties.Builder vm =
        InstanceProperties.newBuilder()
            .setMachineType(or(spec.instanceType, ""))
            .setCanIpForward(!"Disabled".equals(spec.ipForwarding));
    addDisks(vm, spec, imageOf(spec, owners));
    addNetwork(vm, spec, owners);
    addScheduling(vm, spec);
    addProtection(vm, spec);
    for (Map<String, String> labels : List.of(owners.labels(), orEmpty(spec.additionalLabels))) {
      new TreeMap<>(labels)
          .forEach(
              (key, value) ->
                  vm.putLabels(
                      key.toLowerCase(Locale.ROOT), nullToEmpty(value).toLowerCase(Locale.ROOT)));
    }
    vm.putLabels(CloudNames.of("capg-cluster-" + owners.clusterName(), 63), "owned")
        .putLabels("capg-role", owners.role());
    for (GcpMachinePoolSpec.MetadataItem item : orEmpty(spec.additionalMetadata)) {
      vm.getMetadataBuilder()
          .addItemsBuilder()
          .setKey(or(item.key, ""))
          .setValue(or(item.value, ""));
    }
    GcpMachinePoolSpec.ServiceAccount account = spec.serviceAccounts;
    vm.addServiceAccountsBuilder()
        .setEmail(account == null ? "default" : or(account.email, "default"))
        .addAllScopes(
            account == null
                ? List.of("https://www.googleapis.com/auth/cloud-platform")
                : orEmpty(account.scopes));
    return vm;
  }

  private static String imageOf(GcpMachinePoolSpec spec, Owners owners) throws BlockedException {
    String given = or(spec.image, or(spec.imageFamily, ""));
    if (!given.isEmpty()) {
      return given;
    }
    Matcher version = MINOR_VERSION.matcher(owners.kubernetesVersion());
    if (!version.matches()) {
      throw new BlockedException(
          "InvalidSpec", "give spec.image or spec.imageFamily, or a version in the MachinePool");
    }
    return "projects/%s/global/images/family/capi-ubuntu-1804-k8s-v%s-%s"
        .formatted(owners.project(), version.group(1), version.group(2));
  }

  private static void addDisks(
      InstanceProperties.Builder vm, GcpMachinePoolSpec spec, String image) {
    addDisk(vm, spec.rootDeviceType, spec.rootDeviceSize, spec.rootDiskEncryptionKey)
        .setBoot(true)
        .getInitializeParamsBuilder()
        .setSourceImage(image);
    orEmpty(spec.additionalDisks)
        .forEach(disk -> addDisk(vm, disk.deviceType, disk.size, disk.encryptionKey));
  }

  private static AttachedDisk.Builder addDisk(
      InstanceProperties.Builder vm,
      @Nullable String type,
      @Nullable Long size,
      GcpMachinePoolSpec.@Nullable EncryptionKey key) {
    AttachedDisk.Builder disk = vm.addDisksBuilder().setAutoDelete(true);
    disk.getInitializeParamsBuilder()
        .setDiskType(or(type, MachineRules.DEFAULT_DISK_TYPE))
        .setDiskSizeGb(or(size, DEFAULT_DISK_GB));
    if ("local-ssd".equals(type)) {
      disk.setType("SCRATCH")
          .setInterface("NVME")
          .getInitializeParamsBuilder()
          .setDiskSizeGb(LOCAL_SSD_GB);
    }
    if (key != null && key.managedKey != null) {
      disk.getDiskEncryptionKeyBuilder().setKmsKeyName(or(key.managedKey.kmsKeyName, ""));
      if (key.kmsKeyServiceAccount != null) {
        disk.getDiskEncryptionKeyBuilder().setKmsKeyServiceAccount(key.kmsKeyServiceAccount);
      }
    }
    return disk;
  }

  private static void addNetwork(
      InstanceProperties.Builder vm, GcpMachinePoolSpec spec, Owners owners) {
    String project = "projects/" + owners.networkProject();
    var card =
        vm.addNetworkInterfacesBuilder()
            .setNetwork(project + "/global/networks/" + owners.network());
    if (!isNullOrEmpty(spec.subnet)) {
      card.setSubnetwork(project + "/regions/" + owners.region() + "/subnetworks/" + spec.subnet);
    }
    if (Boolean.TRUE.equals(spec.publicIP)) {
      card.addAccessConfigsBuilder().setName("External NAT").setType("ONE_TO_ONE_NAT");
    }
    for (GcpMachinePoolSpec.AliasIpRange range : orEmpty(spec.aliasIPRanges)) {
      var alias = card.addAliasIpRangesBuilder().setIpCidrRange(or(range.ipCidrRange, ""));
      if (!isNullOrEmpty(range.subnetworkRangeName)) {
        alias.setSubnetworkRangeName(range.subnetworkRangeName);
      }
    }
    Set<String> tags = new LinkedHashSet<>(orEmpty(spec.additionalNetworkTags));
    tags.add(CloudNames.of(owners.clusterName() + "-" + owners.role(), 63));
    tags.add(CloudNames.of(owners.clusterName(), 63));
    vm.getTagsBuilder().addAllItems(tags);
  }

  private static void addScheduling(InstanceProperties.Builder vm, GcpMachinePoolSpec spec) {
    for (GcpMachinePoolSpec.Accelerator gpus : orEmpty(spec.guestAccelerators)) {
      vm.addGuestAcceleratorsBuilder()
          .setAcceleratorType(or(gpus.type, ""))
          .setAcceleratorCount((int) or(gpus.count, 1));
    }
    boolean preemptible = MachineRules.isPreemptible(spec);
    Scheduling.Builder scheduling = vm.getSchedulingBuilder().setPreemptible(preemptible);
    if (spec.provisioningModel != null) {
      scheduling.setProvisioningModel(Ascii.toUpperCase(spec.provisioningModel));
    }
    if (preemptible) {
      scheduling.setAutomaticRestart(false);
    }
    // Compute cannot migrate these.
    if (preemptible || vm.getGuestAcceleratorsCount() > 0 || MachineType.of(spec).hasGpus()) {
      scheduling.setOnHostMaintenance("TERMINATE");
    } else if (spec.onHostMaintenance != null) {
      scheduling.setOnHostMaintenance(Ascii.toUpperCase(spec.onHostMaintenance));
    }
  }

  private static void addProtection(InstanceProperties.Builder vm, GcpMachinePoolSpec spec) {
    GcpMachinePoolSpec.Shielding shielding = spec.shieldedInstanceConfig;
    if (shielding != null) {
      vm.getShieldedInstanceConfigBuilder()
          .setEnableSecureBoot("Enabled".equals(shielding.secureBoot))
          .setEnableVtpm(!"Disabled".equals(shielding.virtualizedTrustedPlatformModule))
          .setEnableIntegrityMonitoring(!"Disabled".equals(shielding.integrityMonitoring));
    }
    if (spec.confidentialCompute != null) {
      var confidential =
          vm.getConfidentialInstanceConfigBuilder()
              .setEnableConfidentialCompute(!spec.confidentialCompute.equals("Disabled"));
      switch (spec.confidentialCompute) {
        case "AMDEncryptedVirtualization" -> confidential.setConfidentialInstanceType("SEV");
        case "AMDEncryptedVirtualizationNestedPaging" ->
            confidential.setConfidentialInstanceType("SEV_SNP");
        case "IntelTrustedDomainExtensions" -> confidential.setConfidentialInstanceType("TDX");
        default -> {}
      }
    }
  }
}
