package io.nodekeel.nebius.internal.rpc;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import com.google.protobuf.Message;
import io.grpc.MethodDescriptor;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One call to make.
 *
 * @param fallback sent in place of a request that the service finds malformed
 * @param changeKey names the change, if the call makes one
 * @param resetMask empty but for an update
 * @param patience how long its answer is worth waiting for
 */
record Rpc<Q extends Message, R>(
    Host host,
    MethodDescriptor<Q, R> method,
    Q request,
    @Nullable Q fallback,
    @Nullable String changeKey,
    String resetMask,
    Patience patience) {
  enum Patience {
    RETRIED,
    ONE_ATTEMPT,
    /** One attempt under a short deadline, so that a silent host does not hold up a group. */
    BRIEF
  }

  static <Q extends Message, R> Rpc<Q, R> of(Host host, MethodDescriptor<Q, R> method, Q request) {
    return new Rpc<>(host, method, request, null, null, "", Patience.RETRIED);
  }

  Rpc<Q, R> orElse(Q other) {
    return new Rpc<>(host, method, request, other, changeKey, resetMask, patience);
  }

  Rpc<Q, R> changing(String key, String mask) {
    return new Rpc<>(host, method, request, fallback, key, mask, patience);
  }

  Rpc<Q, R> once() {
    return new Rpc<>(host, method, request, fallback, changeKey, resetMask, Patience.ONE_ATTEMPT);
  }

  Rpc<Q, R> brief() {
    return new Rpc<>(host, method, request, fallback, changeKey, resetMask, Patience.BRIEF);
  }

  Optional<Rpc<Q, R>> withFallbackAsRequest() {
    return Optional.ofNullable(fallback)
        .map(other -> new Rpc<>(host, method, other, null, changeKey, resetMask, patience));
  }

  /** The same for the same change and body, also after a restart; new as soon as either differs. */
  Optional<String> idempotencyKey() {
    return Optional.ofNullable(changeKey)
        .map(key -> Bytes.concat(key.getBytes(UTF_8), request.toByteArray()))
        .map(bytes -> UUID.nameUUIDFromBytes(bytes).toString());
  }

  /** Leaves out the request: protobuf prints even unknown fields, cloud-init among them. */
  @Override
  public String toString() {
    String name = method.getFullMethodName();
    return name.substring(name.lastIndexOf('.') + 1);
  }
}
