package io.nodekeel.nebius.internal.auth;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.collect.Comparators;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.nebius.internal.rpc.Expiry;
import io.nodekeel.nebius.internal.rpc.InterruptibleLock;
import io.nodekeel.nebius.internal.rpc.TokenSource;
import io.nodekeel.nebius.internal.rpc.Transport;
import io.nodekeel.nebius.internal.wire.iam.CreateTokenResponse;
import io.nodekeel.nebius.internal.wire.iam.ExchangeTokenRequest;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A service account's token, renewed by whichever call finds it near its end. */
public final class ExchangedToken implements TokenSource {
  private static final Logger LOG = LoggerFactory.getLogger(ExchangedToken.class);
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(1);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);
  private static final Duration LONGEST_LIFETIME = Duration.ofDays(365);

  private record Grant(String token, Instant askedAt, Duration lifetime) {
    boolean isFresh(Instant now) {
      return Expiry.isWithin(askedAt, lifetime.dividedBy(10).multipliedBy(9), now);
    }

    boolean isValid(Instant now) {
      return now.isBefore(askedAt.plus(lifetime));
    }

    @Override
    public String toString() {
      return "a token from " + askedAt;
    }
  }

  private record Failure(CloudError error, Instant at, Duration pause) {}

  private final ServiceAccount account;
  private final Transport transport;
  private final Clock clock;
  private final ReentrantLock exchanging = new ReentrantLock();
  private final AtomicReference<@Nullable Grant> grant = new AtomicReference<>();
  private @Nullable Failure failure;

  public ExchangedToken(ServiceAccount account, Transport transport, Clock clock) {
    this.account = account;
    this.transport = transport;
    this.clock = clock;
  }

  @Override
  public String token() throws CloudException {
    Grant held = grant.get();
    Instant now = clock.instant();
    // While a valid token is at hand, nobody waits for another thread's exchange.
    if (held != null && (held.isFresh(now) || (held.isValid(now) && exchanging.isLocked()))) {
      return held.token();
    }
    return InterruptibleLock.run(exchanging, this::renewed);
  }

  @Override
  public boolean discard(String refused) {
    grant.updateAndGet(held -> held != null && held.token().equals(refused) ? null : held);
    return true;
  }

  private String renewed() throws CloudException {
    Grant held = grant.get();
    Instant now = clock.instant();
    if (held != null && held.isFresh(now)) {
      return held.token();
    }
    if (failure == null || !Expiry.isWithin(failure.at(), failure.pause(), now)) {
      try {
        Grant granted = exchange(now);
        grant.set(granted);
        failure = null;
        return granted.token();
      } catch (CloudException e) {
        Duration pause =
            failure == null ? FIRST_PAUSE : failure.pause().multipliedBy(3).dividedBy(2);
        failure = new Failure(e.error(), clock.instant(), Comparators.min(pause, LONGEST_PAUSE));
        LOG.warn("No new token for {}: {}", account.id(), e.getMessage());
      }
    }
    if (held != null && held.isValid(now)) {
      return held.token();
    }
    // Passed on as it is, "not found" would be taken for the answer to the call that needs the
    // token.
    CloudError error = requireNonNull(failure).error();
    throw new CloudException(
        error.kind().isRetryable() ? error.kind() : CloudError.Kind.DENIED,
        "no token for " + account.id() + ": " + error.message());
  }

  private Grant exchange(Instant now) throws CloudException {
    CreateTokenResponse reply =
        transport.exchange(
            ExchangeTokenRequest.newBuilder()
                .setGrantType("urn:ietf:params:oauth:grant-type:token-exchange")
                .setRequestedTokenType("urn:ietf:params:oauth:token-type:access_token")
                .setSubjectTokenType("urn:ietf:params:oauth:token-type:jwt")
                .setSubjectToken(account.assertion(now))
                .build());
    if (!Ascii.equalsIgnoreCase(reply.getTokenType(), "Bearer")
        || !TokenSource.isToken(reply.getAccessToken())
        || reply.getExpiresIn() <= 0) {
      throw new CloudException(
          CloudError.Kind.TRANSIENT, "the reply holds no bearer token with a lifetime");
    }
    Duration lifetime = Comparators.min(Duration.ofSeconds(reply.getExpiresIn()), LONGEST_LIFETIME);
    return new Grant(reply.getAccessToken(), now, lifetime);
  }
}
