package io.nodekeel.kubernetes.internal.watch;

import static io.nodekeel.kubernetes.fixtures.Manifests.node;
import static io.nodekeel.kubernetes.fixtures.SharedPlane.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.Watcher;
import io.nodekeel.api.config.Settings;
import io.nodekeel.kubernetes.internal.facts.Conventions;
import io.nodekeel.kubernetes.internal.facts.FactReader;
import io.nodekeel.kubernetes.internal.facts.Kind;
import io.nodekeel.kubernetes.internal.translate.Audience;
import io.nodekeel.kubernetes.internal.translate.ClusterView;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class FollowerTest {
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
    FakeSource source = new FakeSource();
    FactReader reader = new FactReader(Conventions.of(Settings.EMPTY));
    ClusterView view = new ClusterView(reader, Audience.AUTOSCALER, time.withZone(ZoneOffset.UTC));
    try (Follower follower = new Follower(source, reader, view, notice -> {})) {
      follower.watch(
          () -> {
            throw new LinkageError("a listener's own fault stops nothing");
          });
      follower.start();
      eventually().until(() -> follower.trouble().isEmpty());

      broken.set(true);
      source.watchers.get(Kind.NODE).eventReceived(Watcher.Action.ADDED, node("a"));
      eventually().until(() -> follower.state().isEmpty());
      assertThat(follower.trouble()).get().asString().contains("StackOverflowError: too deep");

      broken.set(false);
      eventually().until(() -> follower.trouble().isEmpty());
      assertThat(follower.state().orElseThrow().nodes()).hasSize(1);
    }
  }
}
