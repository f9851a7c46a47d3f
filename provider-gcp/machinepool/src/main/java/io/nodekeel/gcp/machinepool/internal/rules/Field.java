package io.nodekeel.gcp.machinepool.internal.rules;

import com.google.common.collect.ImmutableList;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A place in a pool, at which problems are reported with their path and message. */
public record Field(List<Object> path, BiConsumer<List<Object>, String> report) {

  public Field at(Object step) {
    return new Field(ImmutableList.builder().addAll(path).add(step).build(), report);
  }

  void refuse(String message) {
    report.accept(path, message);
  }

  public void require(boolean holds, String message) {
    if (!holds) {
      refuse(message);
    }
  }

  <T> void each(@Nullable List<T> items, BiConsumer<Field, T> check) {
    for (int i = 0; items != null && i < items.size(); i++) {
      check.accept(at(i), items.get(i));
    }
  }
}
