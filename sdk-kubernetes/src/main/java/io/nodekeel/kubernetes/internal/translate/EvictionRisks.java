package io.nodekeel.kubernetes.internal.translate;

import static java.util.stream.Collectors.joining;

import io.nodekeel.api.cluster.Taint;
import io.nodekeel.kubernetes.internal.objects.Annotations;
import io.nodekeel.kubernetes.internal.objects.EvictionSettings;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What evicting a pod could cost, where nothing forbids it and its owner has not called it safe.
 */
final class EvictionRisks {
  /**
   * @param setting the change of a setting that accepts the risk; null if there is none
   */
  private record Risk(String cause, @Nullable String setting) {}

  private static final Risk NO_CONTROLLER = new Risk("no controller would start it again", null);

  private static final Risk SYSTEM_POD =
      new Risk(
          "it is in kube-system without a disruption budget",
          "set " + EvictionSettings.SYSTEM_PODS + " to true");

  private static final Risk WOULD_RETURN =
      new Risk("it tolerates every taint, so its successor would land on the same node", null);

  private EvictionRisks() {}

  /**
   * Every risk that keeps the pod on its node, with the remedies; null if there is none.
   *
   * @param budgeted whether a disruption budget selects it
   */
  static @Nullable String of(
      PodInfo pod, boolean budgeted, boolean expendable, EvictionSettings settings) {
    List<Risk> risks = new ArrayList<>(0);
    if (!expendable) {
      String controller = pod.evictionPolicy().controller();
      if (controller.isEmpty()) {
        risks.add(NO_CONTROLLER);
      } else if (!settings.evictsPodsOf(controller)) {
        risks.add(
            new Risk(
                "its " + controller + " could lose its progress",
                "add " + controller + " to " + EvictionSettings.CONTROLLERS));
      }
      String volume = pod.evictionPolicy().localVolume();
      if (volume != null && !settings.localStorage()) {
        risks.add(
            new Risk(
                "its volume " + volume + " is on the node's disk",
                "set " + EvictionSettings.LOCAL_STORAGE + " to true"));
      }
      if (!budgeted && !settings.systemPods() && pod.namespace().equals("kube-system")) {
        risks.add(SYSTEM_POD);
      }
    }
    // An expendable pod's replacement may be lost with the node, unless a disruption budget would
    // protect it.
    if ((!expendable || budgeted) && pod.constraints().shape().tolerates(Taint.REMOVING)) {
      risks.add(WOULD_RETURN);
    }
    return risks.isEmpty() ? null : describe(risks);
  }

  /** Settings are named only if they would be enough. */
  private static String describe(List<Risk> risks) {
    List<String> settings =
        risks.stream().flatMap(risk -> Stream.ofNullable(risk.setting())).toList();
    return risks.stream().map(Risk::cause).collect(joining(" and "))
        + " (to allow it, annotate it "
        + Annotations.SAFE_TO_EVICT
        + "=true"
        + (settings.size() == risks.size() ? ", or " + String.join(" and ", settings) : "")
        + ")";
  }
}
