package io.nodekeel.gcp.machinepool;

import com.google.common.collect.ImmutableList;
import java.util.List;

/** A reason to refuse a pool. Immutable. */
public final class PoolProblem {
  private final ImmutableList<Object> path;
  private final String message;

  PoolProblem(List<Object> path, String message) {
    this.path = ImmutableList.copyOf(path);
    this.message = message;
  }

  /** The way to the field: a {@link String} for a key, an {@link Integer} for a place in a list. */
  public ImmutableList<Object> path() {
    return path;
  }

  /** The field and what is wrong with it. It quotes no value, and may change between releases. */
  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    for (Object step : path) {
      text.append(step instanceof Integer ? "[" + step + "]" : (text.isEmpty() ? "" : ".") + step);
    }
    return text + ": " + message;
  }
}
