package io.nodekeel.kubernetes.internal.watch;

import static io.nodekeel.kubernetes.fixtures.Manifests.node;
import static io.nodekeel.kubernetes.fixtures.Manifests.offering;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.config.Settings;
import io.nodekeel.kubernetes.fixtures.FakeListerWatcher;
import io.nodekeel.kubernetes.internal.kai.KaiKinds;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.parse.ObjectParser;
import io.nodekeel.kubernetes.internal.translate.ViewMode;
import io.nodekeel.kubernetes.internal.view.ClusterView;
import java.time.Clock;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** How a feed gets over the end of a watch. The test tends it, so no real second passes. */
class ReflectorRecoveryTest {
  private final FakeListerWatcher source = new FakeListerWatcher();
  private final ObjectParser parser = new ObjectParser(Settings.EMPTY);
  private final ClusterView view = new ClusterView(parser, ViewMode.AUTOSCALER, Clock.systemUTC());
  private final ViewUpdater updater =
      new ViewUpdater(
          view,
          warning -> {
            throw new OutOfMemoryError("no room for a notice");
          },
          () -> {});
  private Reflector<?> reflector =
      new Reflector<>(Kinds.NODE, source, parser, updater, new OutageLog());

  @Test
  void aRoutineRenewalIsNeverTrouble() {
    reflector.tick();
    Runnable untroubled =
        () -> {
          assertThat(reflector.trouble()).isEmpty();
          assertThat(reflector.isSynced()).isTrue();
        };
    source.onList = untroubled;
    source.onWatch = untroubled;
    Runnable second =
        () -> {
          untroubled.run();
          reflector.tick();
          untroubled.run();
        };

    Object first = source.watchers.get(Kinds.NODE);
    IntStream.range(0, 320).forEach(tick -> second.run());
    assertThat(source.watchers.get(Kinds.NODE)).isNotSameAs(first);
    source.watchers.get(Kinds.NODE).onClose(new WatcherException("the server's timeout"));
    IntStream.range(0, 10).forEach(tick -> second.run());
    assertThat(source.listings).hasValue(1);

    source.watchers.get(Kinds.NODE).onClose(new WatcherException("too old", refusal(410)));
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
    reflector.tick();

    source
        .watchers
        .get(Kinds.NODE)
        .eventReceived(Watcher.Action.ADDED, node("odd", offering("cpu: many")));
    source.nodes.add(node("missed"));

    for (int tick = 0; tick < 2; tick++) {
      assertThat(reflector.trouble()).contains("java.lang.OutOfMemoryError: no room for a notice");
      assertThat(reflector.isSynced()).isFalse();
      reflector.tick();
    }
    assertThat(reflector.trouble()).isEmpty();
    assertThat(reflector.isSynced()).isTrue();
    assertThat(view.state().nodes()).extracting(Node::name).containsExactly("missed");
  }

  @Test
  void anErrorInARenewalWithholdsTheViewUntilANewListing() {
    reflector.tick();
    source.onWatch =
        () -> {
          throw new NoClassDefFoundError("Socket");
        };

    tick(301);
    assertThat(reflector.trouble()).contains("java.lang.NoClassDefFoundError: Socket");
    assertThat(reflector.isSynced()).isFalse();

    source.onWatch = () -> {};
    tick(10);
    assertThat(reflector.trouble()).isEmpty();
    assertThat(reflector.isSynced()).isTrue();
  }

  @Test
  void aKindThatIsNeededGoesStaleAfterAMinute() {
    reflector.tick();
    source.onList =
        () -> {
          throw refusal(503);
        };
    source.watchers.get(Kinds.NODE).onClose();

    tick(45);
    assertThat(reflector.isSynced()).isTrue();
    tick(25);
    assertThat(reflector.isSynced()).isFalse();
    assertThat(reflector.trouble()).get().asString().contains("503");
    assertThat(reflector.unreadable()).isEmpty();
  }

  @Test
  void aKindThatMayBeListedButNoLongerWatchedStaysUnreadable() {
    reflector = new Reflector<>(KaiKinds.QUEUE, source, parser, updater, new OutageLog());
    reflector.tick();
    source.onWatch =
        () -> {
          throw refusal(403);
        };
    tick(300);

    for (int tick = 0; tick < 100; tick++) {
      assertThat(reflector.unreadable().orElseThrow().cause()).contains("list and watch queues");
      assertThat(reflector.trouble()).isEmpty();
      assertThat(reflector.isSynced()).isTrue();
      reflector.tick();
    }
  }

  private void tick(int seconds) {
    IntStream.range(0, seconds).forEach(second -> reflector.tick());
  }

  private static KubernetesClientException refusal(int status) {
    return new KubernetesClientException("refused", status, null);
  }
}
