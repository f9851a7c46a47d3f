package io.nodekeel.kubernetes.internal.leader;

import com.google.common.base.Strings;
import com.google.common.base.Ticker;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaderElectionRecord;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.Lock;
import io.nodekeel.kubernetes.internal.api.ApiServer;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Watches the elector's calls, to know without asking whether the lease is still ours. The
 * elector's callbacks come late to a process that was frozen or whose calls hang.
 */
final class LeaseClock implements Lock {
  private final Lock lease;
  private final long validNanos;
  private final Ticker ticker;
  private boolean held;
  private long renewedAt;
  private long term;
  private @Nullable String failure;

  /** Trusts each renewal for {@code valid}, counted from before it was sent. */
  LeaseClock(Lock lease, Duration valid, Ticker ticker) {
    this.lease = lease;
    this.validNanos = valid.toNanos();
    this.ticker = ticker;
  }

  /**
   * A number that changes whenever another replica could have led in between; empty if we do not
   * lead.
   */
  synchronized OptionalLong term() {
    return held && ticker.read() - renewedAt < validNanos
        ? OptionalLong.of(term)
        : OptionalLong.empty();
  }

  /** Why the last call failed, if it did. */
  synchronized Optional<String> failure() {
    return Optional.ofNullable(failure);
  }

  @Override
  public @Nullable LeaderElectionRecord get(KubernetesClient client) {
    try {
      LeaderElectionRecord current = lease.get(client);
      synchronized (this) {
        failure = isOurs(current) || current == null ? failure : null;
        held &= isOurs(current);
      }
      return current;
    } catch (KubernetesClientException e) {
      throw noted(e);
    }
  }

  @Override
  public void create(KubernetesClient client, LeaderElectionRecord next) {
    write(next, () -> lease.create(client, next));
  }

  @Override
  public void update(KubernetesClient client, LeaderElectionRecord next) {
    // The lease is changed by a merge patch, from which a null holder would be left out.
    LeaderElectionRecord explicit =
        new LeaderElectionRecord(
            Strings.nullToEmpty(next.getHolderIdentity()),
            next.getLeaseDuration(),
            next.getAcquireTime(),
            next.getRenewTime(),
            next.getLeaderTransitions());
    write(explicit, () -> lease.update(client, explicit));
  }

  @Override
  public String identity() {
    return lease.identity();
  }

  @Override
  public String describe() {
    return lease.describe();
  }

  private void write(LeaderElectionRecord next, Runnable call) {
    long sentAt = ticker.read();
    synchronized (this) {
      held &= isOurs(next);
    }
    try {
      call.run();
    } catch (KubernetesClientException e) {
      throw noted(e);
    }
    synchronized (this) {
      term += term().isPresent() ? 0 : 1;
      held = isOurs(next);
      renewedAt = sentAt;
      failure = null;
    }
  }

  private boolean isOurs(@Nullable LeaderElectionRecord state) {
    return state != null && identity().equals(state.getHolderIdentity());
  }

  /** Losing a race for the lease is no failure. */
  private synchronized KubernetesClientException noted(KubernetesClientException e) {
    failure = e.getCode() == HttpURLConnection.HTTP_CONFLICT ? null : ApiServer.describe(e);
    return e;
  }
}
