package io.nodekeel.kubernetes.internal.view;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The summary of every object, by key and by index key. Not thread-safe. */
final class ObjectStore implements Lister {
  private static final class Table<F extends ObjectInfo> {
    final Map<String, F> byKey = new HashMap<>();
    final SetMultimap<String, String> keysByIndex = HashMultimap.create(16, 1);

    void reindex() {
      keysByIndex.clear();
      byKey.forEach(
          (key, info) -> info.indexKeys().forEach(indexKey -> keysByIndex.put(indexKey, key)));
    }
  }

  private final Map<Kind<?>, Table<?>> tables = new HashMap<>();

  /** Sets or removes an object's summary, and returns the previous one. */
  <F extends ObjectInfo> @Nullable F put(Kind<F> kind, String key, @Nullable F info) {
    Table<F> table = table(kind);
    F before = table.byKey.get(key);
    if (Objects.equals(before, info)) {
      return before;
    }
    if (before != null) {
      table.byKey.remove(key);
      before.indexKeys().forEach(indexKey -> table.keysByIndex.remove(indexKey, key));
    }
    if (info != null) {
      table.byKey.put(key, info);
      info.indexKeys().forEach(indexKey -> table.keysByIndex.put(indexKey, key));
    }
    return before;
  }

  <F extends ObjectInfo> Map<String, F> all(Kind<F> kind) {
    return Collections.unmodifiableMap(table(kind).byKey);
  }

  /** Rebuilds the indexes, in case an update was cut short. */
  void reindex() {
    tables.values().forEach(Table::reindex);
  }

  Set<String> keysByIndex(Kind<?> kind, String indexKey) {
    return table(kind).keysByIndex.get(indexKey);
  }

  @Override
  public <F extends ObjectInfo> Optional<F> find(Kind<F> kind, String key) {
    return Optional.ofNullable(table(kind).byKey.get(key));
  }

  @Override
  public <F extends ObjectInfo> List<F> byIndex(Kind<F> kind, String indexKey) {
    return keysByIndex(kind, indexKey).stream()
        .sorted()
        .map(key -> find(kind, key).orElseThrow())
        .toList();
  }

  @SuppressWarnings("unchecked") // A kind's table gets only that kind's objects.
  private <F extends ObjectInfo> Table<F> table(Kind<F> kind) {
    return (Table<F>) tables.computeIfAbsent(kind, unused -> new Table<>());
  }
}
