package io.nodekeel.gcp.machinepool;

import com.google.common.collect.ImmutableList;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A place in a pool, at which problems are noted. */
record Field(List<Object> path, List<PoolProblem> problems) {
  static Field root() {
    return new Field(List.of(), new ArrayList<>());
  }

  Field at(Object step) {
    return new Field(ImmutableList.builder().addAll(path).add(step).build(), problems);
  }

  void refuse(String message) {
    problems.add(new PoolProblem(path, message));
  }

  void require(boolean holds, String message) {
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
