package io.nodekeel.kubernetes.internal.facts;

import java.util.List;

/** What is kept of one object. Equal facts mean that nothing of interest has changed. */
public interface Facts {
  /** The headings under which {@link Lookup#under} finds it. */
  default List<String> headings() {
    return List.of();
  }

  /** What the tags in its rules stand for. */
  default List<PodQuery> queries() {
    return List.of();
  }
}
