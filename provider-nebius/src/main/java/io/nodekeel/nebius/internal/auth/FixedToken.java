package io.nodekeel.nebius.internal.auth;

import io.nodekeel.api.config.ConfigException;
import io.nodekeel.nebius.internal.rpc.TokenSource;

/** A token that was given once, and so cannot be renewed. */
public final class FixedToken implements TokenSource {
  private final String token;

  /** {@code origin} says where the token was written. */
  public FixedToken(String text, String origin) {
    token = requireToken(text, origin);
  }

  static String requireToken(String text, String origin) {
    String token = text.strip();
    if (!TokenSource.isToken(token)) {
      throw new ConfigException(
          origin
              + (token.isEmpty()
                  ? ": the token is empty"
                  : ": expected the token alone, as one word of ASCII characters"));
    }
    return token;
  }

  @Override
  public String token() {
    return token;
  }

  @Override
  public boolean discard(String refused) {
    return false;
  }
}
