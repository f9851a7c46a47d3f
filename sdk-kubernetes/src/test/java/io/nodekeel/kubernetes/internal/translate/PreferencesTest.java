package io.nodekeel.kubernetes.internal.translate;

import static io.nodekeel.kubernetes.fixtures.Manifests.UNSCHEDULABLE;
import static io.nodekeel.kubernetes.fixtures.Manifests.inGroup;
import static io.nodekeel.kubernetes.fixtures.Manifests.labelled;
import static io.nodekeel.kubernetes.fixtures.Manifests.node;
import static io.nodekeel.kubernetes.fixtures.Manifests.on;
import static io.nodekeel.kubernetes.fixtures.Manifests.pod;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.LabelRequirement;
import io.nodekeel.api.cluster.NeighborRule;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Preference;
import io.nodekeel.kubernetes.fixtures.Scene;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Preferred affinity and {@code ScheduleAnyway} spread. */
class PreferencesTest {
  private static final String TAG = "app=web in default";

  private static final String OF_NODES =
      "spec: {affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: %s, preference: {matchExpressions: [{key: disk, operator: %s, values: [ssd]}]}}]}}}";

  private static final String OF_PODS =
      "spec: {affinity: {%s: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 7, podAffinityTerm: {topologyKey: zone, labelSelector: {matchLabels: {app: web}}}}]}}}";

  private static final String SPREAD =
      "spec: {topologySpreadConstraints: [{maxSkew: 2, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: web}}}]}";

  private final Scene scene =
      new Scene()
          .put(
              node("host"), pod("web", on("host"), labelled("app: web")), pod("other", on("host")));

  @Test
  void eachKindIsReadAndNoneChangesAnyShape() {
    Pod pod =
        scene
            .put(
                pod(
                    "p",
                    UNSCHEDULABLE,
                    OF_NODES.formatted(30, "In"),
                    OF_PODS.formatted("podAffinity"),
                    OF_PODS.formatted("podAntiAffinity"),
                    SPREAD))
            .pod("p");

    assertThat(pod.preferences())
        .containsExactly(
            Preference.of(30, NodeSelector.allOf(List.of(LabelRequirement.in("disk", "ssd")))),
            Preference.of(7, new NeighborRule.Near(TAG, "zone")),
            Preference.of(7, new NeighborRule.Apart(TAG, "zone")),
            Preference.of(1, new NeighborRule.Spread(TAG, "zone", 2, 1, NodeSelector.ANY, false)));
    assertThat(List.of(pod.shape(), scene.pod("web").shape()))
        .containsOnly(scene.pod("other").shape());
  }

  @Test
  void podsAreTaggedOnlyWhileSomePreferenceNamesThem() {
    assertThat(scene.pod("web").preferenceTags()).isEmpty();

    scene.put(pod("p", UNSCHEDULABLE, SPREAD));
    assertThat(scene.pod("web").preferenceTags()).containsExactly(TAG);
    assertThat(scene.pod("other").preferenceTags()).isEmpty();

    assertThat(scene.delete(pod("p")).pod("web").preferenceTags()).isEmpty();
  }

  @Test
  void kaiHeedsNoSpread() {
    assertThat(scene.put(pod("p", UNSCHEDULABLE, inGroup("g"), SPREAD)).pod("p").preferences())
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"0, In, from 1 to 100", "null, In, required field", "5, Like, Like"})
  void aMalformedOneGivesAWarningAndHoldsNothingBack(String weight, String operator, String cause) {
    Pod pod = scene.put(pod("p", UNSCHEDULABLE, OF_NODES.formatted(weight, operator))).pod("p");

    assertThat(pod.preferences()).isEmpty();
    assertThat(pod.hindrance()).isEmpty();
    assertThat(scene.warnings).singleElement().asString().contains("default/p", cause);
  }
}
