package io.nodekeel.kubernetes.internal.constraints;

import com.google.common.collect.ImmutableList;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PreferredSchedulingTerm;
import io.nodekeel.api.cluster.Preference;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import java.util.ArrayList;
import java.util.List;

/**
 * The preferred affinity and {@code ScheduleAnyway} spread in a pod's spec. The replicas of a
 * workload share one instance.
 *
 * @param queries what the tags in its rules stand for
 */
public record PodPreferences(ImmutableList<Preference> all, ImmutableList<PodQuery> queries) {
  public static final PodPreferences NONE =
      new PodPreferences(ImmutableList.of(), ImmutableList.of());

  /**
   * Malformed preferences give a warning and are left out, since the pod can run without them.
   *
   * @param withSpread false for a scheduler that does not evaluate topology spread
   */
  public static PodPreferences read(PodSpec spec, boolean withSpread, ParseContext context) {
    Affinity affinity = spec.getAffinity();
    if (affinity == null && spec.getTopologySpreadConstraints().isEmpty()) {
      return NONE;
    }
    InterPodAffinity interPod = new InterPodAffinity(context.namespace(), context.labels());
    List<Preference> all = new ArrayList<>();
    try {
      if (affinity != null) {
        all.addAll(ofNodes(affinity));
        all.addAll(interPod.preferredAffinity(affinity));
      }
      if (withSpread) {
        all.addAll(interPod.preferredSpread(spec.getTopologySpreadConstraints()));
      }
    } catch (IllegalArgumentException | NullPointerException e) {
      context.warn(
          "Malformed",
          "The preferences of pod "
              + context.key()
              + " are ignored: "
              + ParseContext.flawOf(e)
              + ".");
      return NONE;
    }
    return all.isEmpty()
        ? NONE
        : context.share(
            new PodPreferences(ImmutableList.copyOf(all), ImmutableList.copyOf(interPod.queries)));
  }

  private static List<Preference> ofNodes(Affinity affinity) {
    List<PreferredSchedulingTerm> terms =
        affinity.getNodeAffinity() == null
            ? List.of()
            : affinity.getNodeAffinity().getPreferredDuringSchedulingIgnoredDuringExecution();
    return terms.stream()
        .map(
            term ->
                Preference.of(
                    term.getWeight(),
                    Selectors.anyOf(List.of(term.getPreference()), ZoneLabels.WELL_KNOWN)))
        .toList();
  }
}
