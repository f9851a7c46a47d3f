package io.nodekeel.kubernetes.internal.watch;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import io.nodekeel.kubernetes.internal.api.KindSource;
import io.nodekeel.kubernetes.internal.facts.Kind;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** A server that has only nodes, and fails where a test says. */
final class FakeSource implements KindSource {
  final List<HasMetadata> nodes = new CopyOnWriteArrayList<>();
  final Map<Kind<?>, Watcher<HasMetadata>> watchers = new ConcurrentHashMap<>();
  final AtomicInteger listings = new AtomicInteger();
  volatile Runnable onList = () -> {};
  volatile Runnable onWatch = () -> {};

  @Override
  public Optional<String> servedVersion(Kind<?> kind) {
    return Optional.of("v1");
  }

  @Override
  public String list(Kind<?> kind, String version, Consumer<HasMetadata> each) {
    onList.run();
    if (kind == Kind.NODE) {
      nodes.forEach(each);
    }
    return String.valueOf(listings.incrementAndGet());
  }

  @Override
  public Watch watch(Kind<?> kind, String version, String from, Watcher<HasMetadata> watcher) {
    onWatch.run();
    watchers.put(kind, watcher);
    return watcher::onClose;
  }
}
