package io.nodekeel.kubernetes.internal.objects;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a PodGroup or a pod departs from the defaults for gangs.
 *
 * @param topologyKeys null if the default stands
 */
public record GangAnnotations(@Nullable ImmutableList<String> topologyKeys, boolean spot) {
  public static final GangAnnotations NONE = new GangAnnotations(null, false);

  private static final Pattern LABEL_KEY =
      Pattern.compile("([a-z0-9.-]+/)?[A-Za-z0-9][A-Za-z0-9._-]*");

  public static GangAnnotations read(ParseContext context) {
    String spot = context.annotation(Annotations.SPOT);
    if (!Set.of("", "true", "false").contains(spot)) {
      throw new IllegalArgumentException(
          Annotations.isNot(Annotations.SPOT, spot, "true or false"));
    }
    String topology = context.annotation(Annotations.GANG_TOPOLOGY);
    List<String> keys = topology.equals("none") ? List.of() : Annotations.items(topology);
    if (!keys.stream().allMatch(LABEL_KEY.asMatchPredicate())) {
      throw new IllegalArgumentException(
          Annotations.isNot(
              Annotations.GANG_TOPOLOGY, topology, "none or a comma-separated list of label keys"));
    }
    return context.share(
        new GangAnnotations(
            topology.isBlank() ? null : ImmutableList.copyOf(keys), spot.equals("true")));
  }

  /**
   * A group's annotations take precedence over its pods'. Otherwise Spot needs every pod to allow
   * it.
   */
  public GangAnnotations over(List<GangAnnotations> ofPods) {
    return new GangAnnotations(
        Stream.concat(Stream.of(this), ofPods.stream())
            .map(GangAnnotations::topologyKeys)
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null),
        spot || (!ofPods.isEmpty() && ofPods.stream().allMatch(GangAnnotations::spot)));
  }

  /** Starts a gang that departs from the defaults as these say. */
  public Gang.Builder gang(String id) {
    Gang.Builder gang = Gang.builder(id).spotAllowed(spot);
    return topologyKeys == null ? gang : gang.topologyKeys(topologyKeys);
  }
}
