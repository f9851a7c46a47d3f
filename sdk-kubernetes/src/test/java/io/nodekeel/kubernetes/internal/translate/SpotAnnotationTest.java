package io.nodekeel.kubernetes.internal.translate;

import static io.nodekeel.kubernetes.fixtures.Manifests.UNSCHEDULABLE;
import static io.nodekeel.kubernetes.fixtures.Manifests.annotated;
import static io.nodekeel.kubernetes.fixtures.Manifests.inGroup;
import static io.nodekeel.kubernetes.fixtures.Manifests.node;
import static io.nodekeel.kubernetes.fixtures.Manifests.on;
import static io.nodekeel.kubernetes.fixtures.Manifests.pod;
import static io.nodekeel.kubernetes.fixtures.Manifests.podGroup;
import static io.nodekeel.kubernetes.fixtures.Manifests.queue;
import static io.nodekeel.kubernetes.fixtures.Requests.buffer;
import static io.nodekeel.kubernetes.fixtures.Requests.request;
import static io.nodekeel.kubernetes.fixtures.Requests.template;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.nodekeel.api.cluster.CapacityRequest;
import io.nodekeel.api.cluster.Pod.Mobility;
import io.nodekeel.api.cluster.Pod.Spot;
import io.nodekeel.api.config.Settings;
import io.nodekeel.kubernetes.fixtures.Scene;
import java.util.Map;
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

  @Test
  void aStandInHasItsTemplatesWishAndIsMovableOnlyInABuffer() {
    Scene requests =
        new Scene(
                Settings.of(
                    Map.of(
                        "kubernetes.provisioning-requests",
                        true,
                        "kubernetes.capacity-buffers",
                        true)))
            .put(
                template("plain", "cpu: '1'"),
                template("picky", "cpu: '1'", "template: {" + spot("false") + "}"),
                request("plain", 1),
                buffer("a", "podTemplateRef: {name: plain}, replicas: 1"),
                buffer("b", "podTemplateRef: {name: picky}, replicas: 1"));

    assertThat(requests.state().capacityRequests())
        .extracting(
            CapacityRequest::kind,
            each -> each.pods().get(0).mobility(),
            each -> each.pods().get(0).spot())
        .containsExactlyInAnyOrder(
            tuple(CapacityRequest.Kind.PROVISION, Mobility.PROTECTED, Spot.UNSTATED),
            tuple(CapacityRequest.Kind.BUFFER, Mobility.MOVABLE, Spot.UNSTATED),
            tuple(CapacityRequest.Kind.BUFFER, Mobility.MOVABLE, Spot.FORBIDDEN));
  }

  private static String spot(String value) {
    return value.isEmpty() ? "" : annotated("nodekeel.io/spot", value);
  }
}
