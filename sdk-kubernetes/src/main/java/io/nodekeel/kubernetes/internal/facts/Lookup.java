package io.nodekeel.kubernetes.internal.facts;

import java.util.List;
import java.util.Optional;

/** Finds the facts of other objects. */
public interface Lookup {
  /** By {@code namespace/name}, or by name if the kind has no namespace. */
  <F extends Facts> Optional<F> find(Kind<F> kind, String key);

  /** Those with this {@linkplain Facts#headings heading}, in the order of their keys. */
  <F extends Facts> List<F> under(Kind<F> kind, String heading);
}
