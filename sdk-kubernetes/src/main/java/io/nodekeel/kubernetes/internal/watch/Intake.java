package io.nodekeel.kubernetes.internal.watch;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import io.nodekeel.kubernetes.internal.Notice;
import io.nodekeel.kubernetes.internal.facts.Entry;
import io.nodekeel.kubernetes.internal.facts.Facts;
import io.nodekeel.kubernetes.internal.facts.Kind;
import io.nodekeel.kubernetes.internal.translate.ClusterView;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Where the feeds deliver: facts go to the view, and each notice is given once. Thread-safe. */
public final class Intake {
  private static final Logger LOG = LoggerFactory.getLogger(Intake.class);

  private final ClusterView view;
  private final Consumer<Notice> listener;
  private final Runnable onChange;

  /** The notices that still apply, by kind and key. Each kind has one writer at a time. */
  private final Map<Kind<?>, Map<String, List<Notice>>> given = new ConcurrentHashMap<>();

  public Intake(ClusterView view, Consumer<Notice> listener, Runnable onChange) {
    this.view = view;
    this.listener = listener;
    this.onChange = onChange;
  }

  public <F extends Facts> void put(Kind<F> kind, Entry<F> entry) {
    if (view.put(kind, entry)) {
      changed();
    }
    tell(givenOf(kind), entry);
  }

  <F extends Facts> void replace(Kind<F> kind, List<Entry<F>> entries) {
    view.replace(kind, entries);
    changed();
    Map<String, List<Notice>> earlier = givenOf(kind);
    earlier
        .keySet()
        .retainAll(
            entries.stream()
                .filter(entry -> !entry.notices().isEmpty())
                .map(Entry::key)
                .collect(toImmutableSet()));
    entries.forEach(entry -> tell(earlier, entry));
  }

  void setUnreadable(Kind<?> kind, String cause) {
    view.setUnreadable(kind, cause);
  }

  void setReadable(Kind<?> kind) {
    view.setReadable(kind);
  }

  void changed() {
    onChange.run();
  }

  private Map<String, List<Notice>> givenOf(Kind<?> kind) {
    return given.computeIfAbsent(kind, unused -> new ConcurrentHashMap<>());
  }

  private void tell(Map<String, List<Notice>> earlier, Entry<?> entry) {
    List<Notice> before =
        entry.notices().isEmpty()
            ? earlier.remove(entry.key())
            : earlier.put(entry.key(), entry.notices());
    for (Notice notice : entry.notices()) {
      if (before == null || !before.contains(notice)) {
        try {
          listener.accept(notice);
        } catch (RuntimeException e) {
          LOG.warn("Could not pass on a notice: {}", notice.message(), e);
        }
      }
    }
  }
}
