package io.nodekeel.kubernetes.internal.watch;

import static io.nodekeel.kubernetes.fixtures.Manifests.node;
import static io.nodekeel.kubernetes.fixtures.SharedPlane.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.Watcher;
import io.nodekeel.api.config.Settings;
import io.nodekeel.kubernetes.fixtures.FakeListerWatcher;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.parse.ObjectParser;
import io.nodekeel.kubernetes.internal.translate.ViewMode;
import io.nodekeel.kubernetes.internal.view.ClusterView;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class ClusterInformerTest {
  @Test
  void aViewThatCannotBeUpdatedIsWithheldUntilItCan() {
    AtomicBoolean broken = new AtomicBoolean();
    InstantSource time =
        () -> {
          if (broken.get()) {
            throw new StackOverflowError("too deep");
          }
          return Instant.EPOCH;
        };
    FakeListerWatcher source = new FakeListerWatcher();
    ObjectParser parser = new ObjectParser(Settings.EMPTY);
    ClusterView view = new ClusterView(parser, ViewMode.AUTOSCALER, time.withZone(ZoneOffset.UTC));
    try (ClusterInformer informer = new ClusterInformer(source, parser, view, warning -> {})) {
      informer.watch(
          () -> {
            throw new LinkageError("a listener's own fault stops nothing");
          });
      informer.start();
      eventually().until(() -> informer.trouble().isEmpty());

      broken.set(true);
      source.watchers.get(Kinds.NODE).eventReceived(Watcher.Action.ADDED, node("a"));
      eventually().until(() -> informer.state().isEmpty());
      assertThat(informer.trouble()).get().asString().contains("StackOverflowError: too deep");

      broken.set(false);
      eventually().until(() -> informer.trouble().isEmpty());
      assertThat(informer.state().orElseThrow().nodes()).hasSize(1);
    }
  }
}
