package io.nodekeel.kubernetes.internal.translate;

import static io.nodekeel.kubernetes.fixtures.Manifests.UNSCHEDULABLE;
import static io.nodekeel.kubernetes.fixtures.Manifests.labelled;
import static io.nodekeel.kubernetes.fixtures.Manifests.object;
import static io.nodekeel.kubernetes.fixtures.Manifests.pod;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.nodekeel.api.cluster.NeighborRule;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.kubernetes.fixtures.Scene;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The pod that a DaemonSet will put on a new node, as other pods' rules see it. */
class DaemonTagsTest {
  private final Scene scene = new Scene().put(cache("{}"));

  @Test
  void bearsATagWhileSomeRuleNamesItsTemplate() {
    assertThat(daemon().tags()).isEmpty();

    scene.put(near("cache", ""));
    assertThat(daemon().tags())
        .containsExactly(scene.pod("cache").shape().neighborRules().get(0).tag());

    List<PodShape> before = scene.state().daemons();
    assertThat(scene.put(near("other", "")).state().daemons()).isSameAs(before);

    scene.delete(near("cache", ""));
    assertThat(daemon().tags()).isEmpty();
  }

  @Test
  void followsTheLabelsOfItsNamespace() {
    scene.put(
        near("cache", "namespaceSelector: {matchLabels: {team: ml}}"),
        object("v1", "Namespace", "default"));
    assertThat(daemon().tags()).isEmpty();

    scene.put(object("v1", "Namespace", "default", labelled("team: ml")));
    assertThat(daemon().tags()).hasSize(1);
  }

  @Test
  void itsAntiAffinityTagsThePodsThatItKeepsAway() {
    scene.put(pod("p", UNSCHEDULABLE, labelled("app: noisy")));
    assertThat(scene.pod("p").shape().tags()).isEmpty();

    scene.put(cache(affinity("podAntiAffinity", "noisy", "")));
    assertThat(daemon().neighborRules())
        .containsExactly(new NeighborRule.Apart("app=noisy in default", "host"));
    assertThat(scene.pod("p").shape().tags()).containsExactly("app=noisy in default");

    assertThat(scene.delete(cache("{}")).pod("p").shape().tags()).isEmpty();
  }

  private PodShape daemon() {
    return scene.state().daemons().get(0);
  }

  private static GenericKubernetesResource cache(String spec) {
    return object(
        "apps/v1",
        "DaemonSet",
        "cache",
        labelled("app: other"),
        "spec: {template: {metadata: {labels: {app: cache}}, spec: %s}}".formatted(spec));
  }

  private static GenericKubernetesResource near(String app, String more) {
    return pod(app, UNSCHEDULABLE, "spec: " + affinity("podAffinity", app, more));
  }

  private static String affinity(String kind, String app, String more) {
    return "{affinity: {%s: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: host, labelSelector: {matchLabels: {app: %s}}, %s}]}}}"
        .formatted(kind, app, more);
  }
}
