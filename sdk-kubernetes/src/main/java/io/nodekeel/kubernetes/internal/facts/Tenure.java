package io.nodekeel.kubernetes.internal.facts;

import static com.google.common.base.Strings.nullToEmpty;

import com.google.common.collect.ImmutableSet;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.api.model.Volume;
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
 * @param risk why evicting it could lose work, though nothing forbids that
 */
public record Tenure(
    boolean nodeBound,
    boolean evictedLast,
    boolean markedSafe,
    @Nullable String forbidden,
    @Nullable Instant forbiddenUntil,
    @Nullable String risk) {
  /** Completes the cause of a hold that an annotation lifts. */
  public static final String UNLESS_MARKED =
      ", and it is not annotated " + Annotations.SAFE_TO_EVICT + "=true";

  static final Tenure NODE_BOUND = new Tenure(true, false, false, null, null, null);

  private static final ImmutableSet<String> REPLICATING =
      ImmutableSet.of("ReplicaSet", "ReplicationController", "StatefulSet");

  static Tenure read(Pod pod, PodSpec spec, PodStatus status, Reading reading) {
    if (reading.annotations().containsKey(Annotations.MIRROR)) {
      return NODE_BOUND;
    }
    String controller =
        pod.getMetadata().getOwnerReferences().stream()
            .filter(owner -> Boolean.TRUE.equals(owner.getController()))
            .map(owner -> nullToEmpty(owner.getKind()))
            .findFirst()
            .orElse("");
    boolean daemon =
        controller.equals("DaemonSet") || reading.annotation(Annotations.DAEMON).equals("true");
    String safe = reading.annotation(Annotations.SAFE_TO_EVICT);
    String forbidden = daemon ? null : unsafe(safe, reading);
    Instant until = null;
    String undisturbed = reading.annotation(Annotations.DO_NOT_DISRUPT);
    if (forbidden == null && !undisturbed.isEmpty() && !undisturbed.equals("false")) {
      forbidden = "it is annotated " + Annotations.DO_NOT_DISRUPT + "=" + undisturbed;
      Optional<Duration> length = GoDuration.tryParse(undisturbed).map(GoDuration::toDuration);
      if (length.isPresent()) {
        until =
            Reading.time(status.getStartTime()).map(start -> start.plus(length.get())).orElse(null);
      } else if (!undisturbed.equals("true")) {
        forbidden =
            reading.malformed(
                Annotations.isNot(Annotations.DO_NOT_DISRUPT, undisturbed, "true or a duration"));
      }
    }
    return new Tenure(
        daemon,
        daemon && reading.annotation(Annotations.EVICT_DAEMON).equals("true"),
        safe.equals("true"),
        forbidden,
        until,
        daemon ? null : risk(controller, spec, reading));
  }

  private static @Nullable String unsafe(String value, Reading reading) {
    return switch (value) {
      case "", "true" -> null;
      case "false", "on-completion" -> "it is annotated " + Annotations.SAFE_TO_EVICT + "=" + value;
      default ->
          reading.malformed(
              Annotations.isNot(Annotations.SAFE_TO_EVICT, value, "true, false or on-completion"));
    };
  }

  private static @Nullable String risk(String controller, PodSpec spec, Reading reading) {
    if (controller.isEmpty()) {
      return "no controller would start it again";
    }
    if (!REPLICATING.contains(controller)) {
      return "its " + controller + " could lose its progress";
    }
    List<String> safe = Annotations.items(reading.annotation(Annotations.SAFE_LOCAL_VOLUMES));
    for (Volume volume : spec.getVolumes()) {
      boolean local =
          volume.getHostPath() != null
              || (volume.getEmptyDir() != null
                  && !"Memory".equals(volume.getEmptyDir().getMedium()));
      if (local && !safe.contains(volume.getName())) {
        return "its volume " + volume.getName() + " is on the node's disk";
      }
    }
    return null;
  }
}
