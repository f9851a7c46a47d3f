package io.nodekeel.kubernetes.internal.watch;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import io.nodekeel.kubernetes.internal.ObjectWarning;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import io.nodekeel.kubernetes.internal.kind.ParsedObject;
import io.nodekeel.kubernetes.internal.view.ClusterView;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes the reflectors' objects to the view, and reports each warning once. Thread-safe. */
public final class ViewUpdater {
  private static final Logger LOG = LoggerFactory.getLogger(ViewUpdater.class);

  private final ClusterView view;
  private final Consumer<ObjectWarning> listener;
  private final Runnable onChange;

  /** The warnings that still apply, by kind and key. Each kind has one writer at a time. */
  private final Map<Kind<?>, Map<String, List<ObjectWarning>>> given = new ConcurrentHashMap<>();

  public ViewUpdater(ClusterView view, Consumer<ObjectWarning> listener, Runnable onChange) {
    this.view = view;
    this.listener = listener;
    this.onChange = onChange;
  }

  public <F extends ObjectInfo> void put(Kind<F> kind, ParsedObject<F> entry) {
    if (view.put(kind, entry)) {
      changed();
    }
    tell(givenOf(kind), entry);
  }

  <F extends ObjectInfo> void replace(Kind<F> kind, List<ParsedObject<F>> entries) {
    view.replace(kind, entries);
    changed();
    Map<String, List<ObjectWarning>> earlier = givenOf(kind);
    earlier
        .keySet()
        .retainAll(
            entries.stream()
                .filter(entry -> !entry.warnings().isEmpty())
                .map(ParsedObject::key)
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

  private Map<String, List<ObjectWarning>> givenOf(Kind<?> kind) {
    return given.computeIfAbsent(kind, unused -> new ConcurrentHashMap<>());
  }

  private void tell(Map<String, List<ObjectWarning>> earlier, ParsedObject<?> entry) {
    List<ObjectWarning> before =
        entry.warnings().isEmpty()
            ? earlier.remove(entry.key())
            : earlier.put(entry.key(), entry.warnings());
    for (ObjectWarning warning : entry.warnings()) {
      if (before == null || !before.contains(warning)) {
        try {
          listener.accept(warning);
        } catch (RuntimeException e) {
          LOG.warn("Could not pass on a warning: {}", warning.message(), e);
        }
      }
    }
  }
}
