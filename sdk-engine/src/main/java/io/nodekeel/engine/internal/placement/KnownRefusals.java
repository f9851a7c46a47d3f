package io.nodekeel.engine.internal.placement;

import com.google.common.collect.ImmutableSetMultimap;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.policy.ClusterSnapshot;

/**
 * Where the scheduler has refused pods that seemed to fit.
 *
 * @param groupsByPod by pod id, the groups of which it refused a node that was new and empty
 * @param shapesByNode by node name, the hash codes of the pod shapes that it refused there
 */
public record KnownRefusals(
    ImmutableSetMultimap<String, String> groupsByPod,
    ImmutableSetMultimap<String, Integer> shapesByNode) {
  public static final KnownRefusals NONE =
      new KnownRefusals(ImmutableSetMultimap.of(), ImmutableSetMultimap.of());

  /** A snapshot that carries them. */
  public interface Carrier {
    KnownRefusals knownRefusals();
  }

  public static KnownRefusals of(ClusterSnapshot snapshot) {
    return snapshot instanceof Carrier carrier ? carrier.knownRefusals() : NONE;
  }

  boolean keepOff(PodShape shape, Bin bin) {
    return !shapesByNode.isEmpty()
        && bin.exists()
        && shapesByNode.containsEntry(bin.name(), shape.hashCode());
  }
}
