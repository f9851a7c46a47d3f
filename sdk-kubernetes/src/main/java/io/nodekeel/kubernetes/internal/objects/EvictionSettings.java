package io.nodekeel.kubernetes.internal.objects;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableSet;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;

/**
 * Which pods may be evicted although their owners have not marked them as safe.
 *
 * @param controllers kinds of controller in lower case, beside those that only replicate
 */
public record EvictionSettings(
    boolean localStorage, boolean systemPods, ImmutableSet<String> controllers) {
  private static final String ALL_KINDS = "all";

  private static final ImmutableSet<String> REPLICATING =
      ImmutableSet.of("ReplicaSet", "ReplicationController", "StatefulSet");

  public static final Setting<Boolean> LOCAL_STORAGE =
      Setting.flag(
              "kubernetes.evict-local-storage",
              "Whether pods with a hostPath, or an emptyDir on disk, may be evicted.")
          .withDefault("false");

  public static final Setting<Boolean> SYSTEM_PODS =
      Setting.flag(
              "kubernetes.evict-system-pods",
              "Whether pods in kube-system that have no disruption budget may be evicted.")
          .withDefault("false");

  public static final Setting<ImmutableSet<String>> CONTROLLERS =
      Setting.of(
          "kubernetes.evict-controllers",
          "The further kinds of controller whose pods may be evicted.",
          "all, or a list of kinds such as [CloneSet, Job]",
          EvictionSettings::parseKinds);

  public static EvictionSettings of(Settings settings) {
    return new EvictionSettings(
        settings.get(LOCAL_STORAGE),
        settings.get(SYSTEM_PODS),
        settings.find(CONTROLLERS).orElse(ImmutableSet.of()));
  }

  /** Whether the pods of a controller of this kind may be evicted. */
  public boolean evictsPodsOf(String kind) {
    return REPLICATING.contains(kind)
        || controllers.contains(ALL_KINDS)
        || controllers.contains(Ascii.toLowerCase(kind));
  }

  /** Cluster Autoscaler has a flag for this, whose value must not be taken for a kind. */
  private static ImmutableSet<String> parseKinds(String text) {
    ImmutableSet<String> kinds = ImmutableSet.copyOf(Annotations.items(Ascii.toLowerCase(text)));
    checkArgument(
        kinds.stream().allMatch(kind -> kind.matches("(?!(true|false|yes|no)$)[a-z][a-z0-9]*")));
    return kinds;
  }
}
