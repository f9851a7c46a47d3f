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
 * @param retried false where an answer is not worth waiting for
 */
record Rpc<Q extends Message, R>(
    Host host,
    MethodDescriptor<Q, R> method,
    Q request,
    @Nullable Q fallback,
    @Nullable String changeKey,
    String resetMask,
    boolean retried) {

  static <Q extends Message, R> Rpc<Q, R> of(Host host, MethodDescriptor<Q, R> method, Q request) {
    return new Rpc<>(host, method, request, null, null, "", true);
  }

  Rpc<Q, R> orElse(Q other) {
    return new Rpc<>(host, method, request, other, changeKey, resetMask, retried);
  }

  Rpc<Q, R> changing(String key, String mask) {
    return new Rpc<>(host, method, request, fallback, key, mask, retried);
  }

  Rpc<Q, R> once() {
    return new Rpc<>(host, method, request, fallback, changeKey, resetMask, false);
  }

  Optional<Rpc<Q, R>> withFallbackAsRequest() {
    return Optional.ofNullable(fallback)
        .map(other -> new Rpc<>(host, method, other, null, changeKey, resetMask, retried));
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
