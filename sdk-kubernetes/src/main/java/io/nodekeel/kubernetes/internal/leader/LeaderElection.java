package io.nodekeel.kubernetes.internal.leader;

import com.google.common.base.Ticker;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderCallbacks;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderElectionConfig;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderElectionConfigBuilder;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaseLock;
import io.nodekeel.api.config.Setting;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Competes for a Lease, and competes again whenever it is lost. Thread-safe. */
public final class LeaderElection {
  public static final Setting<Duration> LEASE_DURATION =
      Setting.duration(
              "kubernetes.lease-duration",
              "How long after a leader's last sign of life a standby takes over.",
              Duration.ofSeconds(3))
          .withDefault("15s");

  private final KubernetesClient client;
  private final LeaseClock lease;
  private final LeaderElectionConfig config;
  private @Nullable CompletableFuture<?> campaign;
  private boolean resigned;

  /**
   * A holder renews the lease about seven times in its {@code duration}, and stops acting a third
   * before another replica may take it.
   */
  public LeaderElection(
      KubernetesClient client, String namespace, String name, String identity, Duration duration) {
    this.client = client;
    Duration valid = duration.multipliedBy(2).dividedBy(3);
    lease = new LeaseClock(new LeaseLock(namespace, name, identity), valid, Ticker.systemTicker());
    config =
        new LeaderElectionConfigBuilder()
            .withName(name)
            .withLock(lease)
            .withLeaseDuration(duration)
            .withRenewDeadline(valid)
            .withRetryPeriod(valid.dividedBy(5))
            .withReleaseOnCancel(true)
            .withLeaderCallbacks(new LeaderCallbacks(() -> {}, () -> {}, leader -> {}))
            .build();
  }

  /** Starts a campaign, unless one is under way. */
  public synchronized void campaign() {
    if (!resigned && (campaign == null || campaign.isDone())) {
      campaign = client.leaderElector().withConfig(config).build().start();
    }
  }

  /** Stops for good, and frees the lease if it is ours. Blocks. */
  public void resign() {
    synchronized (this) {
      resigned = true;
    }
    stepDown();
  }

  /** Stops until the next {@link #campaign}, and frees the lease if it is ours. Blocks. */
  public void stepDown() {
    CompletableFuture<?> running;
    synchronized (this) {
      running = campaign;
    }
    if (running != null) {
      running.cancel(true);
    }
  }

  /** The current term of our leadership; empty if we do not lead. Never blocks. */
  public OptionalLong term() {
    return lease.term();
  }

  public Optional<String> trouble() {
    return lease.failure().map(cause -> "The lease cannot be held: " + cause);
  }
}
