package io.nodekeel.kubernetes.internal.translate;

import static io.nodekeel.kubernetes.fixtures.Manifests.UNSCHEDULABLE;
import static io.nodekeel.kubernetes.fixtures.Manifests.annotated;
import static io.nodekeel.kubernetes.fixtures.Manifests.inGroup;
import static io.nodekeel.kubernetes.fixtures.Manifests.node;
import static io.nodekeel.kubernetes.fixtures.Manifests.on;
import static io.nodekeel.kubernetes.fixtures.Manifests.pod;
import static io.nodekeel.kubernetes.fixtures.Manifests.podGroup;
import static io.nodekeel.kubernetes.fixtures.Manifests.queue;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.Pod.Spot;
import io.nodekeel.kubernetes.fixtures.Scene;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpotAnnotationTest {
  private final Scene scene = new Scene().put(node("host"), queue("team", -1, -1));

  @ParameterizedTest
  @CsvSource({"'', UNSTATED, 0", "true, ALLOWED, 0", "false, FORBIDDEN, 0", "yes, FORBIDDEN, 1"})
  void itIsReadOnAPodThatIsInNoGroup(String value, Spot expected, int warnings) {
    scene.put(pod("pending", UNSCHEDULABLE, spot(value)));
    assertThat(scene.warnings).hasSize(warnings);
    scene.put(pod("running", on("host"), spot(value)));

    assertThat(scene.pod("pending").spot()).isEqualTo(expected);
    assertThat(scene.pod("pending").hindrance()).isEmpty();
    assertThat(scene.pod("running").spot()).isEqualTo(expected);
  }

  @Test
  void aChangeOnARunningPodShows() {
    scene.put(pod("p", on("host"))).state();

    assertThat(scene.put(pod("p", on("host"), spot("true"))).pod("p").spot())
        .isEqualTo(Spot.ALLOWED);
  }

  @ParameterizedTest
  @CsvSource({
    "true, '', ALLOWED",
    "false, '', FORBIDDEN",
    "'', true, ALLOWED",
    "true, false, FORBIDDEN",
    "false, true, FORBIDDEN"
  })
  void aPodGroupOfOneSpeaksForItsPodAndEitherMayForbid(
      String ofGroup, String ofPod, Spot expected) {
    scene.put(
        podGroup("g", "minMember: 1", spot(ofGroup)),
        pod("p", inGroup("g"), UNSCHEDULABLE, spot(ofPod)));

    assertThat(scene.pod("p").spot()).isEqualTo(expected);
  }

  @Test
  void aGangThatForbidsItIsNotOverruledByItsPods() {
    scene.put(
        podGroup("g", "minMember: 2", spot("false")),
        pod("a", inGroup("g"), UNSCHEDULABLE, spot("true")),
        pod("b", inGroup("g"), UNSCHEDULABLE, spot("true")));

    assertThat(scene.pod("a").gang().orElseThrow().spotAllowed()).isFalse();
  }

  private static String spot(String value) {
    return value.isEmpty() ? "" : annotated("nodekeel.io/spot", value);
  }
}
