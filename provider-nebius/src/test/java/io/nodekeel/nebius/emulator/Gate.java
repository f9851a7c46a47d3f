package io.nodekeel.nebius.emulator;

import com.google.protobuf.Message;
import com.google.rpc.Code;
import com.google.rpc.Status;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.StatusRuntimeException;
import io.nodekeel.nebius.internal.wire.common.ServiceError.RetryType;
import io.nodekeel.nebius.internal.wire.compute.DeleteInstanceRequest;
import io.nodekeel.nebius.internal.wire.mk8s.UpdateNodeGroupRequest;
import io.nodekeel.nebius.internal.wire.quotas.ListQuotaAllowancesRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** What every call passes through: the log, authentication and injected faults. */
final class Gate {
  /** A fault for the next {@code times} calls that match. */
  static final class Injection {
    private final Predicate<Call> matches;
    private final CallFault fault;
    private int times;

    Injection(Predicate<Call> matches, CallFault fault, int times) {
      this.matches = matches;
      this.fault = fault;
      this.times = times;
    }
  }

  final List<Call> calls = new ArrayList<>();
  final List<Injection> injections = new ArrayList<>();
  private final Cloud cloud;
  private final Iam iam;

  Gate(Cloud cloud, Iam iam) {
    this.cloud = cloud;
    this.iam = iam;
  }

  <Q extends Message, R> ServerCallHandler<Q, R> guard(
      Method method, BiFunction<Q, Call, R> service) {
    return (call, headers) -> {
      call.request(1);
      return new ServerCall.Listener<>() {
        @Override
        public void onMessage(Q request) {
          Metadata replyHeaders = new Metadata();
          replyHeaders.put(key("x-request-id"), UUID.randomUUID().toString());
          call.sendHeaders(replyHeaders);
          Call logged =
              new Call(
                  method,
                  subjectOf(request),
                  header(headers, "x-idempotency-key"),
                  header(headers, "x-resetmask"));
          try {
            Optional<R> reply =
                serve(
                    logged, header(headers, "authorization"), () -> service.apply(request, logged));
            if (reply.isPresent()) {
              call.sendMessage(reply.get());
              call.close(io.grpc.Status.OK, new Metadata());
            }
          } catch (StatusRuntimeException e) {
            call.close(e.getStatus(), e.getTrailers());
          }
        }
      };
    };
  }

  /** Empty if the call is to be left unanswered. */
  private <R> Optional<R> serve(Call call, String authorization, Supplier<R> service) {
    synchronized (cloud) {
      cloud.agenda.catchUp();
      calls.add(call);
      if (call.method() != Method.EXCHANGE_TOKEN) {
        iam.authenticate(authorization);
      }
      Optional<Injection> injection =
          injections.stream().filter(one -> one.times > 0 && one.matches.test(call)).findFirst();
      if (injection.isEmpty()) {
        return Optional.of(service.get());
      }
      injection.get().times--;
      CallFault fault = injection.get().fault;
      if (fault == CallFault.NO_ANSWER) {
        return Optional.empty();
      } else if (fault == CallFault.LOST_REPLY) {
        var unused = service.get();
      }
      throw Errors.thrown(statusOf(fault, call, authorization));
    }
  }

  private Status statusOf(CallFault fault, Call call, String authorization) {
    Errors errors = cloud.errors;
    return switch (fault) {
      case UNAVAILABLE, LOST_REPLY, NO_ANSWER -> Errors.bare(Code.UNAVAILABLE, "connection reset");
      case THROTTLED -> errors.throttled();
      case DENIED -> errors.denied(call.subject());
      case UNAUTHENTICATED -> Errors.bare(Code.UNAUTHENTICATED, "cannot verify " + authorization);
      case RETRY_CALL -> errors.of(Code.INTERNAL, RetryType.CALL, "try again", detail -> {});
      case RETRY_WORK ->
          errors.of(Code.UNAVAILABLE, RetryType.UNIT_OF_WORK, "start over", detail -> {});
      case RETRY_NOTHING -> errors.of(Code.UNAVAILABLE, RetryType.NOTHING, "give up", detail -> {});
      case BAD_CLOUD_INIT ->
          errors.badRequest(
              "spec.template.cloud_init_user_data", "is not YAML: " + NebiusEmulator.CLOUD_INIT);
    };
  }

  private static String subjectOf(Message request) {
    if (request instanceof UpdateNodeGroupRequest update) {
      return update.getMetadata().getId();
    } else if (request instanceof DeleteInstanceRequest delete) {
      return delete.getId();
    } else if (request instanceof ListQuotaAllowancesRequest list) {
      return list.getParentId();
    }
    var token = request.getDescriptorForType().findFieldByName("page_token");
    return token == null ? "" : (String) request.getField(token);
  }

  /** Repeated headers are united. */
  private static String header(Metadata headers, String name) {
    Iterable<String> values = headers.getAll(key(name));
    return values == null ? "" : String.join(",", values);
  }

  private static Metadata.Key<String> key(String name) {
    return Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER);
  }
}
