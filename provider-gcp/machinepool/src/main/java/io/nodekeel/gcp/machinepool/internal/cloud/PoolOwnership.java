package io.nodekeel.gcp.machinepool.internal.cloud;

import com.google.common.base.Strings;
import io.nodekeel.gcp.internal.api.GroupName;
import io.nodekeel.gcp.internal.api.Links;
import io.nodekeel.gcp.internal.api.Location;
import io.nodekeel.gcp.machinepool.GcpMachinePool;
import io.nodekeel.gcp.machinepool.internal.BlockedException;
import io.nodekeel.gcp.machinepool.internal.cluster.Owners;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a pool owns in the cloud. It is saved just before anything is made, in an annotation,
 * because upstream's CRD prunes the status and {@code clusterctl move} drops it.
 *
 * @param owner marks the group and the templates; unlike the pool's UID, it survives a move
 * @param credentials as {@link Owners#credentials}, for a deletion that outlives the GCPCluster
 */
public record PoolOwnership(String pool, String owner, GroupName group, String credentials) {
  public static final String ANNOTATION = "nodekeel.io/gcp-claim";
  private static final String VERSION = "v1";

  /**
   * The credentials are as someone typed them, and a slip there must not block the pool for ever.
   */
  private static final Pattern WORDS =
      Pattern.compile(VERSION + " ([^/\\s]+/[^/\\s]+) (\\S+) (\\S+)(?: ((?s).*/.*))?");

  public static PoolOwnership stake(GcpMachinePool pool, Owners owners) throws BlockedException {
    List<String> zones = owners.zones();
    String key = keyOf(pool);
    String name =
        CloudNames.of(owners.clusterName() + "-" + pool.getMetadata().getName(), 54)
            + "-"
            + CloudNames.hash(key, 8);
    Location location =
        new Location(owners.project(), zones.size() == 1 ? zones.get(0) : owners.region());
    return new PoolOwnership(
        key,
        CloudNames.hash(pool.getMetadata().getUid(), 16),
        new GroupName(location, name),
        owners.credentials());
  }

  /** Empty too if the annotation was copied from another pool. */
  public static Optional<PoolOwnership> of(GcpMachinePool pool) throws BlockedException {
    String text = pool.getMetadata().getAnnotations().get(ANNOTATION);
    if (text == null) {
      return Optional.empty();
    }
    Matcher words = WORDS.matcher(text);
    Optional<GroupName> group =
        words.matches() ? GroupName.parse(words.group(3)) : Optional.empty();
    if (group.isEmpty()) {
      throw new BlockedException(
          "UnreadableClaim",
          "the annotation " + ANNOTATION + " is damaged, or from a later version");
    }
    return Optional.of(
            new PoolOwnership(
                words.group(1), words.group(2), group.get(), Strings.nullToEmpty(words.group(4))))
        .filter(claim -> claim.pool().equals(keyOf(pool)));
  }

  public PoolOwnership withCredentials(String secret) {
    return new PoolOwnership(pool, owner, group, secret);
  }

  public PoolOwnership withGroup(GroupName name) {
    return new PoolOwnership(pool, owner, name, credentials);
  }

  public String annotation() {
    return String.join(" ", VERSION, pool, owner, group.path(), credentials).strip();
  }

  /** The ownership mark goes in the description, because instance groups have no labels. */
  String description() {
    return "nodekeel-pool/" + VERSION + " " + pool + " " + owner;
  }

  /** The start of the names of the pool's templates and VMs. */
  String prefix() {
    return CloudNames.of(Links.lastPart(pool), 46) + "-";
  }

  private static String keyOf(GcpMachinePool pool) {
    return pool.getMetadata().getNamespace() + "/" + pool.getMetadata().getName();
  }
}
