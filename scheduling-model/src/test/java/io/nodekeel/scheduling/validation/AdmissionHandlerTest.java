package io.nodekeel.scheduling.validation;

import static io.nodekeel.scheduling.Fixtures.podGroup;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.admission.v1.AdmissionRequest;
import io.fabric8.kubernetes.api.model.admission.v1.AdmissionRequestBuilder;
import io.fabric8.kubernetes.api.model.admission.v1.AdmissionResponse;
import io.fabric8.kubernetes.api.model.admission.v1.AdmissionReview;
import io.fabric8.kubernetes.api.model.admission.v1.AdmissionReviewBuilder;
import io.nodekeel.scheduling.Fixtures;
import io.nodekeel.scheduling.internal.Json;
import io.nodekeel.scheduling.model.podgroup.PodGroup;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AdmissionHandlerTest {
  private static final PodGroup PARENT_WITH_MIN_MEMBER =
      podGroup("subGroups: [{name: a, minMember: 1}, {name: b, parent: a, minMember: 1}]");

  private final AdmissionHandler handler = AdmissionHandler.of(KaiValidator.create());

  @Test
  void refusesOnCreateWhatItOnlyWarnsOfOnUpdate() {
    AdmissionReview created = handler.handle(review("CREATE", PARENT_WITH_MIN_MEMBER));
    AdmissionResponse updated =
        handler.handle(review("UPDATE", PARENT_WITH_MIN_MEMBER)).getResponse();

    assertThat(created.getApiVersion()).isEqualTo("admission.k8s.io/v1");
    assertThat(created.getResponse().getUid()).isEqualTo("42");
    assertThat(created.getResponse().getAllowed()).isFalse();
    assertThat(created.getResponse().getStatus().getCode()).isEqualTo(403);
    assertThat(updated.getAllowed()).isTrue();
    assertThat(updated.getWarnings())
        .containsExactly(created.getResponse().getStatus().getMessage());
  }

  @Test
  void allowsDeletionsSubresourcesAndOtherKinds() {
    AdmissionReview ofStatus = review("UPDATE", podGroup("minMember: 0"));
    ofStatus.getRequest().setSubResource("status");

    assertThat(
            List.of(
                ofStatus,
                review("DELETE", podGroup("minMember: 0")),
                review("CREATE", new NamespaceBuilder().build())))
        .allMatch(review -> handler.handle(review).getResponse().getAllowed());
  }

  @Test
  void checksOnlyThePodsOfItsScheduler() {
    AdmissionReview review = review("CREATE", Fixtures.pod("gpu-fraction=2"));

    assertThat(handler.handle(review).getResponse().getAllowed()).isFalse();
    assertThat(handler.withSchedulerName("other").handle(review).getResponse().getAllowed())
        .isTrue();
  }

  @ParameterizedTest
  @CsvSource({"CREATE, false", "DELETE, true", "PATCH, false"})
  void anUnreadableObjectIsRefusedButCanBeDeleted(String operation, boolean allowed) {
    String body =
        Json.write(review(operation, podGroup("minMember: 77"))).replace("77", "\"many\"");

    AdmissionResponse response =
        Json.read(handler.handle(body), AdmissionReview.class).getResponse();

    assertThat(response.getUid()).isEqualTo("42");
    assertThat(response.getAllowed()).isEqualTo(allowed);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "{", "[]", "{}", "{\"request\": 1}"})
  void aBodyThatIsNoReviewIsTheCallersError(String body) {
    assertThatIllegalArgumentException().isThrownBy(() -> handler.handle(body));
  }

  private static AdmissionReview review(String operation, HasMetadata object) {
    AdmissionRequest request =
        new AdmissionRequestBuilder()
            .withUid("42")
            .withOperation(operation)
            .withNewKind(
                HasMetadata.getGroup(object.getClass()),
                object.getKind(),
                HasMetadata.getVersion(object.getClass()))
            .build();
    request.setObject(operation.equals("DELETE") ? null : object);
    request.setOldObject(operation.equals("CREATE") ? null : object);
    return new AdmissionReviewBuilder().withRequest(request).build();
  }
}
