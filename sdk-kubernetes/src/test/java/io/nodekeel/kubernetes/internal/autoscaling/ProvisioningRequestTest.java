package io.nodekeel.kubernetes.internal.autoscaling;

import static io.nodekeel.kubernetes.fixtures.Manifests.UNSCHEDULABLE;
import static io.nodekeel.kubernetes.fixtures.Manifests.annotated;
import static io.nodekeel.kubernetes.fixtures.Manifests.asking;
import static io.nodekeel.kubernetes.fixtures.Manifests.inGroup;
import static io.nodekeel.kubernetes.fixtures.Manifests.node;
import static io.nodekeel.kubernetes.fixtures.Manifests.on;
import static io.nodekeel.kubernetes.fixtures.Manifests.pod;
import static io.nodekeel.kubernetes.fixtures.Manifests.with;
import static io.nodekeel.kubernetes.fixtures.Requests.CHECK;
import static io.nodekeel.kubernetes.fixtures.Requests.conditions;
import static io.nodekeel.kubernetes.fixtures.Requests.consuming;
import static io.nodekeel.kubernetes.fixtures.Requests.parameters;
import static io.nodekeel.kubernetes.fixtures.Requests.request;
import static io.nodekeel.kubernetes.fixtures.Requests.template;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.nodekeel.api.cluster.CapacityRequest;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.kubernetes.fixtures.Scene;
import io.nodekeel.kubernetes.internal.source.StatusUpdate;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a ProvisioningRequest asks of the planner, and what it is told of each answer. */
class ProvisioningRequestTest {
  private static final String ID = "provisioningrequest/default/train";
  private static final String GPUS = "nvidia.com/gpu: '8'";
  private static final String ACCEPTED = "Accepted=True Accepted: Nodekeel serves this request.";

  private final Scene scene =
      new Scene(Settings.of(Map.of("kubernetes.provisioning-requests", true)))
          .put(template("train", GPUS));
  private GenericKubernetesResource current;

  @Test
  void itIsOneGangInOneZoneAndFabricUnlessAParameterOrTheTemplateSaysOtherwise() {
    submit(4);
    assertThat(standIns()).hasSize(4).allMatch(pod -> pod.shape().gpus().devices() == 8);
    assertThat(gang().requiredSets().values()).containsExactly(4);
    assertThat(gang().topologyKeys()).containsExactly(NodeLabels.ZONE, NodeLabels.GPU_FABRIC);
    assertThat(gang().spotAllowed()).isFalse();

    scene.put(
        template(
            "train", GPUS, "template: {" + annotated("nodekeel.io/gang-topology", "rack") + "}"));
    assertThat(gang().topologyKeys()).containsExactly("rack");

    submit(
        4,
        parameters("gangTopology: none, spot: 'true'"),
        "apiVersion: autoscaling.x-k8s.io/v1beta1");
    assertThat(gang().topologyKeys()).isEmpty();
    assertThat(gang().spotAllowed()).isTrue();
  }

  @Test
  void theBookingStartsOnlyWhenNodesAreReadyAndEndsTenMinutesLater() {
    submit(2);
    assertThat(answer(Reason.Code.BACKED_OFF))
        .containsExactly(ACCEPTED, "Provisioned=False CapacityIsNotFound: Why.");
    assertThat(answer(Reason.Code.NODE_ON_ITS_WAY))
        .contains("Provisioned=False NodesAreStarting: Why.");
    scene.advance(Duration.ofMinutes(25));
    assertThat(answer(Reason.Code.NODE_ON_ITS_WAY)).as("nothing new to say").isEmpty();
    assertThat(answer(Reason.Code.FITS_EXISTING_NODE))
        .contains("Provisioned=True CapacityIsProvisioned: Why.");

    scene.advance(Duration.ofSeconds(599));
    assertThat(answer(Reason.Code.FITS_EXISTING_NODE)).isEmpty();
    assertThat(standIns()).hasSize(2);

    scene.advance(Duration.ofSeconds(1));
    assertThat(standIns()).isEmpty();
    assertThat(answer(Reason.Code.OTHER))
        .last()
        .asString()
        .startsWith("BookingExpired=True CapacityReservationTimeExpired");
    assertThat(answer(Reason.Code.OTHER)).isEmpty();
  }

  @Test
  void lostRoomIsBoughtAgainAndIfThatFailsTheBookingEndsWithoutFailingTheJob() {
    submit(2);
    answer(Reason.Code.FITS_EXISTING_NODE);

    assertThat(scene.state().capacityRequests().get(0).kind())
        .isEqualTo(CapacityRequest.Kind.PROVISION);
    assertThat(answer(Reason.Code.NODE_ON_ITS_WAY)).isEmpty();
    assertThat(answer(Reason.Code.POD_HINDERED)).isEmpty();
    assertThat(answer(Reason.Code.GANG_DOES_NOT_FIT))
        .contains("BookingExpired=True CapacityIsLost: Its room is gone. Why.")
        .noneMatch(condition -> condition.startsWith("Failed"));
  }

