package io.nodekeel.kubernetes.internal.api;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import io.nodekeel.kubernetes.internal.kind.Kind;
import java.util.Optional;
import java.util.function.Consumer;

/** The calls that discover, list and watch a kind. Implementations are thread-safe. */
public interface ListerWatcher {
  /** Asks in which version the server has a kind, if in any that we read. */
  Optional<String> servedVersion(Kind<?> kind);

  /** Lists all that matters of a kind, and returns the resource version from which to watch. */
  String list(Kind<?> kind, String version, Consumer<HasMetadata> each);

  /** Opens a watch that does not reconnect. */
  Watch watch(Kind<?> kind, String version, String resourceVersion, Watcher<HasMetadata> watcher);
}
