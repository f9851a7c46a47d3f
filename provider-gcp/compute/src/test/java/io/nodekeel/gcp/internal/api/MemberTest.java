package io.nodekeel.gcp.internal.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.compute.v1.ManagedInstance;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.Instance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MemberTest {
  private static final GroupName GROUP = new GroupName(new Location("p", "us-east4-a"), "g");

  @ParameterizedTest
  @CsvSource({
    "CREATING_WITHOUT_RETRIES, '', CREATING, true",
    "CREATING, PENDING, CREATING, true",
    "CREATING, STAGING, CREATING, false",
    "VERIFYING, RUNNING, RUNNING, false",
    "NONE, SUSPENDED, STOPPED, false",
    "NONE, REPAIRING, REPAIRING, false",
    "RECREATING, '', REPAIRING, false",
    "ABANDONING, RUNNING, DELETING, false",
    "NEW_ACTION, NEW_STATUS, RUNNING, false"
  })
  void actionAndStatusGiveTheState(
      String action, String status, Instance.State state, boolean unfulfilled) {
    Member member = Member.of(GROUP, listed(action, status).build());

    assertThat(member.state()).isEqualTo(state);
    assertThat(member.isUnfulfilled()).isEqualTo(unfulfilled);
  }

  @ParameterizedTest
  @CsvSource({
    "ZONE_RESOURCE_POOL_EXHAUSTED_WITH_DETAILS, '', OUT_OF_CAPACITY",
    "IP_SPACE_EXHAUSTED, '', OUT_OF_CAPACITY",
    "CONDITION_NOT_MET, Specified reservation r does not have available resources, OUT_OF_CAPACITY",
    "CONDITION_NOT_MET, Specified reservations [r] do not exist, INVALID",
    "CONDITION_NOT_MET, constraints/compute.vmExternalIpAccess violated, INVALID",
    "EXTERNAL_QUOTA_EXCEEDED, '', QUOTA",
    "PERMISSIONS_ERROR, '', DENIED",
    "SOMETHING_NEW, '', TRANSIENT"
  })
  void theLastAttemptIsClassedUntilTheVmRuns(String code, String message, CloudError.Kind kind) {
    ManagedInstance.Builder listed = listed("CREATING", "");
    var errors = listed.getLastAttemptBuilder().getErrorsBuilder();
    errors.addErrorsBuilder().setCode(code).setMessage(message);
    errors.addErrorsBuilder().setCode("INTERNAL_ERROR");

    assertThat(Member.of(GROUP, listed.build()).error().map(CloudError::kind)).contains(kind);
    assertThat(Member.of(GROUP, listed.setInstanceStatus("RUNNING").build()).error()).isEmpty();
  }

  private static ManagedInstance.Builder listed(String action, String status) {
    return ManagedInstance.newBuilder()
        .setName("vm")
        .setCurrentAction(action)
        .setInstanceStatus(status);
  }
}
