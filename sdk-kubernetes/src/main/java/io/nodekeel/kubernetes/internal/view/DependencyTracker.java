package io.nodekeel.kubernetes.internal.view;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.kind.Lister;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Notes what each pod's translation looked up, so that a change redoes just those pods. */
final class DependencyTracker {
  /**
   * An object key or an index key. If the two collide, a pod is at worst translated again
   * needlessly.
   */
  private record Dependency(Kind<?> kind, String name) {}

  private final Lister store;
  private final SetMultimap<Dependency, String> readers = HashMultimap.create(16, 1);
  private final Map<String, List<Dependency>> dependencies = new HashMap<>();

  DependencyTracker(Lister store) {
    this.store = store;
  }

  Set<String> readersOf(Kind<?> kind, String keyOrIndexKey) {
    return readers.get(new Dependency(kind, keyOrIndexKey));
  }

  /** Forgets what the pod read before, and notes what it reads through the result. */
  Lister trackAnew(String podId) {
    requireNonNullElse(dependencies.remove(podId), List.<Dependency>of())
        .forEach(dependency -> readers.remove(dependency, podId));
    return new RecordingLister(store, (kind, name) -> note(new Dependency(kind, name), podId));
  }

  private void note(Dependency dependency, String podId) {
    if (readers.put(dependency, podId)) {
      dependencies.computeIfAbsent(podId, unused -> new ArrayList<>(2)).add(dependency);
    }
  }
}
