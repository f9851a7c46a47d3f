package io.nodekeel.kubernetes.internal.translate;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import io.nodekeel.kubernetes.internal.facts.Facts;
import io.nodekeel.kubernetes.internal.facts.Kind;
import io.nodekeel.kubernetes.internal.facts.Lookup;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Notes what each pod's translation looked up, so that a change redoes just those pods. */
final class Dependencies {
  /** A key or a heading. If one is spelt like the other, a pod is at worst redone needlessly. */
  private record Topic(Kind<?> kind, String name) {}

  private final Lookup store;
  private final SetMultimap<Topic, String> readers = HashMultimap.create(16, 1);
  private final Map<String, List<Topic>> topics = new HashMap<>();

  Dependencies(Lookup store) {
    this.store = store;
  }

  Set<String> readersOf(Kind<?> kind, String keyOrHeading) {
    return readers.get(new Topic(kind, keyOrHeading));
  }

  /** Forgets what the pod read before, and notes what it reads through the result. */
  Lookup trackAnew(String podId) {
    requireNonNullElse(topics.remove(podId), List.<Topic>of())
        .forEach(topic -> readers.remove(topic, podId));
    return new Lookup() {
      @Override
      public <F extends Facts> Optional<F> find(Kind<F> kind, String key) {
        note(new Topic(kind, key), podId);
        return store.find(kind, key);
      }

      @Override
      public <F extends Facts> List<F> under(Kind<F> kind, String heading) {
        note(new Topic(kind, heading), podId);
        return store.under(kind, heading);
      }
    };
  }

  private void note(Topic topic, String podId) {
    if (readers.put(topic, podId)) {
      topics.computeIfAbsent(podId, unused -> new ArrayList<>(2)).add(topic);
    }
  }
}
