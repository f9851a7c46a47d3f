package io.nodekeel.gcp.machinepool.internal.cloud;

import com.google.cloud.compute.v1.InstanceProperties;
import com.google.cloud.compute.v1.InstanceTemplate;
import com.google.cloud.compute.v1.NetworkInterface;
import com.google.common.collect.Sets;
import com.google.common.hash.Hashing;
import com.google.protobuf.CodedOutputStream;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.gcp.internal.api.Links;
import io.nodekeel.gcp.internal.api.Member;
import io.nodekeel.gcp.internal.api.Templates;
import io.nodekeel.gcp.machinepool.internal.BlockedException;
import io.nodekeel.gcp.machinepool.internal.Leadership;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** One pool's instance templates, as listed at the start of a pass. */
public final class PoolTemplates {
  private static final String OWNER_LABEL = "nodekeel-v1-owner";

  /** A hash that leaves out the bootstrap data, whose token changes every few minutes. */
  private static final String SPEC_LABEL = "nodekeel-v1-spec";

  private final Templates api;
  private final PoolOwnership claim;
  private final Leadership leadership;

  /** The spec hash of each template, by path. */
  private final Map<String, String> specs = new TreeMap<>();

  private final Map<String, List<String>> networks = new TreeMap<>();

  public PoolTemplates(Templates api, PoolOwnership claim, Leadership leadership)
      throws CloudException {
    this.api = api;
    this.claim = claim;
    this.leadership = leadership;
    for (InstanceTemplate template : api.list(claim.group().project(), claim.prefix())) {
      Map<String, String> labels = template.getProperties().getLabelsMap();
      if (claim.owner().equals(labels.get(OWNER_LABEL))) {
        specs.put(pathOf(template.getName()), labels.getOrDefault(SPEC_LABEL, ""));
        networks.put(
            pathOf(template.getName()),
            networksOf(template.getProperties().getNetworkInterfacesList()));
      }
    }
  }

  /** Compute refuses to move a group to a template with another network or subnet. */
  public void requireSameNetwork(String current, InstanceProperties.Builder vm)
      throws BlockedException {
    List<String> fixed = networks.get(current);
    if (fixed != null && !fixed.equals(networksOf(vm.getNetworkInterfacesList()))) {
      throw new BlockedException(
          "InvalidSpec",
          "the group stays on "
              + String.join(", ", fixed)
              + "; another network or subnet needs a new pool");
    }
  }

  /** Returns the path of the template with just this content, which it makes if there is none. */
  public String ensure(InstanceProperties.Builder vm, String bootstrapData, boolean autoscaled)
      throws CloudException {
    String spec = specHash(vm);
    vm.putLabels(OWNER_LABEL, claim.owner())
        .putLabels(SPEC_LABEL, spec)
        .getMetadataBuilder()
        .addItemsBuilder()
        .setKey("user-data")
        .setValue(bootstrapData);
    if (!autoscaled) {
      vm.putLabels(Templates.FIXED_SIZE_LABEL, "true");
    }
    String name = claim.prefix() + hash(vm.build());
    if (!specs.containsKey(pathOf(name))) {
      InstanceTemplate template =
          InstanceTemplate.newBuilder()
              .setName(name)
              .setDescription(claim.description())
              .setProperties(vm)
              .build();
      api.insert(claim.group().project(), template, PoolGroup.newIntent(leadership));
      specs.put(pathOf(name), spec);
    }
    return pathOf(name);
  }

  /** Whether a template has these properties, apart from its bootstrap data. */
  public boolean hasSpec(String template, InstanceProperties.Builder vm) {
    return specHash(vm).equals(specs.get(template));
  }

  /** Whether a VM differs from a new one in more than its bootstrap data. */
  public boolean isOutdated(Member member, String current) {
    return !member.template().isEmpty()
        && !Objects.equals(specs.get(member.template()), specs.get(current));
  }

  public void deleteAllBut(Set<String> kept) throws CloudException {
    for (String path : Sets.difference(specs.keySet(), kept).immutableCopy()) {
      try {
        api.delete(claim.group().project(), Links.lastPart(path), PoolGroup.newIntent(leadership));
      } catch (CloudException e) {
        PoolGroup.rethrowUnlessGone(e);
      }
      specs.remove(path);
    }
  }

  private String specHash(InstanceProperties.Builder vm) {
    return hash(vm.clone().putLabels(OWNER_LABEL, claim.owner()).build());
  }

  private String pathOf(String name) {
    return Templates.pathOf(claim.group().project(), name);
  }

  private static List<String> networksOf(List<NetworkInterface> cards) {
    return cards.stream()
        .flatMap(card -> Stream.of(card.getNetwork(), card.getSubnetwork()))
        .filter(link -> !link.isEmpty())
        .map(Links::path)
        .toList();
  }

  private static String hash(InstanceProperties vm) {
    byte[] bytes = new byte[vm.getSerializedSize()];
    CodedOutputStream out = CodedOutputStream.newInstance(bytes);
    out.useDeterministicSerialization();
    try {
      vm.writeTo(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Hashing.sha256().hashBytes(bytes).toString().substring(0, 16);
  }
}
