package io.nodekeel.kubernetes.internal.watch;

import static io.nodekeel.kubernetes.fixtures.Manifests.node;
import static io.nodekeel.kubernetes.fixtures.Manifests.offering;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.config.Settings;
import io.nodekeel.kubernetes.internal.facts.Conventions;
import io.nodekeel.kubernetes.internal.facts.FactReader;
import io.nodekeel.kubernetes.internal.facts.Kind;
import io.nodekeel.kubernetes.internal.translate.Audience;
import io.nodekeel.kubernetes.internal.translate.ClusterView;
import java.time.Clock;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** How a feed gets over the end of a watch. The test tends it, so no real second passes. */
class FeedRecoveryTest {
  private final FakeSource source = new FakeSource();
  private final FactReader reader = new FactReader(Conventions.of(Settings.EMPTY));
  private final ClusterView view = new ClusterView(reader, Audience.AUTOSCALER, Clock.systemUTC());
  private final Intake intake =
      new Intake(
          view,
          notice -> {
            throw new OutOfMemoryError("no room for a notice");
          },
          () -> {});
  private Feed<?> feed = new Feed<>(Kind.NODE, source, reader, intake);

  @Test
  void aRoutineRenewalIsNeverTrouble() {
    feed.tend();
    Runnable untroubled =
        () -> {
          assertThat(feed.trouble()).isEmpty();
          assertThat(feed.isSynced()).isTrue();
        };
    source.onList = untroubled;
    source.onWatch = untroubled;
    Runnable second =
        () -> {
          untroubled.run();
          feed.tend();
          untroubled.run();
        };

    Object first = source.watchers.get(Kind.NODE);
    IntStream.range(0, 320).forEach(tick -> second.run());
    assertThat(source.watchers.get(Kind.NODE)).isNotSameAs(first);
    source.watchers.get(Kind.NODE).onClose(new WatcherException("the server's timeout"));
    IntStream.range(0, 10).forEach(tick -> second.run());
    assertThat(source.listings).hasValue(1);

    source.watchers.get(Kind.NODE).onClose(new WatcherException("too old", refusal(410)));
    second.run();
    assertThat(source.listings).hasValue(2);

    source.onWatch =
        () -> {
          source.onWatch = untroubled;
          throw refusal(410);
        };
    IntStream.range(0, 320).forEach(tick -> second.run());
    assertThat(source.listings).hasValue(3);
  }

  @Test
  void anErrorInAnEventWithholdsTheViewUntilANewListing() {
    feed.tend();

    source
        .watchers
        .get(Kind.NODE)
        .eventReceived(Watcher.Action.ADDED, node("odd", offering("cpu: many")));
    source.nodes.add(node("missed"));

    for (int tick = 0; tick < 2; tick++) {
      assertThat(feed.trouble()).contains("java.lang.OutOfMemoryError: no room for a notice");
      assertThat(feed.isSynced()).isFalse();
      feed.tend();
    }
    assertThat(feed.trouble()).isEmpty();
    assertThat(feed.isSynced()).isTrue();
    assertThat(view.state().nodes()).extracting(Node::name).containsExactly("missed");
  }

  @Test
  void anErrorInARenewalWithholdsTheViewUntilANewListing() {
    feed.tend();
    source.onWatch =
        () -> {
          throw new NoClassDefFoundError("Socket");
        };

    tend(301);
    assertThat(feed.trouble()).contains("java.lang.NoClassDefFoundError: Socket");
    assertThat(feed.isSynced()).isFalse();

    source.onWatch = () -> {};
    tend(10);
    assertThat(feed.trouble()).isEmpty();
    assertThat(feed.isSynced()).isTrue();
  }

  @Test
  void aKindThatIsNeededGoesStaleAfterAMinute() {
    feed.tend();
    source.onList =
        () -> {
          throw refusal(503);
        };
    source.watchers.get(Kind.NODE).onClose();

    tend(45);
    assertThat(feed.isSynced()).isTrue();
    tend(25);
    assertThat(feed.isSynced()).isFalse();
    assertThat(feed.trouble()).get().asString().contains("503");
    assertThat(feed.unreadable()).isEmpty();
  }

  @Test
  void aKindThatMayBeListedButNoLongerWatchedStaysUnreadable() {
    feed = new Feed<>(Kind.QUEUE, source, reader, intake);
    feed.tend();
    source.onWatch =
        () -> {
          throw refusal(403);
        };
    tend(300);

    for (int tick = 0; tick < 100; tick++) {
      assertThat(feed.unreadable().orElseThrow().cause()).contains("list and watch queues");
      assertThat(feed.trouble()).isEmpty();
      assertThat(feed.isSynced()).isTrue();
      feed.tend();
    }
  }

  private void tend(int seconds) {
    IntStream.range(0, seconds).forEach(second -> feed.tend());
  }

  private static KubernetesClientException refusal(int status) {
    return new KubernetesClientException("refused", status, null);
  }
}
