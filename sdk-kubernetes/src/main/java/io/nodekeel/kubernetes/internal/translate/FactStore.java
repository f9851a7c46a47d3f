package io.nodekeel.kubernetes.internal.translate;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import io.nodekeel.kubernetes.internal.facts.Facts;
import io.nodekeel.kubernetes.internal.facts.Kind;
import io.nodekeel.kubernetes.internal.facts.Lookup;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The facts of every object, by key and by heading. Not thread-safe. */
final class FactStore implements Lookup {
  private static final class Table<F extends Facts> {
    final Map<String, F> byKey = new HashMap<>();
    final SetMultimap<String, String> keysByHeading = HashMultimap.create(16, 1);

    void reindex() {
      keysByHeading.clear();
      byKey.forEach(
          (key, facts) -> facts.headings().forEach(heading -> keysByHeading.put(heading, key)));
    }
  }

  private final Map<Kind<?>, Table<?>> tables = new HashMap<>();

  /** Sets or removes an object's facts, and returns the earlier ones. */
  <F extends Facts> @Nullable F put(Kind<F> kind, String key, @Nullable F facts) {
    Table<F> table = table(kind);
    F before = table.byKey.get(key);
    if (Objects.equals(before, facts)) {
      return before;
    }
    if (before != null) {
      table.byKey.remove(key);
      before.headings().forEach(heading -> table.keysByHeading.remove(heading, key));
    }
    if (facts != null) {
      table.byKey.put(key, facts);
      facts.headings().forEach(heading -> table.keysByHeading.put(heading, key));
    }
    return before;
  }

  <F extends Facts> Map<String, F> all(Kind<F> kind) {
    return Collections.unmodifiableMap(table(kind).byKey);
  }

  /** Works the headings out anew, in case a change was cut short. */
  void reindex() {
    tables.values().forEach(Table::reindex);
  }

  Set<String> keysUnder(Kind<?> kind, String heading) {
    return table(kind).keysByHeading.get(heading);
  }

  @Override
  public <F extends Facts> Optional<F> find(Kind<F> kind, String key) {
    return Optional.ofNullable(table(kind).byKey.get(key));
  }

  @Override
  public <F extends Facts> List<F> under(Kind<F> kind, String heading) {
    return keysUnder(kind, heading).stream()
        .sorted()
        .map(key -> find(kind, key).orElseThrow())
        .toList();
  }

  @SuppressWarnings("unchecked") // A kind's table gets only that kind's facts.
  private <F extends Facts> Table<F> table(Kind<F> kind) {
    return (Table<F>) tables.computeIfAbsent(kind, unused -> new Table<>());
  }
}
