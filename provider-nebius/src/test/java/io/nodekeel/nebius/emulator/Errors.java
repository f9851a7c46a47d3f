package io.nodekeel.nebius.emulator;

import com.google.protobuf.Any;
import com.google.rpc.Code;
import com.google.rpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.protobuf.StatusProto;
import io.nodekeel.nebius.internal.wire.common.ServiceError;
import io.nodekeel.nebius.internal.wire.common.ServiceError.RetryType;
import java.util.Set;
import java.util.function.Consumer;

/** The service's errors, each with its detail. */
final class Errors {
  private final Set<Quirk> quirks;

  Errors(Set<Quirk> quirks) {
    this.quirks = quirks;
  }

  static StatusRuntimeException thrown(Status status) {
    return StatusProto.toStatusRuntimeException(status);
  }

  static Status bare(Code code, String message) {
    return Status.newBuilder().setCode(code.getNumber()).setMessage(message).build();
  }

  Status notFound(String id) {
    return of(
        Code.NOT_FOUND,
        RetryType.NOTHING,
        id + " not found",
        error -> error.getResourceNotFoundBuilder().setResourceId(id));
  }

  Status badRequest(String field, String message) {
    return of(
        Code.INVALID_ARGUMENT,
        RetryType.NOTHING,
        "bad request",
        error ->
            error
                .getBadRequestBuilder()
                .addViolationsBuilder()
                .setField(field)
                .setMessage(message));
  }

  Status denied(String id) {
    return of(
        Code.PERMISSION_DENIED,
        RetryType.NOTHING,
        "permission denied",
        error -> error.getPermissionDeniedBuilder().setResourceId(id));
  }

  Status staleVersion(String id) {
    return of(
        Code.ABORTED,
        RetryType.UNIT_OF_WORK,
        "the resource version is not the current one",
        error -> error.getResourceConflictBuilder().setResourceId(id));
  }

  Status busyWith(String operationId) {
    return of(
        Code.FAILED_PRECONDITION,
        RetryType.UNIT_OF_WORK,
        "another operation is running",
        error -> error.getOperationConflictBuilder().setConflictingOperationId(operationId));
  }

  Status aborted() {
    return of(
        Code.ABORTED,
        RetryType.UNIT_OF_WORK,
        "aborted by a later operation",
        ServiceError.Builder::getOperationAbortedBuilder);
  }

  Status throttled() {
    return of(
        Code.RESOURCE_EXHAUSTED,
        RetryType.CALL,
        "too many requests",
        ServiceError.Builder::getTooManyRequestsBuilder);
  }

  /** As recorded: the status has no message, and the words are in the violation. */
  Status stockout(String preset) {
    return of(
        Code.RESOURCE_EXHAUSTED,
        RetryType.NOTHING,
        "",
        error ->
            error
                .setCode("NotEnoughResources")
                .getNotEnoughResourcesBuilder()
                .addViolationsBuilder()
                .setResourceType("virtualMachine")
                .setMessage(
                    "VM schedule timeout, most likely due to insufficient hardware resources")
                .setRequested(preset));
  }

  Status overQuota(String quota) {
    return of(
        Code.RESOURCE_EXHAUSTED,
        RetryType.NOTHING,
        "limit exceeded",
        error ->
            error
                .getQuotaFailureBuilder()
                .addViolationsBuilder()
                .setQuota(quota)
                .setLimit("8")
                .setRequested("16"));
  }

  Status of(Code code, RetryType retry, String message, Consumer<ServiceError.Builder> detail) {
    ServiceError.Builder error = ServiceError.newBuilder().setService("emulator");
    detail.accept(error);
    if (!quirks.contains(Quirk.RETRY_TYPE_IS_UNSET)) {
      error.setRetryType(retry);
    }
    return bare(quirks.contains(Quirk.CODES_ARE_UNKNOWN) ? Code.UNKNOWN : code, message).toBuilder()
        .addDetails(Any.pack(error.build()))
        .build();
  }
}
