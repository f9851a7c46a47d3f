package io.nodekeel.kubernetes.internal.objects;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.Pod.Spot;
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
public record GangAnnotations(@Nullable ImmutableList<String> topologyKeys, Spot spot) {
  public static final GangAnnotations NONE = new GangAnnotations(null, Spot.UNSTATED);

  private static final Pattern LABEL_KEY =
      Pattern.compile("([a-z0-9.-]+/)?[A-Za-z0-9][A-Za-z0-9._-]*");

  public static GangAnnotations read(ParseContext context) {
    return context.share(
        parse(
            context.annotation(Annotations.GANG_TOPOLOGY),
            context.annotation(Annotations.SPOT),
            "the annotation " + Annotations.GANG_TOPOLOGY,
            "the annotation " + Annotations.SPOT));
  }

  /** Reads the two values, which are empty if absent. The names say where each stands. */
  public static GangAnnotations parse(
      String topology, String spot, String topologyName, String spotName) {
    checkArgument(
        Set.of("", "true", "false").contains(spot),
        "%s is \"%s\", which is not true or false",
        spotName,
        spot);
    List<String> keys = topology.equals("none") ? List.of() : Annotations.items(topology);
    checkArgument(
        keys.stream().allMatch(LABEL_KEY.asMatchPredicate()),
        "%s is \"%s\", which is not none or a comma-separated list of label keys",
        topologyName,
        topology);
    return new GangAnnotations(
        topology.isBlank() ? null : ImmutableList.copyOf(keys), spotOf(spot));
  }

  /** A group's own values come before its pods'. Otherwise Spot needs every pod to allow it. */
  public GangAnnotations over(List<GangAnnotations> ofPods) {
    return new GangAnnotations(
        Stream.concat(Stream.of(this), ofPods.stream())
            .map(GangAnnotations::topologyKeys)
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null),
        spot == Spot.UNSTATED
                && !ofPods.isEmpty()
                && ofPods.stream().allMatch(GangAnnotations::allowsSpot)
            ? Spot.ALLOWED
            : spot);
  }

  /** A value that is not understood forbids Spot, which is the safe reading. */
  public static Spot spotOf(String value) {
    return value.isEmpty() ? Spot.UNSTATED : value.equals("true") ? Spot.ALLOWED : Spot.FORBIDDEN;
  }

  public boolean allowsSpot() {
    return spot == Spot.ALLOWED;
  }

  public void applyTo(Gang.Builder gang) {
    gang.spotAllowed(allowsSpot());
    if (topologyKeys != null) {
      gang.topologyKeys(topologyKeys);
    }
  }

  /** Starts a gang that departs from the defaults as these say. */
  public Gang.Builder gang(String id) {
    Gang.Builder gang = Gang.builder(id);
    applyTo(gang);
    return gang;
  }
}