  @Test
  void aBookingComesBeforeOlderRequests() {
    scene.put(template("old", GPUS), request("old", 1));
    submit(2);
    assertThat(scene.state().capacityRequests().get(1).id()).isEqualTo(ID);

    scene.put(
        with(
            current,
            "status: {conditions: [{type: Provisioned, status: 'True', lastTransitionTime: '"
                + Scene.START
                + "'}]}"));
    assertThat(scene.state().capacityRequests().get(0).id()).isEqualTo(ID);
  }

  @Test
  void eachConsumerTakesThePlaceOfTheStandInThatItResembles() {
    scene.put(node("n"), template("lead", "cpu: '2'"));
    submit(
        0,
        "spec: {podSets: [{podTemplateRef: {name: lead}, count: 1}, {podTemplateRef: {name: train}, count: 2}]}");
    answer(Reason.Code.FITS_EXISTING_NODE);

    scene.put(
        pod(
            "gated",
            consuming("train"),
            "spec: {schedulingGates: [{name: kueue.x-k8s.io/topology}]}"));
    assertThat(standIns()).hasSize(3);
    scene.put(pod("with-sidecar", consuming("train"), asking("cpu: '1', " + GPUS), on("n")));
    scene.put(pod("of-kai", consuming("train"), inGroup("other"), asking(GPUS), UNSCHEDULABLE));
    assertThat(standIns()).singleElement().matches(pod -> pod.shape().gpus().devices() == 0);

    scene.put(
        pod(
            "lead",
            annotated("cluster-autoscaler.kubernetes.io/consume-provisioning-request", "train"),
            on("n")));
    assertThat(standIns()).isEmpty();
    assertThat(answer(Reason.Code.OTHER)).isEmpty();

    scene.put(pod("of-kai", consuming("train"), asking(GPUS), on("n")));
    assertThat(answer(Reason.Code.OTHER))
        .last()
        .asString()
        .startsWith("BookingExpired=True CapacityBookingConsumed");
  }

  @Test
  void consumersAreAGangThatNeedsNeitherItsRequestNorMorePods() {
    scene.put(
        node("n"),
        pod("a", consuming("gone"), on("n")),
        pod("b", consuming("gone"), UNSCHEDULABLE));

    assertThat(scene.pod("b").hindrance()).isEmpty();
    assertThat(scene.pod("b").gang().orElseThrow().requiredSets().values()).containsExactly(2);
    assertThat(scene.pod("a").gang()).isEqualTo(scene.pod("b").gang());
    assertThat(scene.pod("b").gang().orElseThrow().topologyKeys()).isEmpty();

    scene.put(
        request(
            "gone",
            2,
            parameters("gangTopology: rack"),
            "status: {conditions: [{type: BookingExpired, status: 'True'}]}"));
    assertThat(scene.pod("b").gang().orElseThrow().topologyKeys()).containsExactly("rack");

    submit(2);
    scene.put(pod("first", consuming("train"), on("n")), pod("single", consuming("one"), on("n")));
    assertThat(scene.pod("first").gang().orElseThrow().hasSeveralPods()).isTrue();
    assertThat(scene.pod("single").gang()).isEmpty();
  }

  @Test
  void itIsNotProvisionedWhileEarlyConsumersWait() {
    scene.put(pod("early", consuming("train"), UNSCHEDULABLE));
    submit(2);

    assertThat(answer(Reason.Code.FITS_EXISTING_NODE))
        .last()
        .asString()
        .startsWith("Provisioned=False PodsArePending");
  }

  @Test
  void validUntilSecondsFailsItWithTheLastReason() {
    submit(2, parameters("ValidUntilSeconds: '90'"));
    answer(Reason.Code.BACKED_OFF);
    scene.advance(Duration.ofSeconds(90));

    assertThat(standIns()).allMatch(pod -> pod.hindrance().isPresent());
    assertThat(answer(Reason.Code.POD_HINDERED))
        .contains("Failed=True Expired: It was not provisioned by 2030-01-01T00:01:30Z. Why.");
    assertThat(standIns()).isEmpty();
  }

