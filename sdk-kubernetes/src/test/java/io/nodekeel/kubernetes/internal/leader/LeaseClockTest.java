package io.nodekeel.kubernetes.internal.leader;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Ticker;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaderElectionRecord;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.Lock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class LeaseClockTest {
  private final AtomicLong seconds = new AtomicLong();
  private final StagedLease lease = new StagedLease();
  private final LeaseClock clock =
      new LeaseClock(
          lease,
          Duration.ofSeconds(10),
          new Ticker() {
            @Override
            public long read() {
              return TimeUnit.SECONDS.toNanos(seconds.get());
            }
          });

  @Test
  void aRenewalIsTrustedFromWhenItWasSentNotFromWhenItWasAnswered() {
    lease.duringWrite = () -> seconds.addAndGet(9);
    clock.create(null, heldBy("me"));
    assertThat(clock.term()).isPresent();

    seconds.incrementAndGet();

    assertThat(clock.term()).isEmpty();
  }

  @Test
  void timelyRenewalsKeepTheTermAndALapseStartsAnother() {
    clock.create(null, heldBy("me"));
    OptionalLong first = clock.term();
    seconds.set(9);
    clock.update(null, heldBy("me"));
    assertThat(clock.term()).isEqualTo(first);

    seconds.set(30);
    clock.update(null, heldBy("me"));

    assertThat(clock.term()).isPresent().isNotEqualTo(first);
  }

  @Test
  void seeingAnotherHolderEndsTheTermAtOnce() {
    clock.create(null, heldBy("me"));
    lease.stored = heldBy("other");

    clock.get(null);

    assertThat(clock.term()).isEmpty();
  }

  @Test
  void aRefusedRenewalExtendsNothingAndIsReported() {
    clock.create(null, heldBy("me"));
    seconds.set(9);
    lease.duringWrite =
        () -> {
          throw new KubernetesClientException("forbidden", 403, null);
        };

    assertThatThrownBy(() -> clock.update(null, heldBy("me")))
        .isInstanceOf(KubernetesClientException.class);
    seconds.set(10);

    assertThat(clock.term()).isEmpty();
    assertThat(clock.failure()).contains("HTTP 403: forbidden");
  }

  private static LeaderElectionRecord heldBy(String holder) {
    ZonedDateTime time = Instant.EPOCH.atZone(ZoneOffset.UTC);
    return new LeaderElectionRecord(holder, Duration.ofSeconds(15), time, time, 0);
  }

  private static final class StagedLease implements Lock {
    LeaderElectionRecord stored;
    Runnable duringWrite = () -> {};

    @Override
    public LeaderElectionRecord get(KubernetesClient client) {
      return stored;
    }

    @Override
    public void create(KubernetesClient client, LeaderElectionRecord next) {
      update(client, next);
    }

    @Override
    public void update(KubernetesClient client, LeaderElectionRecord next) {
      duringWrite.run();
      stored = next;
    }

    @Override
    public String identity() {
      return "me";
    }

    @Override
    public String describe() {
      return "staged";
    }
  }
}
