package io.nodekeel.simulator.internal.csv;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import java.util.List;
import java.util.Set;

/**
 * The columns of one kind of table. A file may have others, which are ignored.
 *
 * @param numeric those of the columns that hold numbers
 */
public record Columns(List<String> required, List<String> optional, Set<String> numeric) {
  /** The required columns, then the optional ones. */
  public List<String> all() {
    return ImmutableList.copyOf(Iterables.concat(required, optional));
  }

  Set<String> known() {
    return ImmutableSet.copyOf(all());
  }
}