  @Test
  void onlyNoRetryMakesTheNoOfACheckFinalAndAMissingTemplateIsNone() {
    submit(2, CHECK);
    assertThat(scene.state().capacityRequests().get(0).kind())
        .isEqualTo(CapacityRequest.Kind.CHECK);
    assertThat(answer(Reason.Code.NO_ROOM_ELSEWHERE))
        .contains("Provisioned=False CapacityIsNotFound: Why.");
    assertThat(answer(Reason.Code.FITS_EXISTING_NODE))
        .contains("Provisioned=True CapacityIsFound: Why.");

    scene.delete(template("train", GPUS));
    submit(2, CHECK, parameters("noRetry: 'true'"));
    assertThat(standIns().get(0).hindrance())
        .contains("its PodTemplate default/train was not found");
    assertThat(answer(Reason.Code.POD_HINDERED))
        .noneMatch(condition -> condition.startsWith("Failed"));

    scene.put(template("train", GPUS));
    assertThat(standIns()).hasSize(2);
    assertThat(answer(Reason.Code.NO_ROOM_ELSEWHERE))
        .contains("Failed=True CapacityIsNotFound: Why.");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          spec: {parameters: {ValidUntilSeconds: soon}} | spec.parameters.ValidUntilSeconds is "soon"
          spec: {parameters: {spot: maybe}} | the parameter spot is "maybe"
          spec: {parameters: {gangTopology: a b}} | the parameter gangTopology is "a b"
          spec: {podSets: []} | spec.podSets is empty
          spec: {podSets: [{count: 1}]} | spec.podSets[0].podTemplateRef.name is missing
          spec: {podSets: [{podTemplateRef: {name: a}, count: 2000000000}]} | the most is 16384
          """)
  void aSpecThatCanNeverBeServedFailsAndNamesTheCause(String piece, String cause) {
    submit(1, piece);

    assertThat(standIns().get(0).hindrance().orElseThrow()).contains(cause);
    assertThat(answer(Reason.Code.POD_HINDERED))
        .last()
        .asString()
        .startsWith("Failed=True Malformed")
        .contains(cause);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "spec: {provisioningClassName: queued-provisioning.gke.io}",
        "spec: {provisioningClassName: check-capacity.autoscaling.x-k8s.io, parameters: {processorInstance: other}}",
        "metadata: {deletionTimestamp: '2030-01-01T00:00:00Z'}",
        "status: {conditions: [{type: CapacityRevoked, status: 'True'}]}"
      })
  void thoseOfOthersAndThoseThatAreOverAreLeftAlone(String piece) {
    submit(1, piece);

    assertThat(standIns()).isEmpty();
    assertThat(answer(Reason.Code.FITS_EXISTING_NODE)).isEmpty();
  }

  @Test
  void aNamesakeDoesNotGetItsPredecessorsAnswerAndOtherConditionsStay() {
    submit(1);
    List<CapacityRequest> planned = scene.state().capacityRequests();
    submit(
        9, "status: {conditions: [{type: Audited, status: Unknown, reason: New, message: Soon.}]}");

    assertThat(
            scene.view.statusUpdates(
                planned, Map.of(ID, Reason.of(Reason.Code.FITS_EXISTING_NODE, ""))))
        .singleElement()
        .satisfies(
            update ->
                assertThat(conditions(update.status()))
                    .containsExactly("Audited=Unknown New: Soon.", ACCEPTED));
  }

  @Test
  void withoutTheSettingsNoFurtherPermissionIsNeeded() {
    assertThat(new Scene().parser.watchedKinds())
        .doesNotContain(
            AutoscalingKinds.PROVISIONING_REQUEST,
            AutoscalingKinds.CAPACITY_BUFFER,
            TemplateOwner.POD_TEMPLATE)
        .doesNotContainAnyElementsOf(TemplateOwner.WORKLOADS);
    assertThat(scene.parser.watchedKinds())
        .contains(AutoscalingKinds.PROVISIONING_REQUEST, TemplateOwner.POD_TEMPLATE)
        .doesNotContainAnyElementsOf(TemplateOwner.WORKLOADS);
  }

  private void submit(int count, String... pieces) {
    current =
        with(
            request("train", count, "metadata: {creationTimestamp: '" + Scene.START + "'}"),
            pieces);
    scene.put(current);
  }

  /** Gives the answer, and stores and returns the conditions that follow; none if they stay. */
  private List<String> answer(Reason.Code code) {
    List<StatusUpdate> updates =
        scene.view.statusUpdates(
            scene.state().capacityRequests(), Map.of(ID, Reason.of(code, "Why.")));
    if (updates.isEmpty()) {
      return List.of();
    }
    Map<String, ?> status = Iterables.getOnlyElement(updates).status();
    current.setAdditionalProperty("status", status);
    scene.put(current);
    return conditions(status);
  }

  private List<Pod> standIns() {
    return scene.state().capacityRequests().stream().flatMap(each -> each.pods().stream()).toList();
  }

  private Gang gang() {
    return standIns().get(0).gang().orElseThrow();
  }
}
