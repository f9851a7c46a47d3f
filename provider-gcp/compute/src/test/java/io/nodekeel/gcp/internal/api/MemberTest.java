package io.nodekeel.gcp.internal.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.compute.v1.ManagedInstance;
import com.google.gson.JsonParser;
import com.google.protobuf.util.JsonFormat;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.Instance;
import java.time.Instant;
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
    "NONE, PENDING_STOP, STOPPED, false",
    "SUSPENDING, RUNNING, STOPPED, false",
    "DELETING, PENDING_STOP, DELETING, false",
    "NONE, REPAIRING, REPAIRING, false",
    "RECREATING, '', REPAIRING, false",
    "ABANDONING, RUNNING, DELETING, false",
    "NEW_ACTION, NEW_STATUS, RUNNING, false"
  })
  void actionAndStatusGiveTheState(
      String action, String status, Instance.State state, boolean unfulfilled) throws Exception {
    Member member = member(listed(action, status));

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
    "PERMISSIONS_ERROR, '', DENIED"
  })
  void theLastAttemptIsClassedUntilTheVmRuns(String code, String message, CloudError.Kind kind)
      throws Exception {
    ManagedInstance.Builder listed = listed("CREATING", "");
    var errors = listed.getLastAttemptBuilder().getErrorsBuilder();
    errors.addErrorsBuilder().setCode(code).setMessage(message);
    errors.addErrorsBuilder().setCode("INTERNAL_ERROR");

    assertThat(member(listed).error().map(CloudError::kind)).contains(kind);
    assertThat(member(listed.setInstanceStatus("RUNNING")).error()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "CREATING, '', RATE_LIMIT_EXCEEDED, false",
    "CREATING, '', SOMETHING_NEW, false",
    "CREATING, STAGING, QUOTA_EXCEEDED, false",
    "CREATING_WITHOUT_RETRIES, '', SOMETHING_NEW, true"
  })
  void whatComputeIsOvercomingIsNoError(String action, String status, String code, boolean failed)
      throws Exception {
    ManagedInstance.Builder listed = listed(action, status);
    listed.getLastAttemptBuilder().getErrorsBuilder().addErrorsBuilder().setCode(code);

    assertThat(member(listed).error().isPresent()).isEqualTo(failed);
  }

  @ParameterizedTest
  @CsvSource({
    "RECREATING, RUNNING, false",
    "RECREATING, STOPPING, true",
    "RECREATING, STAGING, true",
    "NONE, STOPPING, true",
    "NONE, REPAIRING, false",
    "DELETING, STOPPING, false"
  })
  void aVmIsLostOnlyOnceItStopsUnasked(String action, String status, boolean lost)
      throws Exception {
    assertThat(member(listed(action, status)).lostVm()).isEqualTo(lost);
  }

  @ParameterizedTest
  @CsvSource({"2026-03-01T01:50:00.000-08:00, 2026-03-01T09:50:00Z", "soon, 2026-03-01T10:00:00Z"})
  void aGracefulShutdownBringsTheEndForward(String graceful, Instant end) throws Exception {
    Json listed =
        new Json(
            JsonParser.parseString(
                """
                {"name": "vm", "scheduling": {
                  "terminationTimestamp": "2026-03-01T02:00:00.000-08:00",
                  "gracefulShutdownTimestamp": "%s"}}
                """
                    .formatted(graceful)));

    assertThat(Member.of(GROUP, listed).end().map(Member.End::time)).contains(end);
  }

  private static Member member(ManagedInstance.Builder listed) throws Exception {
    return Member.of(GROUP, new Json(JsonParser.parseString(JsonFormat.printer().print(listed))));
  }

  private static ManagedInstance.Builder listed(String action, String status) {
    return ManagedInstance.newBuilder()
        .setName("vm")
        .setCurrentAction(action)
        .setInstanceStatus(status);
  }
}
