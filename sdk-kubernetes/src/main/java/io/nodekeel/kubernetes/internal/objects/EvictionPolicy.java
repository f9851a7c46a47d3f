package io.nodekeel.kubernetes.internal.objects;

import static com.google.common.base.Strings.nullToEmpty;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.api.model.Volume;
import io.nodekeel.api.cluster.Pod.Owner;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import io.nodekeel.scheduling.model.GoDuration;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a pod itself says about being evicted. Causes complete "it cannot be evicted because …".
 *
 * @param nodeBound whether it ends with its node
 * @param markedSafe whether its owner has said that it may be evicted
 * @param forbidden why its owner has said that it must not be
 * @param forbiddenUntil when that ends; null if it does not
 * @param controller the kind of its controller; empty if it has none
 * @param localVolume a volume on the node's disk that it has not listed as safe to lose
 */
public record EvictionPolicy(
    boolean nodeBound,
    boolean evictedLast,
    boolean markedSafe,
    @Nullable String forbidden,
    @Nullable Instant forbiddenUntil,
    String controller,
    @Nullable String localVolume) {

  public static final EvictionPolicy NODE_BOUND =
      new EvictionPolicy(true, false, false, null, null, "", null);

  public static EvictionPolicy read(Pod pod, PodSpec spec, PodStatus status, ParseContext context) {
    if (context.annotations().containsKey(Annotations.MIRROR)) {
      return NODE_BOUND;
    }
    String controller = controllerOf(pod).map(Owner::kind).orElse("");
    boolean daemon =
        controller.equals("DaemonSet") || context.annotation(Annotations.DAEMON).equals("true");
    String safe = context.annotation(Annotations.SAFE_TO_EVICT);
    String forbidden = daemon ? null : unsafe(safe, context);
    Instant until = null;
    String undisturbed = context.annotation(Annotations.DO_NOT_DISRUPT);
    if (forbidden == null && !undisturbed.isEmpty() && !undisturbed.equals("false")) {
      forbidden = "it is annotated " + Annotations.DO_NOT_DISRUPT + "=" + undisturbed;
      Optional<Duration> length = GoDuration.tryParse(undisturbed).map(GoDuration::toDuration);
      if (length.isPresent()) {
        until =
            ParseContext.time(status.getStartTime())
                .map(start -> start.plus(length.get()))
                .orElse(null);
      } else if (!undisturbed.equals("true")) {
        forbidden =
            context.malformed(
                Annotations.isNot(Annotations.DO_NOT_DISRUPT, undisturbed, "true or a duration"));
      }
    }
    return new EvictionPolicy(
        daemon,
        daemon && context.annotation(Annotations.EVICT_DAEMON).equals("true"),
        safe.equals("true"),
        forbidden,
        until,
        controller,
        daemon ? null : localVolume(spec, context));
  }

  public static Optional<Owner> controllerOf(Pod pod) {
    return pod.getMetadata().getOwnerReferences().stream()
        .filter(owner -> Boolean.TRUE.equals(owner.getController()))
        .map(owner -> new Owner(nullToEmpty(owner.getKind()), nullToEmpty(owner.getName())))
        .findFirst();
  }

  /** A copy that forbids eviction for good, whatever the pod's annotations say. */
  public EvictionPolicy forbiddenBecause(String cause) {
    return new EvictionPolicy(nodeBound, false, false, cause, null, controller, localVolume);
  }

  private static @Nullable String unsafe(String value, ParseContext context) {
    return switch (value) {
      case "", "true" -> null;
      case "false", "on-completion" -> "it is annotated " + Annotations.SAFE_TO_EVICT + "=" + value;
      default ->
          context.malformed(
              Annotations.isNot(Annotations.SAFE_TO_EVICT, value, "true, false or on-completion"));
    };
  }

  private static @Nullable String localVolume(PodSpec spec, ParseContext context) {
    List<String> safe = Annotations.items(context.annotation(Annotations.SAFE_LOCAL_VOLUMES));
    for (Volume volume : spec.getVolumes()) {
      boolean local =
          volume.getHostPath() != null
              || (volume.getEmptyDir() != null
                  && !"Memory".equals(volume.getEmptyDir().getMedium()));
      if (local && !safe.contains(volume.getName())) {
        return volume.getName();
      }
    }
    return null;
  }
}
