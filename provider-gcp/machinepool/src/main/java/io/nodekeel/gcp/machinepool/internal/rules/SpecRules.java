package io.nodekeel.gcp.machinepool.internal.rules;

import static com.google.common.base.Strings.nullToEmpty;
import static io.nodekeel.gcp.machinepool.internal.OptionalFields.or;
import static io.nodekeel.gcp.machinepool.internal.OptionalFields.orEmpty;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.net.InetAddresses;
import io.nodekeel.gcp.machinepool.GcpMachinePoolSpec;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Values that Compute would refuse with any machine type, found before it is asked. */
public final class SpecRules {
  private static final Pattern NAME = Pattern.compile("[a-z]([-a-z0-9]{0,61}[a-z0-9])?");
  private static final String NAME_RULE =
      "must be 1 to 63 lower-case letters, digits and inner hyphens, and start with a letter";
  private static final int MAX_DISK_GB = 65_536;
  private static final int MAX_VALUE_BYTES = 256 << 10;
  private static final int MAX_METADATA_BYTES = 512 << 10;

  /** Of Compute's 64 each, the controller needs the rest. */
  private static final int MAX_LABELS = 59;

  private static final int MAX_TAGS = 62;
  private static final int MAX_RESOURCE_TAGS = 50;

  private SpecRules() {}

  public static void check(Field field, GcpMachinePoolSpec spec) {
    checkName(field.at("instanceType"), spec.instanceType);
    checkDisks(field, spec);
    checkNetwork(field, spec);
    checkLabels(field.at("additionalLabels"), orEmpty(spec.additionalLabels));
    checkMetadata(field.at("additionalMetadata"), orEmpty(spec.additionalMetadata));
    field
        .at("resourceManagerTags")
        .require(
            orEmpty(spec.resourceManagerTags).size() <= MAX_RESOURCE_TAGS,
            "may have " + MAX_RESOURCE_TAGS + " tags at most");
    field
        .at("guestAccelerators")
        .each(
            spec.guestAccelerators,
            (at, gpus) -> {
              checkName(at.at("type"), gpus.type);
              at.at("count")
                  .require(
                      gpus.count != null && gpus.count >= 1 && gpus.count <= 64,
                      "must be from 1 to 64");
            });
  }

  private static void checkDisks(Field field, GcpMachinePoolSpec spec) {
    checkSize(field.at("rootDeviceSize"), spec.rootDeviceSize);
    checkName(field.at("rootDeviceType"), or(spec.rootDeviceType, "unset"));

    checkKey(field.at("rootDiskEncryptionKey"), spec.rootDiskEncryptionKey);
    field
        .at("additionalDisks")
        .each(
            spec.additionalDisks,
            (at, disk) -> {
              checkSize(at.at("size"), disk.size);
              checkName(at.at("deviceType"), or(disk.deviceType, "unset"));
              checkKey(at.at("encryptionKey"), disk.encryptionKey);
              at.at("encryptionKey")
                  .require(
                      disk.encryptionKey == null || !"local-ssd".equals(disk.deviceType),
                      "a local SSD takes no key");
            });
  }

  private static void checkSize(Field field, @Nullable Long size) {
    field.require(
        size == null || (size >= 0 && size <= MAX_DISK_GB),
        "must be from 1 to " + MAX_DISK_GB + " GB");
  }

  private static void checkKey(Field field, GcpMachinePoolSpec.@Nullable EncryptionKey key) {
    if (key == null) {
      return;
    }
    if ("Supplied".equals(key.keyType) || key.suppliedKey != null) {
      field.refuse(
          "a supplied key does not work in a managed instance group; use keyType Managed with managedKey alone");
    } else {
      field.at("managedKey").require(key.managedKey != null, "is required for keyType Managed");
    }
  }

  private static void checkNetwork(Field field, GcpMachinePoolSpec spec) {
    checkName(field.at("subnet"), or(spec.subnet, "unset"));
    Field tags = field.at("additionalNetworkTags");
    tags.require(
        orEmpty(spec.additionalNetworkTags).size() <= MAX_TAGS,
        "may have " + MAX_TAGS + " tags at most");
    tags.each(spec.additionalNetworkTags, SpecRules::checkName);
    field
        .at("aliasIPRanges")
        .each(
            spec.aliasIPRanges,
            (at, range) -> {
              at.at("ipCidrRange")
                  .require(
                      isRange(or(range.ipCidrRange, "")),
                      "must be a prefix length such as /24, an IPv4 address, or a CIDR range");
              checkName(at.at("subnetworkRangeName"), or(range.subnetworkRangeName, "unset"));
            });
  }

  private static boolean isRange(String text) {
    String address = text.replaceFirst("/(3[0-2]|[12]?\\d)$", "");
    return address.isEmpty()
        ? !text.isEmpty()
        : address.matches("[\\d.]+") && InetAddresses.isInetAddress(address);
  }

  /** Labels are lower-cased on their way to Compute. */
  private static void checkLabels(Field field, Map<String, String> labels) {
    field.require(labels.size() <= MAX_LABELS, "may have " + MAX_LABELS + " labels at most");
    labels.forEach(
        (key, value) -> {
          field
              .at(key)
              .require(
                  key.matches("\\p{L}[-_\\p{L}\\p{N}]{0,62}")
                      && nullToEmpty(value).matches("[-_\\p{L}\\p{N}]{0,63}"),
                  "a label's key and value may have 63 letters, digits, hyphens and underscores, and the key starts with a letter");
          field
              .at(key)
              .require(
                  !Ascii.toLowerCase(key).startsWith("nodekeel-"),
                  "labels that start with nodekeel- are the controller's");
        });
  }

  private static void checkMetadata(Field field, List<GcpMachinePoolSpec.MetadataItem> items) {
    field.require(
        items.stream()
                .mapToLong(item -> (item.key + or(item.value, "")).getBytes(UTF_8).length)
                .sum()
            < MAX_METADATA_BYTES,
        "may be 512 KiB in all, with the bootstrap data");
    Set<String> seen = new HashSet<>();
    field.each(
        items,
        (at, item) -> {
          String key = or(item.key, "");
          at.at("key")
              .require(
                  key.matches("[-_a-zA-Z0-9]{1,128}"),
                  "must be 1 to 128 letters, digits, hyphens and underscores");
          at.at("key")
              .require(!key.equals("user-data"), "user-data is taken by the bootstrap data");
          at.at("key").require(seen.add(key), "is given twice");
          at.at("value")
              .require(
                  or(item.value, "").getBytes(UTF_8).length <= MAX_VALUE_BYTES,
                  "may be 256 KiB at most");
        });
  }

  private static void checkName(Field field, @Nullable String name) {
    field.require(name != null && NAME.matcher(name).matches(), NAME_RULE);
  }
}
