package io.nodekeel.nebius.internal.rpc;

import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import com.google.common.collect.Comparators;
import com.google.protobuf.Message;
import com.google.rpc.Code;
import com.google.rpc.Status;
import io.grpc.CallOptions;
import io.grpc.ClientInterceptors;
import io.grpc.Metadata;
import io.grpc.StatusRuntimeException;
import io.grpc.protobuf.StatusProto;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.nebius.internal.wire.iam.CreateTokenResponse;
import io.nodekeel.nebius.internal.wire.iam.ExchangeTokenRequest;
import io.nodekeel.nebius.internal.wire.iam.TokenExchangeServiceGrpc;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

/** Makes calls with a deadline, and repeats them as the service says. Thread-safe. */
public final class Transport {
  private static final int MOST_ATTEMPTS = 3;
  private static final Duration BRIEF_DEADLINE = Duration.ofSeconds(5);
  private static final Metadata.Key<String> AUTHORIZATION = header("authorization");
  private static final Metadata.Key<String> IDEMPOTENCY_KEY = header("x-idempotency-key");
  private static final Metadata.Key<String> RESET_MASK = header("x-resetmask");
  private static final Metadata.Key<String> REQUEST_ID = header("x-request-id");

  private final Channels channels;
  private final Duration deadline;
  private final Duration firstPause;

  public Transport(Channels channels, Duration deadline, Duration firstPause) {
    this.channels = channels;
    this.deadline = deadline;
    this.firstPause = firstPause;
  }

  /** The one call that needs no token. Its caller keeps its own schedule of retries. */
  public CreateTokenResponse exchange(ExchangeTokenRequest request) throws CloudException {
    var rpc = Rpc.of(Host.TOKENS, TokenExchangeServiceGrpc.getExchangeMethod(), request);
    Attempt<CreateTokenResponse> attempt = send(rpc, new Metadata(), request.getSubjectToken());
    return attempt.replyOrThrow();
  }

  <Q extends Message, R> R call(Rpc<Q, R> rpc, TokenSource tokens) throws CloudException {
    boolean tokenRenewed = false;
    for (int attempts = 1; ; ) {
      String token = tokens.token();
      Attempt<R> attempt = send(rpc, headers(rpc, token), token);
      if (!(attempt instanceof Failed<R> failed)) {
        return attempt.replyOrThrow();
      }
      Optional<Rpc<Q, R>> fallback = rpc.withFallbackAsRequest();
      if (failed.unauthenticated() && !tokenRenewed && tokens.discard(token)) {
        tokenRenewed = true;
      } else if (failed.classified().malformed() && fallback.isPresent()) {
        return call(fallback.get(), tokens);
      } else if (failed.classified().repeatCall()
          && rpc.patience() == Rpc.Patience.RETRIED
          && attempts < MOST_ATTEMPTS) {
        pauseAfter(attempts++);
      } else {
        return failed.replyOrThrow();
      }
    }
  }

  private <Q extends Message, R> Attempt<R> send(Rpc<Q, R> rpc, Metadata headers, String secret)
      throws CloudException {
    AtomicReference<Metadata> replyHeaders = new AtomicReference<>();
    AtomicReference<Metadata> trailers = new AtomicReference<>();
    Duration limit =
        rpc.patience() == Rpc.Patience.BRIEF ? Comparators.min(deadline, BRIEF_DEADLINE) : deadline;
    try {
      return new Answered<>(
          ClientCalls.blockingUnaryCall(
              ClientInterceptors.intercept(
                  channels.to(rpc.host()),
                  MetadataUtils.newAttachHeadersInterceptor(headers),
                  MetadataUtils.newCaptureMetadataInterceptor(replyHeaders, trailers)),
              rpc.method(),
              CallOptions.DEFAULT.withDeadlineAfter(limit.toNanos(), TimeUnit.NANOSECONDS),
              rpc.request()));
    } catch (StatusRuntimeException e) {
      Status status = statusOf(e, secret);
      ClassifiedError classified = ClassifiedError.of(status);
      String requestId =
          Stream.of(replyHeaders.get(), trailers.get())
              .filter(Objects::nonNull)
              .flatMap(metadata -> Stream.ofNullable(metadata.get(REQUEST_ID)))
              .findFirst()
              .map(id -> " (request " + id + ")")
              .orElse("");
      String message =
          "%s at %s: %s%s"
              .formatted(
                  rpc, channels.address(rpc.host()), classified.error().message(), requestId);
      return new Failed<>(
          classified, status.getCode() == Code.UNAUTHENTICATED_VALUE, blank(message, secret));
    }
  }

  private static Status statusOf(StatusRuntimeException e, String secret) {
    Status.Builder status = Status.newBuilder().setCode(e.getStatus().getCode().value());
    try {
      status.addAllDetails(
          StatusProto.fromStatusAndTrailers(e.getStatus(), e.getTrailers()).getDetailsList());
    } catch (IllegalArgumentException unreadableDetails) {
      // A proxy may rewrite the code and not the details; the code alone must do then.
    }
    String cause = e.getCause() == null ? "" : " (" + Throwables.getRootCause(e).getMessage() + ")";
    return status
        .setMessage(blank(Strings.nullToEmpty(e.getStatus().getDescription()) + cause, secret))
        .build();
  }

  private static String blank(String text, String secret) {
    return text.replace(secret, "[secret]");
  }

  private static Metadata headers(Rpc<?, ?> rpc, String token) {
    Metadata headers = new Metadata();
    headers.put(AUTHORIZATION, "Bearer " + token);
    rpc.idempotencyKey().ifPresent(key -> headers.put(IDEMPOTENCY_KEY, key));
    if (!rpc.resetMask().isEmpty()) {
      headers.put(RESET_MASK, rpc.resetMask());
    }
    return headers;
  }

  /** Doubles with each attempt, and is spread so that groups do not come back all at once. */
  private void pauseAfter(int attempts) throws CloudException {
    double spread = ThreadLocalRandom.current().nextDouble(0.5, 1);
    try {
      TimeUnit.NANOSECONDS.sleep((long) (spread * (firstPause.toNanos() << (attempts - 1))));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CloudException(CloudError.Kind.TRANSIENT, "interrupted between attempts", e);
    }
  }

  private static Metadata.Key<String> header(String name) {
    return Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER);
  }

  private sealed interface Attempt<R> {
    R replyOrThrow() throws CloudException;
  }

  private record Answered<R>(R replyOrThrow) implements Attempt<R> {}

  /** gRPC's exception is not kept as a cause, since its message cannot be cleaned. */
  private record Failed<R>(ClassifiedError classified, boolean unauthenticated, String message)
      implements Attempt<R> {
    @Override
    public R replyOrThrow() throws CloudException {
      throw new CloudException(classified.error().kind(), message);
    }
  }
}
