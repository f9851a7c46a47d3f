package io.nodekeel.nebius.internal.rpc;

import com.google.common.base.CharMatcher;
import io.nodekeel.api.provider.CloudException;

/** Gives access tokens. Implementations are thread-safe. */
public interface TokenSource {
  String token() throws CloudException;

  /** Notes that the service refused this token, and says whether asking again may give another. */
  boolean discard(String refused);

  /** Whether the text fits in a header. gRPC logs one that does not, in full. */
  static boolean isToken(String text) {
    return !text.isEmpty() && CharMatcher.inRange('!', '~').matchesAllOf(text);
  }
}
