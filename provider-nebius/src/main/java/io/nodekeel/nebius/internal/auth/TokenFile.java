package io.nodekeel.nebius.internal.auth;

import io.nodekeel.api.config.ConfigException;
import io.nodekeel.nebius.internal.rpc.Expiry;
import io.nodekeel.nebius.internal.rpc.TokenSource;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A token in a file that something else keeps fresh. */
public final class TokenFile implements TokenSource {
  private static final Logger LOG = LoggerFactory.getLogger(TokenFile.class);
  private static final Duration READ_EVERY = Duration.ofMinutes(5);

  private final Path file;
  private final Clock clock;
  private String token;
  private Instant readAt;

  public TokenFile(Path file, Clock clock) {
    this.file = file;
    this.clock = clock;
    token = read(file);
    readAt = clock.instant();
  }

  @Override
  public synchronized String token() {
    if (!Expiry.isWithin(readAt, READ_EVERY, clock.instant())) {
      readAgain();
    }
    return token;
  }

  @Override
  public synchronized boolean discard(String refused) {
    readAgain();
    return !token.equals(refused);
  }

  /** The file may be caught half written, so the last token outlives a failed read. */
  private void readAgain() {
    readAt = clock.instant();
    try {
      token = read(file);
    } catch (ConfigException e) {
      LOG.warn("Keeping the last token: {}", e.getMessage());
    }
  }

  private static String read(Path file) {
    return FixedToken.requireToken(SecretFile.read(file), file.toString());
  }
}
