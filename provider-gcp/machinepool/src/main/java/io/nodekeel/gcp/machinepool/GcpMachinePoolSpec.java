package io.nodekeel.gcp.machinepool;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the pool's VMs are like. A field that is not set is null. Not thread-safe. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public final class GcpMachinePoolSpec {
  @JsonPropertyDescription("The pool's VMs, sorted. The controller writes it.")
  public @Nullable List<String> providerIDList;

  @Required
  @JsonPropertyDescription("The machine type, such as g2-standard-8.")
  public @Nullable String instanceType;

  @JsonPropertyDescription("The boot image. It wins over imageFamily.")
  public @Nullable String image;

  @JsonPropertyDescription("The path of the boot image's family.")
  public @Nullable String imageFamily;

  @JsonPropertyDescription("The boot disk's size in GB; 30 by default.")
  public @Nullable Long rootDeviceSize;

  @JsonPropertyDescription("The boot disk's type; pd-standard by default.")
  public @Nullable String rootDeviceType;

  @JsonPropertyDescription("The boot disk's key.")
  public @Nullable EncryptionKey rootDiskEncryptionKey;

  @JsonPropertyDescription("More disks, which are deleted with the VM.")
  public @Nullable List<Disk> additionalDisks;

  @JsonPropertyDescription("The name of a subnet in the cluster's region. It cannot be changed.")
  public @Nullable String subnet;

  @JsonPropertyDescription("Whether each VM gets an external address.")
  public @Nullable Boolean publicIP;

  @JsonPropertyDescription("Address ranges for each VM's pods.")
  public @Nullable List<AliasIpRange> aliasIPRanges;

  @JsonPropertyDescription("Network tags besides those of the cluster and the role.")
  public @Nullable List<String> additionalNetworkTags;

  @JsonPropertyDescription("Labels of the VMs, laid over the cluster's.")
  public @Nullable Map<String, String> additionalLabels;

  @JsonPropertyDescription("Metadata besides user-data, which holds the bootstrap data.")
  public @Nullable List<MetadataItem> additionalMetadata;

  @JsonPropertyDescription("Resource Manager tags, laid over the cluster's.")
  public @Nullable List<Tag> resourceManagerTags;

  @JsonPropertyDescription("The VMs' identity; the project's default account if not given.")
  public @Nullable ServiceAccount serviceAccounts;

  @JsonPropertyDescription("Whether the VMs are preemptible. Spot has replaced this.")
  public @Nullable Boolean preemptible;

  @OneOf({"Standard", "Spot"})
  @JsonPropertyDescription("How the VMs are bought.")
  public @Nullable String provisioningModel;

  @OneOf({"Migrate", "Terminate"})
  @JsonPropertyDescription(
      "What maintenance does to a VM. One with GPUs, or a Spot VM, is always terminated.")
  public @Nullable String onHostMaintenance;

  @JsonPropertyDescription("GPUs to attach, where the machine type has none built in.")
  public @Nullable List<Accelerator> guestAccelerators;

  @Default("Enabled")
  @OneOf({"Enabled", "Disabled"})
  @JsonPropertyDescription("Whether a VM may forward packets of other addresses.")
  public @Nullable String ipForwarding;

  @JsonPropertyDescription("Shielded VM options.")
  public @Nullable Shielding shieldedInstanceConfig;

  @OneOf({
    "Enabled",
    "Disabled",
    "AMDEncryptedVirtualization",
    "AMDEncryptedVirtualizationNestedPaging",
    "IntelTrustedDomainExtensions"
  })
  @JsonPropertyDescription("The kind of Confidential VM.")
  public @Nullable String confidentialCompute;

  public GcpMachinePoolSpec() {}

  /** A disk besides the boot disk. Not thread-safe. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public static final class Disk {
    @JsonPropertyDescription("pd-standard by default. A local-ssd has 375 GB.")
    public @Nullable String deviceType;

    @JsonPropertyDescription("In GB; 30 by default.")
    public @Nullable Long size;

    public @Nullable EncryptionKey encryptionKey;
  }

  /** The key of a disk. Not thread-safe. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public static final class EncryptionKey {
    @Required
    @OneOf({"Managed", "Supplied"})
    @JsonPropertyDescription("Only Managed works in a managed instance group.")
    public @Nullable String keyType;

    @Size(max = 85)
    public @Nullable String kmsKeyServiceAccount;

    public @Nullable ManagedKey managedKey;
    public @Nullable SuppliedKey suppliedKey;
  }

  /** A key in Cloud KMS. Not thread-safe. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public static final class ManagedKey {
    @Required
    @Size(max = 160)
    @Pattern("^projects/[^/]+/locations/[^/]+/keyRings/[^/]+/cryptoKeys/.+$")
    public @Nullable String kmsKeyName;
  }

  /** A key of the user's own, in Base64. Validation refuses it. Not thread-safe. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public static final class SuppliedKey {
    public @Nullable String rawKey;
    public @Nullable String rsaEncryptedKey;
  }

  /** An alias range of the network interface. Not thread-safe. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public static final class AliasIpRange {
    @Required
    @JsonPropertyDescription("A prefix length such as /24, an address, or a CIDR range.")
    public @Nullable String ipCidrRange;

    @JsonPropertyDescription("The subnet's secondary range; its primary one by default.")
    public @Nullable String subnetworkRangeName;
  }

  /** One entry of a VM's metadata. Not thread-safe. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public static final class MetadataItem {
    @Required public @Nullable String key;
    public @Nullable String value;
  }

  /** A Resource Manager tag, by its short names. Not thread-safe. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public static final class Tag {
    @Required
    @Size(min = 1, max = 32)
    @JsonPropertyDescription("The organization's number or the project's ID.")
    public @Nullable String parentID;

    @Required
    @Size(min = 1, max = 63)
    public @Nullable String key;

    @Required
    @Size(min = 1, max = 63)
    public @Nullable String value;
  }

  /** A service account and its OAuth scopes. Not thread-safe. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public static final class ServiceAccount {
    public @Nullable String email;
    public @Nullable List<String> scopes;
  }

  /** GPUs of one type. Not thread-safe. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public static final class Accelerator {
    public @Nullable String type;
    public @Nullable Long count;
  }

  /** Secure boot is off by default, and the others are on. Not thread-safe. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public static final class Shielding {
    @OneOf({"Enabled", "Disabled"})
    public @Nullable String secureBoot;

    @OneOf({"Enabled", "Disabled"})
    public @Nullable String virtualizedTrustedPlatformModule;

    @OneOf({"Enabled", "Disabled"})
    public @Nullable String integrityMonitoring;
  }
}
